import type { ThreadState } from '../../server/contract/filters.ts';
import type { Lane, Lanes } from '../../server/contract/schemas/lanes.ts';
import { barsPath } from '../timeline/strip-geometry.ts';

/** From the bottom of a lane up. */
export const stackingOrder: ThreadState[] = ['running', 'preempted', 'unknown', 'blocked', 'idle'];

/** However little there is in a column, it shows. */
const leastShare = 0.08;

export const labelOfState = (state: ThreadState, { metricInfo }: Lanes): string =>
  metricInfo.hasStates ? state[0].toUpperCase() + state.slice(1) : metricInfo.label;

export const layersOf = ({ layers }: Lane): Lane['layers'] =>
  stackingOrder.flatMap((state) => layers.filter((layer) => layer.state === state));

/** The amount that fills a lane's height. A thread has no more time than a column is long. */
export function peakOf({ metricInfo, unit, startMs, endMs, columns }: Lanes, lanes: Lane[]): number {
  let peak = unit === 'milliseconds' ? (endMs - startMs) / columns : 0;
  if (peak && metricInfo.hasStates) return peak;
  for (const { layers } of lanes)
    for (let column = 0; column < columns; column++)
      peak = Math.max(
        peak,
        layers.reduce((sum, { amounts }) => sum + amounts[column], 0),
      );
  return peak;
}

/** The states stacked, back to front. */
export function lanePaths(lane: Lane, peak: number): { state: ThreadState; path: string }[] {
  let tops: number[] = [];
  return layersOf(lane)
    .map(({ state, amounts }) => {
      tops = amounts.map((amount, column) => (tops[column] ?? 0) + (amount && Math.max(amount, leastShare * peak)));
      return { state, path: barsPath(tops, peak) };
    })
    .reverse();
}

/** A full bar for each column of which more than this share is GC pause, if there is any. */
export function pausesOver({ paused, startMs, endMs, columns }: Lanes, share: number): string | undefined {
  const bars = paused.map((pauseMs) => Number(pauseMs > (share * (endMs - startMs)) / columns));
  return bars.includes(1) ? barsPath(bars, 1) : undefined;
}
