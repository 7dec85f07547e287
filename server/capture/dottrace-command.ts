import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import which from 'which';
import { DotflameError } from '../contract/errors.ts';
import { processNamed } from './processes.ts';
import type { RecordingProgress, Target } from './recording.ts';

export interface DotTraceOptions {
  target: Target;
  file: string;
  durationMs?: number;
  profilingType?: 'Sampling' | 'Tracing';
  overwrite?: boolean;
  /** With a mask, only those children. */
  profileChild?: boolean | string;
  timeMeasurement?: string;
  framework?: string;
  propagateExitCode?: boolean;
  onProgress?: (progress: RecordingProgress) => void;
}

/** DOTFLAME_DOTTRACE if it is set; else the `dottrace` in PATH or among the user's .NET tools. */
export function findDotTrace(): string {
  const named = process.env.DOTFLAME_DOTTRACE;
  const asTool = join(homedir(), '.dotnet', 'tools', process.platform === 'win32' ? 'dottrace.exe' : 'dottrace');
  const found = (named ? [named] : [which.sync('dottrace', { nothrow: true }), asTool]).find(
    (path) => path && existsSync(path),
  );
  if (found) return found;
  throw new DotflameError(
    'dotnet-missing',
    `dottrace was not found${named ? ` at ${named}` : ''}: install it with "dotnet tool install --global JetBrains.dotTrace.GlobalTools", or set DOTFLAME_DOTTRACE to its path.`,
  );
}

/** To dottrace, `dotnet Shop.dll` is named dotnet. A name that no diagnostic port answers to may be a .NET Framework program's. */
export async function withProcessId(target: Target): Promise<Target> {
  if (!('name' in target)) return target;
  const found = await processNamed(target.name).catch((error: unknown) => {
    if (!(error instanceof DotflameError && error.code === 'dotnet-missing')) throw error;
  });
  return found ? { pid: found.pid } : target;
}

/** JetBrains' help names a framework on Linux and macOS only. On Windows, NetCore would shut out .NET Framework. */
const defaultFramework = process.platform === 'win32' ? undefined : 'NetCore';

/** Service messages go through `messageFile`, since a launched program shares dottrace's input and could swallow them. */
export function dotTraceArguments(options: DotTraceOptions, messageFile: string): string[] {
  const { target, file, durationMs, profilingType = 'Sampling', overwrite, profileChild, timeMeasurement } = options;
  const flags = [
    `--profiling-type=${profilingType}`,
    `--save-to=${file}`,
    ...(durationMs === undefined ? [] : [`--timeout=${Math.ceil(durationMs / 1000)}s`]),
    ...(overwrite ? ['--overwrite'] : []),
    ...(profileChild ? [profileChild === true ? '--profile-child' : `--profile-child=${profileChild}`] : []),
    ...(timeMeasurement ? [`--time-measurement=${timeMeasurement}`] : []),
    `--service-input=${messageFile}`,
    '--service-output=on',
  ];
  if ('command' in target) {
    // dottrace documents a path to the program, not a name to look up.
    const [program, ...programArguments] = target.command;
    const path = which.sync(program, { nothrow: true }) ?? program;
    const { framework = defaultFramework, propagateExitCode } = options;
    if (propagateExitCode) flags.push('--propagate-exit-code');
    return ['start', ...(framework ? [`--framework=${framework}`] : []), ...flags, '--', path, ...programArguments];
  }
  if (profilingType !== 'Sampling') {
    throw new DotflameError(
      'usage',
      'dottrace can attach with Sampling only: for Tracing, let it launch the program with -- COMMAND.',
    );
  }
  return ['attach', 'pid' in target ? String(target.pid) : target.name, ...flags];
}
