import type { Dataset } from '../../../model/dataset.ts';
import { memoize } from '../../support/memo.ts';

/** Intervals in time order that do not overlap. */
export class Coverage {
  private readonly starts: number[] = [];
  private readonly ends: number[] = [];
  /** The length of all intervals before each one. */
  private readonly before: number[] = [];
  private totalMs = 0;

  constructor(intervals: { startMs: number; durationMs: number }[] = []) {
    for (const { startMs, durationMs } of intervals) this.add(startMs, durationMs);
  }

  add(startMs: number, durationMs: number): void {
    const from = Math.max(startMs, this.ends.at(-1) ?? startMs);
    const to = startMs + durationMs;
    if (to <= from) return;
    this.starts.push(from);
    this.ends.push(to);
    this.before.push(this.totalMs);
    this.totalMs += to - from;
  }

  /** How much of a stretch of time the intervals cover. */
  within(startMs: number, durationMs: number): number {
    return this.until(startMs + durationMs) - this.until(startMs);
  }

  private until(timeMs: number): number {
    let [low, high] = [0, this.starts.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.starts[middle] <= timeMs) low = middle + 1;
      else high = middle;
    }
    return low === 0 ? 0 : this.before[low - 1] + Math.min(timeMs, this.ends[low - 1]) - this.starts[low - 1];
  }
}

export const gcPausesOf = memoize(({ runtime }: Dataset) => new Coverage(runtime?.pauses));

/** For each metric that times waits, and each thread, when the runtime said that the thread waited. */
export function reportedWaits({ metrics }: Dataset): Map<number, Coverage>[] {
  return metrics
    .filter(({ info }) => info.timesWaits)
    .map(({ rows: { thread, weight, startMs } }) => {
      const byThread = new Map<number, Coverage>();
      for (let row = 0; startMs && row < thread.length; row++) {
        if (!byThread.has(thread[row])) byThread.set(thread[row], new Coverage());
        byThread.get(thread[row])?.add(startMs[row], weight[row]);
      }
      return byThread;
    });
}
