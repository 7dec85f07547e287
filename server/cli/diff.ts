import { InvalidArgumentError, Option, type Command } from 'commander';
import { DotflameError } from '../contract/errors.ts';
import { gateMeasures, type GateMeasure } from '../contract/gate.ts';
import { defaultMetric, type Query } from '../contract/query.ts';
import { openForQueries } from './ask.ts';
import { alertsOf, diffAsJson, diffAsMarkdown, diffAsText } from './diff-output.ts';
import { growthPercent, repeated } from './option-values.ts';
import { addQueryOptions, queryFromOptions, refuseUnappliedFilters } from './query-options.ts';
import { printable } from './terminal.ts';

interface DiffOptions {
  base?: string[];
  failOver?: number;
  failOn?: GateMeasure[];
  json?: boolean;
  markdown?: boolean;
}

const exitCodes = { pass: 0, fail: 1, inconclusive: 3 };

function measureList(text: string, earlier: GateMeasure[] = []): GateMeasure[] {
  // PowerShell turns a,b into "a b".
  const measures = text.split(/[,\s]+/).map((word) => gateMeasures.find((measure) => measure === word.toLowerCase()));
  if (measures.includes(undefined))
    throw new InvalidArgumentError(`Use any of ${gateMeasures.join(', ')}, separated by commas`);
  return [...earlier, ...(measures as GateMeasure[])];
}

async function diff(
  named: string[],
  { base = [], failOver, failOn, json, markdown, ...filters }: DiffOptions,
): Promise<void> {
  const paths = [...base, ...named].reverse();
  if (paths.length < 2)
    throw new DotflameError('usage', 'A comparison needs two snapshots: use dotflame diff BASE NEW.');
  if (failOn && failOver === undefined)
    throw new DotflameError('usage', '--fail-on says what --fail-over applies to: add --fail-over PERCENT.');
  const chosen = queryFromOptions(paths[0], filters);
  // A recording that has lost its sampler must not pass on whatever else it holds.
  const query: Query = chosen.metric === defaultMetric ? { ...chosen, metric: 'time' } : chosen;
  const ask = await openForQueries(...paths);
  const report = {
    ...ask('gate', query, { names: paths, limitPercent: failOver, failOn }),
    failOverPercent: failOver,
    failOn: failOn ?? ['running' as const],
  };
  refuseUnappliedFilters(report.notices);
  console.log(json ? diffAsJson(report) : markdown ? diffAsMarkdown(report) : diffAsText(report));
  // A script reads the JSON, and a person its log.
  if (json) for (const alert of alertsOf(report, printable)) console.error(`warning: ${alert}`);
  if (failOver !== undefined) process.exitCode = exitCodes[report.verdict];
}

export function addDiffCommand(program: Command): void {
  const command = program
    .command('diff')
    .description('compare running time, and fail a build that has become slower')
    .usage('[options] BASE NEW')
    .argument('<snapshots...>', 'the base, then the new snapshot')
    .option(
      '--base <snapshot>',
      'another run of the base, so that the spread between runs is known (repeatable)',
      repeated,
    )
    .option(
      '--fail-over <percent>',
      'exit 1 when the total or a method that matters grew by more than this, and 3 when the data cannot say',
      growthPercent,
    )
    .option(
      '--fail-on <list>',
      `what --fail-over applies to: any of ${gateMeasures.join(', ')} (default: running)`,
      measureList,
    )
    .addOption(new Option('--json', 'print JSON').conflicts('markdown'))
    .option('--markdown', 'print Markdown')
    .action(diff);
  addQueryOptions(command);
}
