import { InvalidArgumentError, Option, type Command } from 'commander';
import { DotflameError } from '../contract/errors.ts';
import { exportFormatNames, findExportFormat, type ExportFormat } from '../contract/export-formats.ts';
import { unfiltered, type Query } from '../contract/query.ts';
import { openForQueries } from './ask.ts';
import { writeOutput } from './output.ts';
import { addQueryOptions, queryFromOptions, refuseUnappliedFilters } from './query-options.ts';
import { printable } from './terminal.ts';

interface ExportOptions {
  format: ExportFormat;
  out?: string;
  raw?: boolean;
}

function formatName(text: string): ExportFormat {
  const format = findExportFormat(text);
  if (!format) throw new InvalidArgumentError(`Choose from ${exportFormatNames.join(', ')}.`);
  return format;
}

async function exportSnapshot(path: string, options: ExportOptions, command: Command): Promise<void> {
  const { format, out, raw } = options;
  if (format === 'pprof' && out === undefined && process.stdout.isTTY)
    throw new DotflameError('usage', 'pprof is binary and would garble the terminal: add --out profile.pb.gz.');
  const query: Query = { ...queryFromOptions(path, options), ...(raw && unfiltered) };
  const ask = await openForQueries(path);
  refuseUnappliedFilters(ask('overview', query, {}).noticeDetails);
  await writeOutput(ask('export', query, { format }), out);

  const isStateDefault = !raw && command.getOptionValueSource('state') === 'default';
  for (const note of ask('export/notes', query, { format, isStateDefault })) console.error(`note: ${note}`);
  for (const { message } of ask('summary', query, {}).warnings) console.error(`warning: ${printable(message)}`);
}

export function addExportCommand(program: Command): void {
  const command = program
    .command('export')
    .description('write a snapshot for another tool, or as an image, a table or a page')
    .argument('<snapshot>')
    .requiredOption('--format <format>', `one of ${exportFormatNames.join(', ')}`, formatName)
    .option('-o, --out <file>', 'write to a file, not to standard output')
    .addOption(new Option('--raw', 'convert: keep waiting time, and fold nothing').conflicts('state'))
    .action(exportSnapshot);
  addQueryOptions(command, 'direction', 'group');
}
