import { Option, type Command } from 'commander';
import { defaultQuery } from '../contract/query.ts';
import type { ParametersOf } from '../queries/run.ts';
import { openForQueries } from './ask.ts';
import { percentage, wholeNumber } from './option-values.ts';
import { writeOutput } from './output.ts';

export function addParseCommand(program: Command): void {
  program
    .command('parse')
    .description('write the raw profile as JSON: all threads, nothing hidden or folded')
    .argument('<snapshot>')
    .addOption(new Option('--stdout', 'write to standard output (the default)').conflicts('out'))
    .option('--out <file>', 'write to a file; a snapshot is never overwritten')
    .option('--process <name|pid>', 'only this one of several processes')
    .option('--top <n>', 'rows in each hotspot list', wholeNumber, 200)
    .option('--filter <text>', 'only hotspots whose name or assembly contains this')
    .option('--max-depth <n>', 'prune the call tree below this depth (threads are at 1)', wholeNumber)
    .option('--min-percent <p>', 'prune call tree nodes below this share of the total', percentage)
    .action(async (path: string, options: ParametersOf<'parse'> & { out?: string; process?: string }) => {
      const ask = await openForQueries(path);
      await writeOutput(
        ask('parse', { ...defaultQuery, snapshot: path, process: options.process ?? '' }, options),
        options.out,
      );
    });
}
