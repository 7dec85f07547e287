import type { Dataset } from '../../../model/dataset.ts';
import { memoize } from '../../support/memo.ts';
import { findPoolQueue } from '../overview/pool-queue.ts';
import { vitalsOf } from '../overview/vitals.ts';
import { routesOf } from './routes.ts';

/** Before a request begins, the pool takes up the socket's event, Kestrel's read, and the parsing, one after the other. */
const passes = 3;

/** Reads a rising curve through these points. Beyond them it goes on at the given slope. */
function interpolate(xs: number[], ys: number[], slope: number, x: number): number {
  let [after, end] = [0, xs.length];
  while (after < end) {
    const middle = (after + end) >> 1;
    if (xs[middle] < x) after = middle + 1;
    else end = middle;
  }
  const from = Math.max(0, after - 1);
  const isInside = after > 0 && after < xs.length;
  return ys[from] + (x - xs[from]) * (isInside ? (ys[after] - ys[from]) / (xs[after] - xs[from]) : slope);
}

/** The queue is first in, first out: the item that is the pool's nth to finish was its nth to arrive. */
const arrivalFinder = memoize((dataset: Dataset): ((leftMs: number) => number) | undefined => {
  const { queue, finished } = vitalsOf(dataset);
  if (!queue || !finished || !findPoolQueue(dataset)) return undefined;
  const { timeMs, values: waiting } = queue;
  const [done, arrived] = [[0], [waiting[0]]];
  for (let point = 1; point < timeMs.length; point++) {
    done.push(done[point - 1] + ((finished.values.at(point) ?? 0) * (timeMs[point] - timeMs[point - 1])) / 1000);
    arrived.push(Math.max(arrived[point - 1], done[point] + waiting[point]));
  }
  const perMs = done[done.length - 1] / (timeMs[timeMs.length - 1] - timeMs[0]);
  if (!(perMs > 0)) return undefined;
  return (leftMs) =>
    Math.min(leftMs, interpolate(arrived, timeMs, 1 / perMs, interpolate(timeMs, done, perMs, leftMs)));
});

/**
 * How long these requests waited for a pool thread before they began, in all. No event tells, so it is from the counters.
 * It is left out where most of it would lie before their first reading, when the queue may not have stood yet.
 */
export function estimateThreadWait(dataset: Dataset, requests: Int32Array): number | undefined {
  const arrivalOf = arrivalFinder(dataset);
  const { startMs, standsFor, pathEnd } = routesOf(dataset).spans;
  // A job has no path, and does not come through a socket.
  if (!arrivalOf || pathEnd[requests[0]] === (pathEnd[requests[0] - 1] ?? 0)) return undefined;
  const firstReadingMs = vitalsOf(dataset).queue?.timeMs[0] ?? 0;
  let [waitedMs, unseenMs] = [0, 0];
  for (const span of requests) {
    let arrivedMs = startMs[span];
    for (let pass = 0; pass < passes; pass++) arrivedMs = arrivalOf(arrivedMs);
    waitedMs += standsFor[span] * (startMs[span] - arrivedMs);
    unseenMs += standsFor[span] * Math.max(0, Math.min(startMs[span], firstReadingMs) - arrivedMs);
  }
  return unseenMs > waitedMs / 2 ? undefined : waitedMs;
}
