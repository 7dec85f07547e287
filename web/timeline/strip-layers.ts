import type { Query } from '../../server/contract/query.ts';
import { barsPath } from './strip-geometry.ts';

export type StripState = 'running' | 'preempted' | 'unknown' | 'blocked';

export interface Layer {
  state: StripState;
  path: string;
  /** The amount that fills the height. */
  peak: number;
  /** Drawn to another scale than the chosen state. */
  isBackdrop: boolean;
}

/** The chosen state must get at least this share of the height. */
const leastShare = 1 / 3;

/**
 * The states stacked, back to front, with the chosen one at the bottom so that its shape can be read. Where the others
 * would dwarf it, it gets the whole height and they become a backdrop at their own scale: cut off, they would be a slab.
 */
export function stripLayers(amounts: Record<StripState, number[]>, chosen: Query['state']): Layer[] {
  const states = (Object.keys(amounts) as StripState[])
    .filter((state) => amounts[state].some(Boolean))
    .sort((a, b) => Number(b === chosen) - Number(a === chosen));
  const tops: number[][] = [];
  for (const state of states) tops.push(amounts[state].map((value, index) => value + (tops.at(-1)?.[index] ?? 0)));

  const peak = Math.max(...(tops.at(-1) ?? []));
  const chosenPeak = states[0] === chosen ? Math.max(...tops[0]) : peak;
  const isDwarfed = chosenPeak < leastShare * peak;
  return states
    .map((state, index) => ({
      state,
      path: barsPath(tops[index], isDwarfed && !index ? chosenPeak : peak),
      peak: isDwarfed && !index ? chosenPeak : peak,
      isBackdrop: isDwarfed && index > 0,
    }))
    .reverse();
}
