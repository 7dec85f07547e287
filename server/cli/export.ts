import { InvalidArgumentError, Option, type Command } from 'commander';
import { stateTotals } from '../analysis/overview.ts';
import { warningsOf } from '../analysis/trust.ts';
import { viewOf, type View } from '../analysis/view.ts';
import { DotflameError } from '../contract/errors.ts';
import { exportFormatNames, findExportFormat, type ExportFormat } from '../contract/export-formats.ts';
import { formatShare, shareOf } from '../contract/format.ts';
import { unfiltered, type Query } from '../contract/query.ts';
import { layoutNote } from '../export/chromium.ts';
import { ShownStacks } from '../export/shown-stacks.ts';
import type { Profile } from '../profile/profile.ts';
import { openSnapshot } from './open-snapshot.ts';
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

function waitingNote(profile: Profile, query: Query, { metric }: View): string | undefined {
  if (metric !== 'time') return undefined;
  const { running, blocked, idle } = stateTotals(profile, query);
  if (blocked + idle === 0) return undefined;
  const share = formatShare(shareOf(blocked + idle, running + blocked + idle));
  return `Waiting (${share} of thread time) is left out: add --state all to keep it, or --raw to also fold nothing.`;
}

async function exportSnapshot(path: string, options: ExportOptions, command: Command): Promise<void> {
  const { format, out, raw } = options;
  if (format === 'pprof' && out === undefined && process.stdout.isTTY)
    throw new DotflameError('usage', 'pprof is binary and would garble the terminal: add --out profile.pb.gz.');
  const query: Query = { ...queryFromOptions(path, options), ...(raw && unfiltered) };
  // Loaded here, so that other commands do not wait for the formats' libraries.
  const [profile, { exportView }] = await Promise.all([openSnapshot(path), import('../engine/export-operations.ts')]);
  const view = viewOf(profile, query);
  refuseUnappliedFilters(view.notices);
  await writeOutput(exportView(profile, query, format), out);

  const notes = [
    !raw && command.getOptionValueSource('state') === 'default' && waitingNote(profile, query, view),
    view.inclusive[0] === 0 && 'The export is empty: no samples were recorded, or none pass the filters.',
    format === 'chromium' && layoutNote(new ShownStacks(profile, query)),
    format === 'collapsed' && view.unit === 'milliseconds' && 'The counts are microseconds.',
  ];
  for (const note of notes) if (note) console.error(`note: ${note}`);
  for (const { message } of warningsOf(profile)) console.error(`warning: ${printable(message)}`);
}

export function addExportCommand(program: Command): void {
  const command = program
    .command('export')
    .description('write a snapshot for another tool, or as an image, a table or a page')
    .argument('<snapshot>')
    .requiredOption('--format <format>', `one of ${exportFormatNames.join(', ')}`, formatName)
    .option('--out <file>', 'write to a file, not to standard output')
    .addOption(new Option('--raw', 'convert: keep waiting time, and fold nothing').conflicts('state'))
    .action(exportSnapshot);
  addQueryOptions(command, 'direction', 'group');
}
