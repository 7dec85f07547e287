import type { Command } from 'commander';
import { threadStates } from '../contract/filters.ts';
import { formatShare, formatValue, shareOf } from '../contract/format.ts';
import { measureLabel } from '../contract/metric-labels.ts';
import { type Query } from '../contract/query.ts';
import type { States } from '../contract/schemas/basics.ts';
import type { Hotspots } from '../contract/schemas/views.ts';
import { openForQueries } from './ask.ts';
import { wholeNumber } from './option-values.ts';
import { addQueryOptions, queryFromOptions, refuseUnappliedFilters } from './query-options.ts';
import { alignColumns, printable } from './terminal.ts';

interface TopOptions {
  number: number;
  inclusive?: boolean;
  json?: boolean;
  filter?: string;
}

function asJson({ metric, unit, total, rows }: Hotspots, warnings: string[]): string {
  const plainRows = rows.map(({ method: { name, displayName, module, signature }, inclusive, exclusive }) => ({
    name,
    displayName,
    module,
    signature,
    inclusive,
    exclusive,
  }));
  return JSON.stringify({ metric, unit, total, rows: plainRows, warnings }, null, 2);
}

function asText(states: States, query: Query, { metricInfo, unit, total, rows, outsideMethods }: Hotspots): string {
  const allTime = states.running + states.blocked + states.idle;
  const shares = threadStates.map((state) => `${formatShare(shareOf(states[state], allTime))} ${state}`).join(', ');
  const amount = (value: number): string[] => [formatValue(value, unit), formatShare(shareOf(value, total))];
  const outside = outsideMethods.map(({ name, exclusive }) => `${printable(name)} ${amount(exclusive)[1]}`).join(', ');
  return [
    `${measureLabel(metricInfo, query.state)}: ${formatValue(total, unit)}${metricInfo.hasStates && allTime > 0 ? ` (thread time is ${shares})` : ''}\n`,
    alignColumns([
      ['Own', '', 'Total', '', 'Method'],
      ...rows.map((row) => [...amount(row.exclusive), ...amount(row.inclusive), row.method.displayName]),
    ]),
    ...(total === 0 && metricInfo.hasStates && allTime > 0
      ? ['\nNo time is in this state: add --state all to see the rest.']
      : []),
    ...(outside ? [`\nOutside methods: ${outside}`] : []),
  ].join('\n');
}

async function top(path: string, options: TopOptions): Promise<void> {
  const table = options.inclusive ? 'inclusive' : 'exclusive';
  const query: Query = { ...queryFromOptions(path, options), [`${table}Filter`]: options.filter ?? '' };
  const ask = await openForQueries(path);
  const hotspots = ask('hotspots', query, { table, offset: 0, limit: options.number });
  refuseUnappliedFilters(hotspots.noticeDetails);
  const warnings = ask('summary', query, {}).warnings.map(({ message }) => message);
  console.log(options.json ? asJson(hotspots, warnings) : asText(ask('overview', query, {}).states, query, hotspots));
  if (!options.json) for (const warning of warnings) console.error(`warning: ${printable(warning)}`);
}

export function addTopCommand(program: Command): void {
  const command = program
    .command('top')
    .description('print the hottest methods')
    .argument('<snapshot>')
    .option('-n, --number <n>', 'how many rows', wholeNumber, 20)
    .option('--inclusive', 'rank by time with callees, not by own time')
    .option('--filter <text>', 'only methods whose name or assembly contains this')
    .option('--json', 'print JSON')
    .action(top);
  addQueryOptions(command, 'group');
}
