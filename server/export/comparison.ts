import { stringify } from 'csv-stringify/sync';
import { buildChangeTable, drillDownOf } from '../analysis/views/compare/changes.ts';
import type { Comparison } from '../analysis/views/compare/comparison.ts';
import { filterPhrases } from '../analysis/select/filters/filtered-profile.ts';
import { drillDownPhrases } from '../analysis/select/tree/drill-down.ts';
import { withoutFolders } from '../contract/export-formats.ts';
import { filterCaveats } from '../contract/filters.ts';
import {
  formatChange,
  formatRatio,
  formatScaled,
  isBeyondNoise,
  perUnit,
  type Change,
} from '../contract/format-change.ts';
import { plural } from '../contract/format.ts';
import { code, judgementAsMarkdown, prose, table } from '../contract/markdown.ts';
import { isOfHeap, measureLabel } from '../contract/metric-labels.ts';
import type { Query } from '../contract/query.ts';
import type { ChangeTable, Judgement } from '../contract/schemas/comparison.ts';
import { inChunks, type Chunks } from './chunks.ts';
import { csvDialect } from './csv.ts';
import { withoutNoise } from './numbers.ts';

const markdownRows = 25;

function* csvOf({ rows, scale, unit, metricInfo }: ChangeTable, { compared }: Query): Generator<string> {
  const amount = `${compared}_${scale === 'shares' ? 'share' : unit}`;
  yield stringify(
    [
      [
        'name',
        'assembly',
        `before_${amount}`,
        `after_${amount}`,
        `change_${amount}`,
        'presence',
        'recorded_name',
        'signature',
        ...(isOfHeap(metricInfo) ? ['before_objects', 'after_objects'] : []),
        `noise_${amount}`,
        'is_beyond_noise',
      ],
    ],
    csvDialect,
  );
  for (const row of rows) {
    const { method, before, after, presence, objects } = row;
    const numbers = [before, after, after - before].map(withoutNoise);
    yield stringify(
      [
        [
          method.displayName,
          method.module,
          ...numbers,
          presence,
          method.name,
          method.signature,
          ...(objects ? [objects.before, objects.after] : []),
          withoutNoise(row.noise),
          String(isBeyondNoise(row)),
        ],
      ],
      csvDialect,
    );
  }
}

function markdownOf(comparison: Comparison, changes: ChangeTable, query: Query, judgement?: Judgement): string {
  const cells = ({ before, after, noise }: Change): string[] => [
    formatScaled(before, changes),
    formatScaled(after, changes),
    formatChange(before, after, changes),
    formatRatio(before, after),
    `±${formatScaled(noise, changes)}`,
  ];
  const scope = [
    ...filterPhrases(comparison, query),
    ...drillDownPhrases(comparison, drillDownOf(comparison, query), query),
    ...(query.only === 'all' ? [] : [`Only ${query.only} methods`]),
    ...(query.changeFilter ? [`Rows that match ${query.changeFilter}`] : []),
  ]
    .map(code)
    .join(', ');
  const blocks = [
    `# ${code(withoutFolders(query.snapshot))} against ${code(withoutFolders(query.base))}`,
    judgement && judgementAsMarkdown(judgement),
    judgement?.wallClock,
    `${measureLabel(changes.metricInfo, query.state)}${perUnit(changes)}${changes.scale === 'shares' ? ", as shares of each side's total" : ''}${scope && `, with ${scope}`}.`,
    [...comparison.notices.map(({ message }) => message), ...filterCaveats(query)]
      .map((text) => `- ${prose(text)}`)
      .join('\n'),
    table(
      [query.compared === 'exclusive' ? 'Own value of' : 'Total of', 'Before', 'After', 'Change', 'Ratio', 'Noise'],
      [['All', ...cells(changes)], ...changes.rows.map((row) => [code(row.method.displayName), ...cells(row)])],
    ),
    changes.rowCount > changes.rows.length &&
      `${plural(changes.rowCount - changes.rows.length, 'more row')} did not fit.`,
    changes.foldedCount > 0 && `Within the noise, and left out: ${plural(changes.foldedCount, 'row')}.`,
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** The table of changes as the page shows it: every row as CSV, or the first as Markdown. */
export function writeComparison(
  comparison: Comparison,
  query: Query,
  format: 'csv' | 'markdown',
  judgement?: Judgement,
): Chunks {
  const changes = buildChangeTable(comparison, query, {
    offset: 0,
    limit: format === 'csv' ? comparison.methods.count : markdownRows,
    folded: format !== 'csv' && !query.showNoise,
  });
  return inChunks(format === 'csv' ? csvOf(changes, query) : [markdownOf(comparison, changes, query, judgement)]);
}
