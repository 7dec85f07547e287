import { join } from 'node:path';
import { whileRecording, type Recording } from '../../../server/testing/orders/while-recording.ts';
import { tempFolder } from '../../../server/testing/programs.ts';
import { chosen } from './cells.ts';

const recordings: Record<string, Recording> = {
  perf: { recorder: 'dotflame', flags: ['--sampler', 'perf'] },
  ptrace: { recorder: 'dotflame', flags: ['--sampler', 'ptrace'] },
  runtime: { recorder: 'dotflame', flags: ['--sampler', 'runtime'] },
  'dotnet-trace': { recorder: 'dotnet-trace', flags: [] },
};

export const chosenEngines = (): string[] =>
  chosen('DOTFLAME_BENCH_ENGINES', Object.keys(recordings), ['perf', 'ptrace', 'dotnet-trace']);

/** The others use the runtime's sampler, and have no targets. */
export const isExact = (engine: string): boolean => engine === 'perf' || engine === 'ptrace';

export const describeEngine = (engine: string): string =>
  engine === 'dotnet-trace' ? engine : `\`--sampler ${engine}\``;

/** The work begins once the recorder says that it records, and the recorder is stopped when the work is done. */
export async function recordDuring<Result>(
  engine: string,
  pid: number,
  work: () => Promise<Result>,
): Promise<{ file: string; result: Result }> {
  const file = join(tempFolder(), 'x.nettrace');
  return { file, result: await whileRecording(recordings[engine], pid, file, work) };
}
