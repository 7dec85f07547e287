import { stringify } from 'csv-stringify/sync';
import { buildChangeTable, drillDownOf } from '../analysis/views/compare/changes.ts';
import type { Comparison } from '../analysis/views/compare/comparison.ts';
import { filterPhrases } from '../analysis/select/filters/filtered-profile.ts';
import { drillDownPhrases } from '../analysis/select/tree/drill-down.ts';
import { withoutFolders } from '../contract/export-formats.ts';
import { filterCaveats } from '../contract/filters.ts';
import { formatChange, formatRatio, formatScaled } from '../contract/format-change.ts';
import { plural } from '../contract/format.ts';
import { code, prose, table } from '../contract/markdown.ts';
import { isOfHeap, measureLabel } from '../contract/metric-labels.ts';
import type { Query } from '../contract/query.ts';
import type { ChangeTable } from '../contract/schemas/comparison.ts';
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
      ],
    ],
    csvDialect,
  );
  for (const { method, before, after, presence, objects } of rows) {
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
        ],
      ],
      csvDialect,
    );
  }
}

function markdownOf(comparison: Comparison, changes: ChangeTable, query: Query): string {
  const cells = ({ before, after }: { before: number; after: number }): string[] => [
    formatScaled(before, changes),
    formatScaled(after, changes),
    formatChange(before, after, changes),
    formatRatio(before, after),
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
    `${measureLabel(changes.metricInfo, query.state)}${changes.scale === 'shares' ? ", as shares of each side's total" : ''}${scope && `, with ${scope}`}.`,
    [...comparison.notices.map(({ message }) => message), ...filterCaveats(query)]
      .map((text) => `- ${prose(text)}`)
      .join('\n'),
    table(
      [query.compared === 'exclusive' ? 'Own value of' : 'Total of', 'Before', 'After', 'Change', 'Ratio'],
      [['All', ...cells(changes)], ...changes.rows.map((row) => [code(row.method.displayName), ...cells(row)])],
    ),
    changes.rowCount > changes.rows.length &&
      `${plural(changes.rowCount - changes.rows.length, 'more row')} did not fit.`,
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** The table of changes as the page shows it: every row as CSV, or the first as Markdown. */
export function writeComparison(comparison: Comparison, query: Query, format: 'csv' | 'markdown'): Chunks {
  const changes = buildChangeTable(comparison, query, {
    offset: 0,
    limit: format === 'csv' ? comparison.methods.count : markdownRows,
  });
  return inChunks(format === 'csv' ? csvOf(changes, query) : [markdownOf(comparison, changes, query)]);
}
