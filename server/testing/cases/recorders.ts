import { execa } from 'execa';
import { existsSync } from 'node:fs';
import { installed } from '../../platform/installation.ts';
import { toolDll } from '../dotnet-tools.ts';
import { dotnet, tempFolder } from '../programs.ts';
import type { PrintedTruth } from './catalog.ts';

export const recorders = ['dotflame', 'dotnet-trace'] as const;
export type Recorder = (typeof recorders)[number];

let traceDll: Promise<string> | undefined;
export const dotnetTrace = async (): Promise<string[]> => [dotnet, await (traceDll ??= toolDll('dotnet-trace'))];

export const recorderCommand = async (recorder: Recorder): Promise<string[]> =>
  recorder === 'dotflame' ? [process.execPath, installed.command, 'record'] : [...(await dotnetTrace()), 'collect'];

async function runRecorder(recorder: Recorder, file: string, flags: string[]) {
  const [program, ...start] = await recorderCommand(recorder);
  const env = { DOTFLAME_CACHE_DIR: tempFolder(), NODE_EXTRA_CA_CERTS: undefined };
  // A core dump of a planned crash falls into the temporary folder.
  const options = { env, cwd: tempFolder(), stdin: 'ignore', all: true, reject: false, timeout: 120_000 } as const;
  return execa(program, [...start, '-o', file, ...flags], options);
}

/** Records a running process, for less than a minute, into a new file. */
export async function attach(
  recorder: Recorder,
  pid: number,
  seconds: number,
  file: string,
  flags: string[] = [],
): Promise<void> {
  const duration = `00:00:${seconds.toFixed(1).padStart(4, '0')}`;
  const { failed, all } = await runRecorder(recorder, file, ['-p', String(pid), '--duration', duration, ...flags]);
  if (failed || !existsSync(file)) throw new Error(`${recorder} failed: ${all}`);
}

/** Records a program that succeeds, from its launch to its end, into a new file. Gives what was printed. */
export async function recordCommand(
  recorder: Recorder,
  command: string[],
  file: string,
  flags: string[],
): Promise<string> {
  const { failed, all } = await runRecorder(recorder, file, [...flags, '--', ...command]);
  if (failed || !existsSync(file)) throw new Error(`${recorder} failed: ${all}`);
  return all;
}

/** Records one of the Cases from its launch to its end, into a new file. */
export async function launch(
  recorder: Recorder,
  command: string[],
  file: string,
  flags: string[] = [],
): Promise<PrintedTruth> {
  // The exit code tells nothing: dotnet-trace passes on that of a planned crash.
  const { stdout, all, timedOut } = await runRecorder(recorder, file, [...flags, '--show-child-io', '--', ...command]);
  const truth = /^truth (.*)/m.exec(stdout)?.[1];
  if (timedOut || !truth || !existsSync(file)) throw new Error(`${recorder} failed: ${all}`);
  return JSON.parse(truth);
}
