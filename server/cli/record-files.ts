import { accessSync, constants, existsSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { datedNow, recordingName } from '../capture/file-name.ts';
import { listProcesses } from '../capture/processes.ts';
import type { TargetOrPort } from '../capture/recording.ts';
import { DotflameError, systemCodeOf } from '../contract/errors.ts';
import { exportFormats, withoutFolders } from '../contract/export-formats.ts';
import { defaultQuery, unfiltered } from '../contract/query.ts';
import { writeAtomically } from '../platform/atomic-write.ts';
import { openForQueries } from './ask.ts';
import { exitingOnSignals } from './interrupts.ts';
import type { RecordOptions } from './record-options.ts';
import { defaultSnapshotsFolder } from './snapshots-folder.ts';

type Conversion = 'speedscope' | 'chromium';

export const conversionOf = (format: RecordOptions['format'] = 'NetTrace'): Conversion | undefined =>
  (({ NetTrace: undefined, Speedscope: 'speedscope', Chromium: 'chromium' }) as const)[format];

export const isDotnetHost = (program: string): boolean => /^dotnet(\.exe)?$/i.test(withoutFolders(program));

async function programOf(target: TargetOrPort): Promise<string> {
  if ('port' in target) return target.port.split(',')[0];
  if ('name' in target) return target.name;
  if ('pid' in target)
    return (await listProcesses(target.machine)).find(({ pid }) => pid === target.pid)?.name ?? `pid${target.pid}`;
  const [program] = target.command;
  return (isDotnetHost(program) && target.command.find((word) => /\.dll$/i.test(word))) || program;
}

const namesFolder = (output: string): boolean =>
  /[\\/]$/.test(output) || (existsSync(output) && statSync(output).isDirectory());

/** `output` itself, or for a folder the default name in it. */
export async function outputFile(
  target: TargetOrPort,
  output: string | undefined,
  extension: string,
  condition?: string,
): Promise<string> {
  if (output && !namesFolder(output)) return output;
  return join(
    output || defaultSnapshotsFolder(),
    recordingName(withoutFolders(await programOf(target)), extension, condition),
  );
}

export async function recordingFile(
  target: TargetOrPort,
  { output, profiler, format, heap, dump }: RecordOptions,
  condition?: string,
): Promise<string> {
  const extension = heap ? 'gcdump' : dump ? 'dmp' : profiler === 'dottrace' ? 'dtp' : 'nettrace';
  const file = await outputFile(target, output, extension, condition);
  // An output that names the conversion gets it, and the trace goes beside it.
  const conversion = conversionOf(format);
  const ending = conversion && `.${exportFormats[conversion].extension}`;
  return ending && file.endsWith(ending) ? `${file.slice(0, -ending.length)}.nettrace` : file;
}

/** Gives a default name the present time, unless that name is taken. */
export function redate(file: string, output: string | undefined): string {
  const dated = datedNow(file);
  if ((output && !namesFolder(output)) || existsSync(dated)) return file;
  renameSync(file, dated);
  return dated;
}

/** Several recordings need a folder. One that does not exist yet is told from a file by having no extension. */
export function folderForMany(output: string | undefined): string | undefined {
  if (!output || namesFolder(output)) return output;
  if (!existsSync(output) && !extname(output)) return `${output}/`;
  throw new DotflameError(
    'usage',
    `${output} is one file, and there will be several recordings: give --output a folder.`,
  );
}

export const convertedFile = (trace: string, format: Conversion): string =>
  `${trace.replace(/\.[^.\\/]*$/, '')}.${exportFormats[format].extension}`;

/** Fails before the recording, not after it. */
export function prepareToWrite(file: string, overwrite = false, remedy = ', or add --overwrite'): void {
  if (existsSync(file) && !statSync(file).isFile())
    throw new DotflameError('usage', `${file} is not a regular file: choose another --output.`);
  if (existsSync(file) && !overwrite)
    throw new DotflameError('usage', `${file} exists: choose another --output${remedy}.`);
  try {
    mkdirSync(dirname(file), { recursive: true });
    accessSync(dirname(file), constants.W_OK);
  } catch (error) {
    throw new DotflameError(
      'usage',
      `${file} cannot be written (${systemCodeOf(error)}): choose a file in a folder that you may write to.`,
    );
  }
}

/** Writes the raw export beside the trace, and returns its path. */
export async function convert(trace: string, format: Conversion, overwrite?: boolean): Promise<string> {
  const file = convertedFile(trace, format);
  const ask = await openForQueries(trace);
  const write = async (draft: string): Promise<void> => {
    await writeFile(draft, ask('export', { ...defaultQuery, ...unfiltered, snapshot: trace }, { format }), {
      mode: 0o600,
    });
    // Another file may have taken the name meanwhile.
    prepareToWrite(file, overwrite);
  };
  await exitingOnSignals(() => writeAtomically(file, write));
  return file;
}
