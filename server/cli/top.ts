import type { Command } from 'commander';
import { filterCaveats } from '../contract/filters.ts';
import { formatShare, formatValue, shareOf } from '../contract/format.ts';
import { mergedPath } from '../contract/merged.ts';
import { frameNoun, isOfHeap, measureLabel, totalLabel } from '../contract/metric-labels.ts';
import { type Query } from '../contract/query.ts';
import type { Method } from '../contract/schemas/basics.ts';
import type { Overview } from '../contract/schemas/insights.ts';
import type { Summary } from '../contract/schemas/summary.ts';
import type { Hotspots } from '../contract/schemas/views.ts';
import { formatStates, howToFindOut, totalOfStates, whatUnknownMeans } from '../contract/states.ts';
import { openForQueries } from './ask.ts';
import { wholeNumber } from './option-values.ts';
import { addQueryOptions, queryFromOptions, refuseUnappliedFilters } from './query-options.ts';
import { addSymbolsOption } from './source-options.ts';
import { alignColumns, printable } from './terminal.ts';

interface TopOptions {
  number: number;
  inclusive?: boolean;
  json?: boolean;
  filter?: string;
}

const namesOf = ({ name, displayName, module, signature, file, line, isUnknown }: Method): object => ({
  name,
  displayName,
  module,
  signature,
  file,
  line,
  isUnknown,
});

function asJson(
  { metric, unit, total, rows }: Hotspots,
  { unknown }: Overview,
  { description, stateSource, warnings }: Summary,
): string {
  return JSON.stringify(
    {
      metric,
      unit,
      total,
      rows: rows.map(({ method, inclusive, exclusive }) => ({ ...namesOf(method), inclusive, exclusive })),
      stateSource,
      sampler: description.sampler,
      unknown: unknown && {
        total: unknown.total,
        rows: unknown.rows.map(({ method, value }) => ({ ...namesOf(method), value })),
      },
      warnings: warnings.map(({ message }) => message),
    },
    null,
    2,
  );
}

function unknownAsText({ unknown, timeUnit }: Overview): string[] {
  if (!unknown?.rows.length) return [];
  return [
    `\nUnknown, and not counted above: ${formatValue(unknown.total, timeUnit)} in native code (--state unknown).`,
    alignColumns(unknown.rows.map(({ method, value }) => [formatValue(value, timeUnit), method.displayName])),
    `${whatUnknownMeans} ${howToFindOut}`,
  ];
}

function asText(hotspots: Hotspots, overview: Overview, { stateSource }: Summary, query: Query): string {
  const { metricInfo, unit, total, rows, outsideMethods } = hotspots;
  const hasStates = metricInfo.hasStates && totalOfStates(overview.states) > 0;
  const amount = (value: number): string[] => [formatValue(value, unit), formatShare(shareOf(value, total))];
  const outside = outsideMethods.map(({ name, exclusive }) => `${printable(name)} ${amount(exclusive)[1]}`).join(', ');
  const states = hasStates ? ` (thread time is ${formatStates(overview.states)}; ${stateSource})` : '';
  return [
    `${measureLabel(metricInfo, query.state)}: ${formatValue(total, unit)}${states}\n`,
    alignColumns([
      ['Own', 'of all', totalLabel(metricInfo), 'of all', isOfHeap(metricInfo) ? 'Type' : 'Method'],
      ...rows.map(({ method, exclusive, inclusive }) => [
        ...amount(exclusive),
        ...amount(inclusive),
        method.displayName + (method.isUnknown ? ' (unknown)' : ''),
      ]),
    ]),
    ...(total === 0 && hasStates ? ['\nNo time is in this state: add --state all to see the rest.'] : []),
    ...(outside ? [`\nOutside ${frameNoun(metricInfo)}s: ${outside}`] : []),
    ...unknownAsText(overview),
  ].join('\n');
}

async function top(paths: string[], options: TopOptions): Promise<void> {
  const path = mergedPath(paths);
  const table = options.inclusive ? 'inclusive' : 'exclusive';
  const query: Query = { ...queryFromOptions(path, options), [`${table}Filter`]: options.filter ?? '' };
  const ask = await openForQueries(path);
  const hotspots = ask('hotspots', query, { table, offset: 0, limit: options.number });
  refuseUnappliedFilters(hotspots.noticeDetails);
  const [overview, summary] = [ask('overview', query, {}), ask('summary', query, {})];
  console.log(options.json ? asJson(hotspots, overview, summary) : asText(hotspots, overview, summary, query));
  for (const caveat of filterCaveats(query)) console.error(`note: ${caveat}`);
  if (!query.measured && new URLSearchParams(summary.opening).has('measured'))
    console.error("note: This includes the benchmark's set-up and warm-up: --measured leaves them out.");
  if (!options.json) for (const { message } of summary.warnings) console.error(`warning: ${printable(message)}`);
}

export function addTopCommand(program: Command): void {
  const command = program
    .command('top')
    .description('print the hottest methods')
    .argument('<snapshot...>', 'several are merged into one profile')
    .option('-n, --number <n>', 'how many rows', wholeNumber, 20)
    .option('--inclusive', 'rank by time with callees, not by own time')
    .option('--filter <text>', 'only methods whose name or assembly contains this')
    .option('--json', 'print JSON')
    .action(top);
  addQueryOptions(addSymbolsOption(command), 'group', 'regex');
}
