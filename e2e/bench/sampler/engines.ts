import { once } from 'node:events';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { whileRecording, type Recording } from '../../../server/testing/orders/while-recording.ts';
import { dotflame, tempFolder } from '../../../server/testing/programs.ts';
import { chosen } from './cells.ts';

const recordings: Record<string, Recording> = {
  perf: { recorder: 'dotflame', flags: ['--sampler', 'perf'] },
  ptrace: { recorder: 'dotflame', flags: ['--sampler', 'ptrace'] },
  runtime: { recorder: 'dotflame', flags: ['--sampler', 'runtime'] },
  'dotnet-trace': { recorder: 'dotnet-trace', flags: [] },
};

const otherWays: Record<string, Recording> = {
  record: { recorder: 'dotflame', flags: [] },
  'record --requests': { recorder: 'dotflame', flags: ['--requests'] },
  'record --allocations': { recorder: 'dotflame', flags: ['--allocations'] },
};

async function whileWatching<Result>(pid: number, work: () => Promise<Result>): Promise<Result> {
  const child = dotflame(['monitor', '-p', String(pid), '--json']);
  await Promise.race([once(child.stdout, 'data'), child]);
  // A watch lasts minutes, so its start is left out.
  await sleep(1000);
  return work().finally(() => child.kill() && child);
}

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
  if (engine === 'monitor') return { file: devNull, result: await whileWatching(pid, work) };
  return { file, result: await whileRecording(recordings[engine] ?? otherWays[engine], pid, file, work) };
}
