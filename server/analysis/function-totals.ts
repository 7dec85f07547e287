import type { Tree } from '../profile/profile.ts';
import type { Scope } from './branch.ts';
import type { View } from './view.ts';

/** A value for each function. */
export interface FunctionTotals {
  inclusive: Float64Array;
  exclusive: Float64Array;
  ownCount: Float64Array;
  /** Over outermost occurrences, so it means nothing for calls. */
  inclusiveCount: Float64Array;
}

/** Recursion counts once: a node adds to the inclusive value only when no node of its function encloses it.
 * With `groupOf`, the totals are those of groups of functions. */
export function totalsOver(
  { fn, end }: Tree,
  scope: Scope,
  functionCount: number,
  groupOf?: Int32Array,
): FunctionTotals {
  const { inclusive, exclusive, ownCount, count } = scope.weights;
  // One function's four sums and its enclosing range share a cache line, which matters at millions of nodes.
  const stride = 5;
  const sums = new Float64Array(functionCount * stride);
  for (const top of scope.tops) {
    for (let node = top, last = end[top]; node < last; node++) {
      const at = (groupOf ? groupOf[fn[node]] : fn[node]) * stride;
      sums[at + 1] += exclusive[node];
      sums[at + 2] += ownCount[node];
      if (node < sums[at + 4]) continue;
      sums[at] += inclusive[node];
      sums[at + 3] += count[node];
      sums[at + 4] = end[node];
    }
  }
  const column = (offset: number): Float64Array => {
    const values = new Float64Array(functionCount);
    for (let index = 0; index < functionCount; index++) values[index] = sums[index * stride + offset];
    return values;
  };
  return { inclusive: column(0), exclusive: column(1), ownCount: column(2), inclusiveCount: column(3) };
}

export const wholeScope = (view: View): Scope => ({ weights: view, tops: [0] });
