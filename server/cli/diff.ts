import { Option, type Command } from 'commander';
import { DotflameError } from '../contract/errors.ts';
import { defaultMetric, type Query } from '../contract/query.ts';
import { openForQueries } from './ask.ts';
import { diffAsJson, diffAsMarkdown, diffAsText } from './diff-output.ts';
import { growthPercent, repeated } from './option-values.ts';
import { addQueryOptions, queryFromOptions, refuseUnappliedFilters } from './query-options.ts';

interface DiffOptions {
  base?: string[];
  failOver?: number;
  json?: boolean;
  markdown?: boolean;
}

const exitCodes = { pass: 0, fail: 1, inconclusive: 3 };

async function diff(named: string[], { base = [], failOver, json, markdown, ...filters }: DiffOptions): Promise<void> {
  const paths = [...base, ...named].reverse();
  if (paths.length < 2)
    throw new DotflameError('usage', 'A comparison needs two snapshots: use dotflame diff BASE NEW.');
  const chosen = queryFromOptions(paths[0], filters);
  // A recording that has lost its sampler must not pass on whatever else it holds.
  const query: Query = chosen.metric === defaultMetric ? { ...chosen, metric: 'time' } : chosen;
  const ask = await openForQueries(...paths);
  const report = { ...ask('gate', query, { names: paths, limitPercent: failOver }), failOverPercent: failOver };
  refuseUnappliedFilters(report.notices);
  console.log(json ? diffAsJson(report) : markdown ? diffAsMarkdown(report) : diffAsText(report));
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
    .addOption(new Option('--json', 'print JSON').conflicts('markdown'))
    .option('--markdown', 'print Markdown')
    .action(diff);
  addQueryOptions(command);
}
