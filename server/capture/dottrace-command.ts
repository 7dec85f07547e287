import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import which from 'which';
import { DotflameError } from '../contract/errors.ts';
import type { RecordingProgress, Target } from './recording.ts';

export interface DotTraceOptions {
  target: Target;
  file: string;
  durationMs?: number;
  profilingType?: 'Sampling' | 'Tracing';
  overwrite?: boolean;
  profileChild?: boolean;
  timeMeasurement?: string;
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

export function dotTraceArguments(options: DotTraceOptions): string[] {
  const { target, file, durationMs, profilingType = 'Sampling', overwrite, profileChild, timeMeasurement } = options;
  const flags = [
    `--profiling-type=${profilingType}`,
    `--save-to=${file}`,
    ...(durationMs === undefined ? [] : [`--timeout=${Math.ceil(durationMs / 1000)}s`]),
    ...(overwrite ? ['--overwrite'] : []),
    ...(profileChild ? ['--profile-child'] : []),
    ...(timeMeasurement ? [`--time-measurement=${timeMeasurement}`] : []),
    '--service-input=stdin',
    '--service-output=on',
  ];
  if ('command' in target) {
    // dottrace documents a path to the program, not a name to look up.
    const [program, ...programArguments] = target.command;
    const path = which.sync(program, { nothrow: true }) ?? program;
    return ['start', '--framework=NetCore', ...flags, '--', path, ...programArguments];
  }
  if (profilingType !== 'Sampling') {
    throw new DotflameError(
      'usage',
      'dottrace can attach with Sampling only: for Tracing, let it launch the program with -- COMMAND.',
    );
  }
  return ['attach', 'pid' in target ? String(target.pid) : target.name, ...flags];
}
