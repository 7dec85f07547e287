import type { Runtime } from '../../../contract/schemas/insights.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { stacklessKindOf } from '../../derive/clocks/stackless.ts';
import { sumColumn } from '../../support/sums.ts';

/** What the system's clocks say of the whole process, in the intervals that begin within a range. */
export function summarizeProcessor(
  { clocks, threads }: Dataset,
  isInRange: (timeMs: number) => boolean,
): Runtime['processor'] {
  if (!clocks) return undefined;
  const { timeMs, processMs, throttledMs } = clocks.readings;
  const { thread, interval, cpuMs, runQueueMs } = clocks.threads;
  const isProfiler = threads.map((each) => stacklessKindOf(each, false) === 'profiler');
  const inRange = (column: Float64Array): number => sumColumn(column.filter((_, index) => isInRange(timeMs[index])));
  const ofThreads = (column: Float64Array, wanted: boolean): number =>
    sumColumn(column.filter((_, row) => isProfiler[thread[row]] === wanted && isInRange(timeMs[interval[row]])));
  const profilerMs = ofThreads(cpuMs, true);
  return {
    cpuMs: Math.max(inRange(processMs), ofThreads(cpuMs, false) + profilerMs),
    profilerMs,
    runQueueMs: runQueueMs && ofThreads(runQueueMs, false),
    throttledMs: throttledMs && inRange(throttledMs),
  };
}
