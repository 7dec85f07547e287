import { InvalidArgumentError, Option, type Command } from 'commander';
import { DotflameError } from '../contract/errors.ts';
import { gateMeasures, type GateMeasure } from '../contract/gate.ts';
import { mostRuns, nameRuns } from '../contract/merged.ts';
import { isOfHeap } from '../contract/metric-labels.ts';
import { defaultMetric, defaultQuery, formatQuery, type Query } from '../contract/query.ts';
import type { Summary } from '../contract/schemas/summary.ts';
import { addSymbolsOption } from './source-options.ts';
import { openForQueries, type Ask } from './ask.ts';
import { alertsOf, diffAsJson, diffAsMarkdown, diffAsText } from './diff-output.ts';
import { heapDiffAsMarkdown, heapDiffAsText } from './heap-output.ts';
import { requireHeaps } from './heap.ts';
import { growthPercent, repeated } from './option-values.ts';
import { addQueryOptions, queryFromOptions, refuseUnappliedFilters } from './query-options.ts';
import { printable } from './terminal.ts';

interface DiffOptions {
  base?: string[];
  new?: string[];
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

function diffHeaps(ask: Ask, paths: string[], query: Query, { failOver, failOn, json, markdown }: DiffOptions): void {
  requireHeaps(ask, paths);
  if (failOn || formatQuery({ ...query, snapshot: '', base: '', metric: defaultMetric, mine: [], notMine: [] }))
    throw new DotflameError(
      'usage',
      'Heaps are compared whole: leave out --fail-on, and every filter but --mine and --not-mine.',
    );
  const report = { ...ask('heap/gate', query, { limitPercent: failOver }), failOverPercent: failOver };
  const { judgement, verdict, ...details } = report;
  const asJson = (): string =>
    JSON.stringify({ verdict, ...judgement, ...details, failOverPercent: failOver ?? null }, null, 2);
  console.log(json ? asJson() : markdown ? heapDiffAsMarkdown(report) : heapDiffAsText(report));
  if (failOver !== undefined) process.exitCode = exitCodes[report.verdict];
}

/** A trace may hold a heap too, and is then compared by time unless the metric says otherwise. */
function comparesHeaps(ask: Ask, paths: string[], { metric, process }: Query): boolean {
  const summaries = paths.map((_, index) => ask('summary', { ...defaultQuery, process }, {}, index));
  const isChosen = ({ metrics }: Summary): boolean =>
    isOfHeap(metrics.find(({ id }) => metric === defaultMetric || id === metric));
  return summaries.every(isChosen) || summaries.some(({ description }) => description.payloadType === 'heap');
}

async function diff(named: string[], options: DiffOptions): Promise<void> {
  const { base = [], new: later, failOver, failOn, json, markdown, ...filters } = options;
  const given = [...base, ...named];
  // The last base is the one that single figures are held against.
  const [before, after] = [(later ? given : given.slice(0, -1)).reverse(), later ?? given.slice(-1)];
  const paths = [...before, ...after];
  if (Math.max(before.length, after.length) > mostRuns)
    throw new DotflameError('usage', `A side of a comparison has at most ${mostRuns} runs: give fewer.`);
  if (!before.length) throw new DotflameError('usage', 'A comparison needs two snapshots: use dotflame diff BASE NEW.');
  if (failOn && failOver === undefined)
    throw new DotflameError('usage', '--fail-on says what --fail-over applies to: add --fail-over PERCENT.');
  const chosen = queryFromOptions(nameRuns(after), { ...filters, base: nameRuns(before) });
  const ask = await openForQueries(...paths);
  if (comparesHeaps(ask, paths, chosen)) return diffHeaps(ask, paths, chosen, options);
  // A recording that has lost its sampler must not pass on whatever else it holds.
  const query: Query = chosen.metric === defaultMetric ? { ...chosen, metric: 'time' } : chosen;
  const report = {
    ...ask('gate', query, { limitPercent: failOver, failOn }),
    failOverPercent: failOver,
    failOn: failOn ?? ['overall' as const],
  };
  refuseUnappliedFilters(report.notices);
  console.log(json ? diffAsJson(report) : markdown ? diffAsMarkdown(report) : diffAsText(report));
  // A script reads the JSON, and a person its log.
  if (json)
    for (const alert of [...report.judgement.warnings, ...alertsOf(report, printable)])
      console.error(`warning: ${printable(alert)}`);
  if (failOver !== undefined) process.exitCode = exitCodes[report.verdict];
}

export function addDiffCommand(program: Command): void {
  const command = program
    .command('diff')
    .description('say whether a build became slower or leaks, and why, and fail it if so')
    .usage('[options] BASE NEW')
    .argument('[snapshots...]', 'one or more runs of the base, then the new snapshot')
    .option(
      '--base <snapshot>',
      'another run of the base, so that the spread between runs is known (repeatable)',
      repeated,
    )
    .option('--new <snapshots...>', 'several runs of the new build; all other snapshots are then of the base')
    .option(
      '--fail-over <percent>',
      'exit 1 when it became slower by more than this, and 3 when the data cannot say',
      growthPercent,
    )
    .option(
      '--fail-on <list>',
      `what --fail-over applies to: any of ${gateMeasures.join(', ')} (default: overall)`,
      measureList,
    )
    .addOption(new Option('--json', 'print JSON').conflicts('markdown'))
    .option('--markdown', 'print Markdown')
    .action(diff);
  addQueryOptions(addSymbolsOption(command), 'group', 'scale');
}
