import { memoryParts, runningLabel, unmeasuredParts, type MemoryLedger } from '../contract/memory.ts';
import type { Memory, Series } from '../contract/schemas/counters.ts';
import { thinned } from '../contract/series.ts';
import type { VitalName, Vitals } from './vitals.ts';

export interface MemoryMoment {
  atMs: number;
  ledger: MemoryLedger;
}

/** Readings that lie further apart are not of one moment. */
const nearMs = 500;

/** Gives the value that is nearest to each time it is asked for. Those must not go back. */
function follow({ timeMs = [], values = [] }: Partial<Series> = {}): (atMs: number) => number | undefined {
  let at = 0;
  return (atMs) => {
    while (Math.abs(timeMs[at + 1] - atMs) <= Math.abs(timeMs[at] - atMs)) at++;
    return Math.abs(timeMs[at] - atMs) <= nearMs ? values[at] : undefined;
  };
}

function bookMoment(
  read: (name: VitalName) => number | undefined,
  isMeasured: boolean,
  newBytes: number,
): MemoryLedger | undefined {
  const [collected = 0, committed, total] = [read('collected'), read('committed'), read('memory')];
  const holes = read('holes') ?? (collected * (read('holeShare') ?? 0)) / 100;
  const survivors = Math.max(0, collected - holes);
  // Among pinned objects the runtime's figure is too low, and can even be negative.
  const objects = Math.max(survivors, read('objects') ?? survivors + newBytes);
  // A page that was never touched is not resident, so the objects may be more than the heap.
  const divide = (heap: number): Pick<MemoryLedger, 'alive' | 'garbage' | 'free'> => {
    const used = Math.round(Math.min(objects, heap));
    const alive = Math.min(Math.round(survivors), used);
    return { alive, garbage: used - alive, free: heap - used };
  };
  if (isMeasured) {
    const [code = 0, stacks = 0, files = 0, native] = [read('code'), read('stacks'), read('files'), read('native')];
    return native === undefined ? undefined : { ...divide(read('residentHeap') ?? 0), code, stacks, files, native };
  }
  if (total === undefined || committed === undefined || !(committed || objects)) return undefined;
  // The committed size is that of the last collection, and the heap may have grown since.
  const heap = Math.round(Math.min(total, Math.max(committed, objects + holes)));
  return { ...divide(heap), code: 0, stacks: 0, files: 0, native: Math.round(total) - heap, isEstimate: true };
}

/** The recorder finds the heap by its shape. Where the runtime knows of more, the rest would pass for native memory. */
function isHeapFound({ collected, foundHeap }: Vitals): boolean {
  if (!foundHeap) return false;
  const collectedAt = follow(collected);
  const short = foundHeap.values.filter((bytes, at) => 1.1 * bytes < (collectedAt(foundHeap.timeMs[at]) ?? 0));
  return short.length < foundHeap.values.length / 4;
}

/** The ledger at each reading of the runtime's counters. Without dotflame's own readings it is an estimate. */
export function bookMemory(vitals: Vitals): MemoryMoment[] {
  const readers = new Map(Object.entries(vitals).map(([name, series]) => [name, follow(series)]));
  const isMeasured = isHeapFound(vitals);
  let previous: { atMs: number; collected?: number } | undefined;
  let newBytes = 0;
  return ((vitals.objects ?? vitals.memory)?.timeMs ?? []).flatMap((atMs) => {
    const read = (name: VitalName): number | undefined => readers.get(name)?.(atMs);
    // The runtime's meter has no present size of the heap, but what was allocated since the last collection tells it.
    const collected = read('collected');
    newBytes =
      previous && previous.collected === collected
        ? newBytes + ((read('allocation') ?? 0) * (atMs - previous.atMs)) / 1000
        : 0;
    previous = { atMs, collected };
    const ledger = bookMoment(read, isMeasured, newBytes);
    return ledger ? { atMs, ledger } : [];
  });
}

export function summarizeMemory(moments: MemoryMoment[]): Memory | undefined {
  const last = moments.at(-1)?.ledger;
  if (!last) return undefined;
  const timeMs = moments.map(({ atMs }) => atMs);
  const parts = memoryParts
    .filter((part) => !last.isEstimate || !unmeasuredParts.includes(part))
    .map((part) => ({
      name: runningLabel(part).replace(/^./, (letter) => letter.toUpperCase()),
      unit: 'B',
      timeMs,
      values: moments.map(({ ledger }) => ledger[part]),
    }));
  return { last, parts: parts.map((series) => thinned(series)) };
}
