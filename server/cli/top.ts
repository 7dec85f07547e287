import type { Command } from 'commander';
import { hotspotsOf } from '../analysis/hotspots.ts';
import { stateTotals } from '../analysis/overview.ts';
import { warningsOf } from '../analysis/trust.ts';
import { viewOf } from '../analysis/view.ts';
import { formatShare, formatValue, shareOf } from '../contract/format.ts';
import { measureLabel } from '../contract/metric-labels.ts';
import { threadStates, type Query } from '../contract/query.ts';
import type { Hotspots } from '../contract/schemas/views.ts';
import type { Profile } from '../profile/profile.ts';
import { openSnapshot } from './open-snapshot.ts';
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

function asText(profile: Profile, query: Query, { metric, unit, total, rows, outsideMethods }: Hotspots): string {
  const states = stateTotals(profile, query);
  const allTime = states.running + states.blocked + states.idle;
  const shares = threadStates.map((state) => `${formatShare(shareOf(states[state], allTime))} ${state}`).join(', ');
  const amount = (value: number): string[] => [formatValue(value, unit), formatShare(shareOf(value, total))];
  const outside = outsideMethods.map(({ name, exclusive }) => `${printable(name)} ${amount(exclusive)[1]}`).join(', ');
  return [
    `${measureLabel(metric, query.state, unit)}: ${formatValue(total, unit)}${metric === 'time' && unit !== 'bytes' && allTime > 0 ? ` (thread time is ${shares})` : ''}\n`,
    alignColumns([
      ['Own', '', 'Total', '', 'Method'],
      ...rows.map((row) => [...amount(row.exclusive), ...amount(row.inclusive), row.method.displayName]),
    ]),
    ...(total === 0 && metric === 'time' && allTime > 0
      ? ['\nNo time is in this state: add --state all to see the rest.']
      : []),
    ...(outside ? [`\nOutside methods: ${outside}`] : []),
  ].join('\n');
}

async function top(path: string, options: TopOptions): Promise<void> {
  const table = options.inclusive ? 'inclusive' : 'exclusive';
  const query: Query = { ...queryFromOptions(path, options), [`${table}Filter`]: options.filter ?? '' };
  const profile = await openSnapshot(path);
  const view = viewOf(profile, query);
  refuseUnappliedFilters(view.notices);
  const hotspots = hotspotsOf(view, query, table, { offset: 0, limit: options.number });
  const warnings = warningsOf(profile).map(({ message }) => message);
  console.log(options.json ? asJson(hotspots, warnings) : asText(profile, query, hotspots));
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
