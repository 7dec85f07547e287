import type { Dataset } from '../../../model/dataset.ts';
import type { EventTables } from '../../../model/events.ts';
import { memoize } from '../../support/memo.ts';
import { eventsOf } from './rows.ts';

// A trace can have tens of millions of events, so the usual questions are answered without reading them all.

interface Wanted {
  start: number;
  end: number;
  /** Absent for all threads. */
  isThreadKept?: Uint8Array;
  /** By payload. */
  matches?: Uint8Array;
}

const blockCount = 32;
const rowsAtOnce = 4096;

function countRows(dataset: Dataset, { start, end, isThreadKept, matches }: Wanted): Int32Array {
  const { rows, payloads, types } = eventsOf(dataset);
  const [thread, payload, type, counts] = [rows.thread, rows.payload, payloads.type, new Int32Array(types.length)];
  for (let row = start; row < end; row++) {
    if ((!matches || matches[payload[row]]) && (!isThreadKept || isThreadKept[thread[row]]))
      counts[type[payload[row]]]++;
  }
  return counts;
}

function countThreads(dataset: Dataset, { start, end }: Wanted, isThreadKept: Uint8Array): Int32Array {
  const { rows, payloads, types } = eventsOf(dataset);
  const counts = new Int32Array(types.length);
  // In short calls the engine compiles the loop as a whole function, which runs twice as fast.
  for (let from = start; from < end; from += rowsAtOnce)
    addThreadRows(counts, rows, payloads.type, isThreadKept, from, Math.min(end, from + rowsAtOnce));
  return counts;
}

function addThreadRows(
  counts: Int32Array,
  { thread, payload }: EventTables['rows'],
  type: Int32Array,
  isThreadKept: Uint8Array,
  from: number,
  to: number,
): void {
  for (let row = from; row < to; row++) if (isThreadKept[thread[row]] === 1) counts[type[payload[row]]]++;
}

const countsOfBlocks = memoize<Dataset, Int32Array[]>(() => []);

/** The counts of a block that lies wholly in the range are kept for the next range. */
function countRange(dataset: Dataset, { start, end }: Wanted): Int32Array {
  const { rows, types } = eventsOf(dataset);
  const [size, total] = [Math.ceil(rows.timeMs.length / blockCount), new Int32Array(types.length)];
  for (let block = 0; block < blockCount; block++) {
    const part = { start: Math.max(start, block * size), end: Math.min(end, (block + 1) * size) };
    const isWhole = part.end - part.start === size;
    const counts = isWhole ? (countsOfBlocks(dataset)[block] ??= countRows(dataset, part)) : countRows(dataset, part);
    counts.forEach((count, type) => (total[type] += count));
  }
  return total;
}

/** How many events have each payload. */
const usesOfPayloads = memoize((dataset: Dataset) => {
  const { rows, payloads } = eventsOf(dataset);
  const [{ payload }, uses] = [rows, new Int32Array(payloads.type.length)];
  for (let row = 0; row < payload.length; row++) uses[payload[row]]++;
  return uses;
});

function countMatches(dataset: Dataset, matches: Uint8Array): Int32Array {
  const { payloads, types } = eventsOf(dataset);
  const [type, uses, counts] = [payloads.type, usesOfPayloads(dataset), new Int32Array(types.length)];
  for (let payload = matches.indexOf(1); payload >= 0; payload = matches.indexOf(1, payload + 1))
    counts[type[payload]] += uses[payload];
  return counts;
}

/** How many of the wanted events are of each type. */
export function countTypes(dataset: Dataset, wanted: Wanted): Int32Array {
  const { start, end, isThreadKept, matches } = wanted;
  if (isThreadKept) return matches ? countRows(dataset, wanted) : countThreads(dataset, wanted, isThreadKept);
  if (!matches) return countRange(dataset, wanted);
  return end - start === eventsOf(dataset).rows.timeMs.length
    ? countMatches(dataset, matches)
    : countRows(dataset, wanted);
}
