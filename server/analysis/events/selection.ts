import { notice, type Notice } from '../../contract/notices.ts';
import { keyOfQuery, type Query } from '../../contract/query.ts';
import type { Dataset } from '../../model/dataset.ts';
import type { EventTables } from '../../model/events.ts';
import { memoize, recentResults } from '../support/memo.ts';
import { eventsOf, type Access } from './rows.ts';
import { searchEvents } from './search.ts';

/** The events that the range, thread and text filters leave. */
export interface EventSelection {
  start: number;
  end: number;
  isThreadKept: Uint8Array;
  matches?: Uint8Array;
  countOfType: Int32Array;
  notices: Notice[];
}

function firstRowFrom(times: Float64Array, timeMs: number): number {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (times[middle] < timeMs) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** How many events have each payload. */
const usesOfPayloads = memoize((dataset: Dataset) => {
  const { rows, payloads } = eventsOf(dataset);
  const [{ payload }, uses] = [rows, new Int32Array(payloads.type.length)];
  for (let row = 0; row < payload.length; row++) uses[payload[row]]++;
  return uses;
});

/** Without a range or threads, the events themselves need not be read. */
function countMatches(counts: Int32Array, type: Int32Array, uses: Int32Array, matches: Uint8Array): void {
  for (let payload = 0; payload < type.length; payload++) if (matches[payload]) counts[type[payload]] += uses[payload];
}

function countRows(
  { rows, payloads }: EventTables,
  { start, end, isThreadKept, matches, countOfType }: EventSelection,
): void {
  const [thread, payload, type] = [rows.thread, rows.payload, payloads.type];
  for (let row = start; row < end; row++) {
    if (isThreadKept[thread[row]] && (!matches || matches[payload[row]])) countOfType[type[payload[row]]]++;
  }
}

function select(dataset: Dataset, query: Query, access: Access): EventSelection {
  const { rows, payloads, types } = eventsOf(dataset);
  const [start, end] = query.range?.map((timeMs) => firstRowFrom(rows.timeMs, timeMs)) ?? [0, rows.timeMs.length];
  const unmatched = new Set(query.thread);
  const isThreadKept = Uint8Array.from(dataset.threads, ({ id }) =>
    Number(unmatched.delete(id) || !query.thread.length),
  );
  const { matches, notices } = searchEvents(dataset, query, access);

  const countOfType = new Int32Array(types.length);
  const missing = [...unmatched].map((id) => notice('no-thread', `This snapshot has no thread ${id}.`, { thread: id }));
  const selection = { start, end, isThreadKept, matches, countOfType, notices: [...notices, ...missing] };
  if (matches && !query.range && !query.thread.length)
    countMatches(countOfType, payloads.type, usesOfPayloads(dataset), matches);
  else countRows(eventsOf(dataset), selection);
  return selection;
}

const recentSelections = recentResults<Dataset, EventSelection>(3);

export function selectEvents(dataset: Dataset, query: Query, access: Access): EventSelection {
  const key = `${access.payloads} ${keyOfQuery(query, ['range', 'thread', 'eventFilter', 'regex'])}`;
  return recentSelections(dataset, key, () => select(dataset, query, access));
}
