import { notice, type Notice } from '../../../contract/notices.ts';
import { keyOfQuery, type Query } from '../../../contract/query.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { recentResults } from '../../support/memo.ts';
import { countTypes } from './counts.ts';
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

function select(dataset: Dataset, query: Query, access: Access): EventSelection {
  const { rows } = eventsOf(dataset);
  const [start, end] = query.range?.map((timeMs) => firstRowFrom(rows.timeMs, timeMs)) ?? [0, rows.timeMs.length];
  const unmatched = new Set(query.thread);
  const isThreadKept = Uint8Array.from(dataset.threads, ({ id }) =>
    Number(unmatched.delete(id) || !query.thread.length),
  );
  const { matches, notices } = searchEvents(dataset, query, access);

  const countOfType = countTypes(dataset, {
    start,
    end,
    matches,
    isThreadKept: query.thread.length ? isThreadKept : undefined,
  });
  const missing = [...unmatched].map((id) => notice('no-thread', `This snapshot has no thread ${id}.`, { thread: id }));
  return { start, end, isThreadKept, matches, countOfType, notices: [...notices, ...missing] };
}

const recentSelections = recentResults<Dataset, EventSelection>(3);

export function selectEvents(dataset: Dataset, query: Query, access: Access): EventSelection {
  const key = `${access.payloads} ${keyOfQuery(query, ['range', 'thread', 'eventFilter', 'regex'])}`;
  return recentSelections(dataset, key, () => select(dataset, query, access));
}
