import { timeRows, type Clocks, type Dataset } from '../../../model/dataset.ts';
import { rowsByThread } from '../../views/threads/trees.ts';

/** A burst of work is often sampled in one interval and missed in the next, so a thread's time is balanced over several. */
export const intervalsInWindow = 20;

/** In place of a slot: the clocks were not read then, or the thread never ran in that window. */
export const NoSlot = { unmeasured: -1, asleep: -2 } as const;

/** A thread's rows of time, cut where its clock was read. A slot is one interval of one thread. */
export interface Slices {
  /** Whether the dataset says which lines a thread was at. */
  hasLines: boolean;
  /** By slice, a thread after another and in time order. */
  row: number[];
  slot: number[];
  startMs: number[];
  weight: number[];
  /** By slot. A window's slots lie together, so slot `s` is in window `floor(s / intervalsInWindow)`. */
  slots: { thread: number[]; interval: number[]; cpuMs: number[]; runQueueMs: number[] };
}

/** Adds the slots of each window in which a thread's clock moved, and gives the first slot of each. */
function addSlots({ slots }: Slices, { threads }: Clocks, clockRows: Int32Array): Map<number, number> {
  const firstSlots = new Map<number, number>();
  for (const row of clockRows) {
    const window = Math.floor(threads.interval[row] / intervalsInWindow);
    if (!firstSlots.has(window)) {
      firstSlots.set(window, slots.thread.length);
      for (let index = 0; index < intervalsInWindow; index++) {
        slots.thread.push(threads.thread[row]);
        slots.interval.push(window * intervalsInWindow + index);
        slots.cpuMs.push(0);
        slots.runQueueMs.push(0);
      }
    }
    const slot = (firstSlots.get(window) as number) + (threads.interval[row] % intervalsInWindow);
    slots.cpuMs[slot] += threads.cpuMs[row];
    slots.runQueueMs[slot] += threads.runQueueMs?.[row] ?? 0;
  }
  return firstSlots;
}

export function sliceRows(dataset: Dataset, clocks: Clocks): Slices {
  const { thread, weight, startMs = new Float64Array(weight.length) } = timeRows(dataset);
  const { timeMs } = clocks.readings;
  const last = timeMs.length - 1;
  const slots = { thread: [], interval: [], cpuMs: [], runQueueMs: [] };
  const slices: Slices = { hasLines: !!dataset.lines?.runs, row: [], slot: [], startMs: [], weight: [], slots };
  const clockRows = rowsByThread(clocks.threads.thread, dataset.threads.length);

  for (const [index, rows] of rowsByThread(thread, dataset.threads.length).entries()) {
    const firstSlots = addSlots(slices, clocks, clockRows[index]);
    let interval = -1;
    for (const row of rows) {
      const endMs = startMs[row] + weight[row];
      let fromMs = startMs[row];
      do {
        while (interval < last && timeMs[interval + 1] <= fromMs) interval++;
        const window = Math.floor(interval / intervalsInWindow);
        const first = firstSlots.get(window);
        // A thread that began and ended between two readings was never measured.
        const isMeasured = interval >= 0 && interval < last && (firstSlots.size > 0 || wasSeen(rows));
        const slot = !isMeasured
          ? NoSlot.unmeasured
          : first === undefined
            ? NoSlot.asleep
            : first + (interval % intervalsInWindow);
        const next = slot === NoSlot.asleep ? Math.min(last, (window + 1) * intervalsInWindow) : interval + 1;
        const toMs = Math.min(endMs, timeMs[next] ?? Infinity);
        slices.row.push(row);
        slices.slot.push(slot);
        slices.startMs.push(fromMs);
        slices.weight.push(toMs - fromMs);
        fromMs = toMs;
      } while (fromMs < endMs);
    }
  }
  return slices;

  /** A thread that outlived a few intervals was read, so a clock that never moved means that it slept. */
  function wasSeen(rows: Int32Array): boolean {
    const lastRow = rows[rows.length - 1];
    return startMs[lastRow] + weight[lastRow] - startMs[rows[0]] > (3 * (timeMs[last] - timeMs[0])) / last;
  }
}
