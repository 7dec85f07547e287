import { execa } from 'execa';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tempFolder } from '../../../../server/testing/programs.ts';

/** No multiple of a millisecond, so that it does not keep step with the sampler or with a timer. */
const periodNs = 911_000;
const stackBytes = 32_768;

/** Only the samples between these times of the monotonic clock count. */
export interface PerfData {
  file: string;
  fromNs: bigint;
  toNs: bigint;
}

type Counting = <Result>(work: () => Promise<Result>) => Promise<Result>;

/**
 * Samples one process, and counts the time of the work that is given to `counting`. `perf --control` could start and stop
 * it instead, but fails in perf 6.1 on a process whose threads come and go.
 */
export async function withPerf<Result>(
  pid: number,
  use: (counting: Counting) => Promise<Result>,
): Promise<{ perfData: PerfData; result: Result }> {
  const perfData: PerfData = { file: join(tempFolder(), 'perf.data'), fromNs: 0n, toNs: 0n };
  const perf = execa(
    'perf',
    [
      ...['record', '-p', String(pid), '-o', perfData.file, '-e', 'cpu-clock', '-c', String(periodNs)],
      ...['--call-graph', `dwarf,${stackBytes}`, '--user-regs=bp,sp,ip', '--clockid', 'monotonic'],
      ...['--mmap-pages', '32M', '--synth=no', '--no-buildid', '--no-buildid-cache', '--no-bpf-event'],
    ],
    { reject: false },
  );
  let failure: Error | undefined;
  void perf.then(({ message }) => (failure = new Error(`perf ended early: ${message}`)));
  try {
    while (!failure && (statSync(perfData.file, { throwIfNoEntry: false })?.size ?? 0) < stackBytes) await sleep(50);
    const result = await use(async (work) => {
      if (failure) throw failure;
      perfData.fromNs = process.hrtime.bigint();
      const outcome = await work();
      perfData.toNs = process.hrtime.bigint();
      if (failure) throw failure;
      return outcome;
    });
    return { perfData, result };
  } finally {
    perf.kill('SIGINT');
    await perf;
  }
}
