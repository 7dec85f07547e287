import type { Tree } from '../../../model/dataset.ts';
import type { FilteredProfile } from '../../select/filters/filtered-profile.ts';
import { memoize } from '../../support/memo.ts';
import { newSums } from '../../support/sums.ts';
import type { Scope, Weights } from '../../select/tree/branch.ts';

/** A value for each function. */
export interface FunctionTotals {
  inclusive: Float64Array;
  exclusive: Float64Array;
  ownCount: Float64Array;
  /** Over outermost occurrences, so it means nothing for calls. */
  inclusiveCount: Float64Array;
}

/** A function's sums lie side by side, so that a node costs one cache miss and not four. */
const strideFor = ({ ownCount }: Weights): number => (ownCount ? 4 : 2);

/** Small enough that the engine compiles the loop as a whole function, which runs twice as fast as one entered midway. */
const nodesAtOnce = 4096;

function addNodes(
  sums: Float64Array,
  enclosedUntil: Int32Array,
  tree: Tree,
  weights: Weights,
  from: number,
  to: number,
  groupOf?: Int32Array,
): void {
  const { fn, end } = tree;
  const { inclusive, exclusive, ownCount, count } = weights;
  const stride = strideFor(weights);
  for (let node = from; node < to; node++) {
    const group = groupOf ? groupOf[fn[node]] : fn[node];
    const at = group * stride;
    // Arithmetic instead of a branch, which the processor cannot predict: this halves the time.
    const until = enclosedUntil[group];
    const isOutermost = (until - 1 - node) >>> 31;
    enclosedUntil[group] = until + ((end[node] - until) & -isOutermost);
    sums[at] += inclusive[node] * isOutermost;
    sums[at + 1] += exclusive[node];
    if (!ownCount || !count) continue;
    sums[at + 2] += ownCount[node];
    sums[at + 3] += count[node] * isOutermost;
  }
}

function columnOf(sums: Float64Array, stride: number, offset: number): Float64Array {
  const values = new Float64Array(sums.length / stride);
  if (offset >= stride) return values;
  for (let index = 0; index < values.length; index++) values[index] = sums[index * stride + offset];
  return values;
}

const columnsOf = (sums: Float64Array, stride: number): FunctionTotals => ({
  inclusive: columnOf(sums, stride, 0),
  exclusive: columnOf(sums, stride, 1),
  ownCount: columnOf(sums, stride, 2),
  inclusiveCount: columnOf(sums, stride, 3),
});

/**
 * Recursion counts once: a node adds to the inclusive value only when no node of its function encloses it.
 * With `groupOf`, the totals are those of groups of functions.
 */
export function totalsOver(
  tree: Tree,
  { weights, tops }: Scope,
  functionCount: number,
  groupOf?: Int32Array,
): FunctionTotals {
  const stride = strideFor(weights);
  const sums = newSums(functionCount * stride);
  const enclosedUntil = new Int32Array(functionCount);
  for (const top of tops) {
    for (let from = top; from < tree.end[top]; from += nodesAtOnce) {
      addNodes(sums, enclosedUntil, tree, weights, from, Math.min(from + nodesAtOnce, tree.end[top]), groupOf);
    }
  }
  return columnsOf(sums, stride);
}

export const wholeScope = (weights: Weights): Scope => ({ weights, tops: [0] });

export const isWholeScope = (profile: Weights, { weights, tops }: Scope): boolean =>
  weights === profile && tops[0] === 0;

export const wholeTotalsOf = memoize((profile: FilteredProfile) =>
  totalsOver(profile.tree, wholeScope(profile), profile.methods.count),
);

/**
 * What `totalsOver` gives for a whole profile, but quicker where nearly every group is one function: such a group takes
 * that function's totals, and only the others are summed again.
 */
export function regroupWholeTotals(profile: FilteredProfile, groupCount: number, groupOf: Int32Array): FunctionTotals {
  const isShared = markShared(groupOf, countMembers(groupOf, groupCount));
  const stride = strideFor(profile);
  const sums = new Float64Array(groupCount * stride);
  if (isShared.includes(1)) addMarked(sums, new Int32Array(groupCount), profile, isShared, groupOf);

  const [totals, own] = [columnsOf(sums, stride), wholeTotalsOf(profile)];
  for (const column of (Object.keys(totals) as (keyof FunctionTotals)[]).slice(0, stride))
    copyUnshared(own[column], totals[column], groupOf, isShared);
  return totals;
}

// Each loop is a function of its own, since compiling them as one took longer than running them.

function countMembers(groupOf: Int32Array, groupCount: number): Int32Array {
  const counts = new Int32Array(groupCount);
  for (let fn = 0; fn < groupOf.length; fn++) counts[groupOf[fn]]++;
  return counts;
}

function markShared(groupOf: Int32Array, memberCounts: Int32Array): Uint8Array {
  const isShared = new Uint8Array(groupOf.length);
  for (let fn = 0; fn < groupOf.length; fn++) isShared[fn] = memberCounts[groupOf[fn]] > 1 ? 1 : 0;
  return isShared;
}

function addMarked(
  sums: Float64Array,
  enclosedUntil: Int32Array,
  profile: FilteredProfile,
  isMarked: Uint8Array,
  groupOf: Int32Array,
): void {
  const { tree } = profile;
  for (let node = nextMarked(tree, isMarked, 0); node < tree.fn.length; node = nextMarked(tree, isMarked, node + 1))
    addNodes(sums, enclosedUntil, tree, profile, node, node + 1, groupOf);
}

function nextMarked({ fn }: Tree, isMarked: Uint8Array, from: number): number {
  let node = from;
  while (node < fn.length && !isMarked[fn[node]]) node++;
  return node;
}

function copyUnshared(own: Float64Array, grouped: Float64Array, groupOf: Int32Array, isShared: Uint8Array): void {
  for (let fn = 0; fn < own.length; fn++) if (!isShared[fn]) grouped[groupOf[fn]] = own[fn];
}
