import { InvalidArgumentError, Option, type Command } from 'commander';
import { DotflameError } from '../contract/errors.ts';
import { exportFormatNames, findExportFormat, type ExportFormat } from '../contract/export-formats.ts';
import { unfiltered, type Query } from '../contract/query.ts';
import { mergedPath } from '../contract/merged.ts';
import { openForQueries } from './ask.ts';
import { writeOutput } from './output.ts';
import { addPushOptions, destinationOf, pushProfile, type PushOptions } from './push.ts';
import { addQueryOptions, queryFromOptions, refuseUnappliedFilters } from './query-options.ts';
import { addShareSourceOption, addSymbolsOption } from './source-options.ts';
import { printable } from './terminal.ts';

interface ExportOptions extends PushOptions {
  format?: ExportFormat;
  out?: string;
  raw?: boolean;
}

function formatName(text: string): ExportFormat {
  const format = findExportFormat(text);
  if (!format) throw new InvalidArgumentError(`Choose from ${exportFormatNames.join(', ')}.`);
  return format;
}

async function exportSnapshot(paths: string[], options: ExportOptions, command: Command): Promise<void> {
  const path = mergedPath(paths);
  const destination = destinationOf(options);
  const { format = destination && 'pprof', out, raw } = options;
  if (!format) throw new DotflameError('usage', `Choose a --format, from ${exportFormatNames.join(', ')}.`);
  if (destination && format !== 'pprof') throw new DotflameError('usage', '--push sends pprof: leave out --format.');
  const isPrinted = out === '-' || (out === undefined && !destination);
  if (format === 'pprof' && isPrinted && process.stdout.isTTY)
    throw new DotflameError('usage', 'pprof is binary and would garble the terminal: add --out profile.pb.gz.');
  const query: Query = { ...queryFromOptions(path, options), ...(raw && unfiltered) };
  const ask = await openForQueries(path);
  refuseUnappliedFilters(ask('overview', query, {}).noticeDetails);
  const isStateDefault = !raw && command.getOptionValueSource('state') === 'default';
  if (out !== undefined || !destination) {
    await writeOutput(ask('export', query, { format }), out);
    for (const note of ask('export/notes', query, { format, isStateDefault })) console.error(`note: ${note}`);
  }
  if (destination)
    await pushProfile(ask, query, destination, isStateDefault && command.getOptionValueSource('metric') === 'default');
  for (const { message } of ask('summary', query, {}).warnings) console.error(`warning: ${printable(message)}`);
}

export function addExportCommand(program: Command): void {
  const command = program
    .command('export')
    .description('write a snapshot for another tool, or as an image, a table or a page')
    .argument('<snapshot...>', 'several are merged into one profile')
    .option('--format <format>', `one of ${exportFormatNames.join(', ')}`, formatName)
    .option('-o, --out <file>', 'write to a file, not to standard output; a snapshot is never overwritten')
    .addOption(new Option('--raw', 'convert: keep waiting time, and fold nothing').conflicts('state'))
    .action(exportSnapshot);
  addShareSourceOption(addSymbolsOption(command), 'give source files their whole paths in pprof');
  addPushOptions(command);
  addQueryOptions(command, 'direction', 'group');
}
