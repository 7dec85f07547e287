import type { Dataset } from '../../../model/dataset.ts';
import { memoize } from '../../support/memo.ts';
import { sumOf } from '../../support/sums.ts';
import { vitalsOf } from './vitals.ts';

/** Work that waited for a pool thread. It is in no stack and no request's latency, so only the counters show it. */
export interface PoolQueue {
  mostItems: number;
  /** The waiting of all items together. */
  waitedMs: number;
}

const leastItems = 10;
const leastDelayMs = 100;
/** A burst shows in one or two. */
const leastReadings = 3;

/** A pool that still finishes some work reports no starvation, however long its queue is. */
export const findPoolQueue = memoize((dataset: Dataset): PoolQueue | undefined => {
  const { queue, finished } = vitalsOf(dataset);
  if (!queue || !finished) return undefined;
  const standing = [...queue.values.keys()].filter((point) => {
    const [items, perSecond] = [queue.values[point], finished.values.at(point) ?? Infinity];
    return items >= leastItems && (1000 * items) / perSecond >= leastDelayMs;
  });
  if (standing.length < leastReadings) return undefined;
  const intervalMs = (queue.timeMs[queue.timeMs.length - 1] - queue.timeMs[0]) / (queue.timeMs.length - 1);
  return {
    mostItems: standing.reduce((most, point) => Math.max(most, queue.values[point]), 0),
    waitedMs: intervalMs * sumOf(standing, (point) => queue.values[point]),
  };
});

export const isPoolShort = (dataset: Dataset): boolean =>
  !!findPoolQueue(dataset) ||
  !!dataset.runtime?.threadPool.some(({ reason }) => reason === 'Starvation' || reason === 'CooperativeBlocking');
