import { completeWeights, type FilteredProfile } from '../filters/filtered-profile.ts';
import { checkpoint } from '../../support/cancellation.ts';
import { memoize } from '../../support/memo.ts';
import type { Branch, Scope } from './branch.ts';
import { markStacks } from './mark-stacks.ts';

/** Scratch space for grouping by function; all zero between uses. */
const groupSlotsOf = memoize((profile: FilteredProfile) => new Int32Array(profile.methods.count));

/**
 * A frame of the bottom-up tree. That tree can have a node for every frame of every stack, so it is never built.
 * Instead a branch lists its stacks: `leaves` has the node where each ends, and `next` how far up it has been walked.
 */
class BottomUpBranch implements Branch {
  inclusive = 0;
  exclusive = 0;
  count = 0;
  private rootChildren?: Branch[];

  constructor(
    private readonly profile: FilteredProfile,
    readonly fn: number,
    private readonly leaves: Int32Array,
    /** For each stack, the node of the next caller, or 0 once the root is reached. */
    private readonly next: Int32Array,
  ) {
    for (let index = 0; index < leaves.length; index++) {
      const weight = profile.exclusive[leaves[index]];
      this.inclusive += weight;
      if (next[index] === 0) this.exclusive += weight;
      if (fn !== 0 || profile.metric.counts !== 'calls') this.count += profile.ownCount?.[leaves[index]] ?? 0;
    }
  }

  children(): Branch[] {
    checkpoint();
    return this.fn === 0 ? (this.rootChildren ??= this.groupByNextFrame()) : this.groupByNextFrame();
  }

  holds(marked: Uint8Array): boolean {
    if (marked[this.fn]) return true;
    const isUnder = markStacks(this.profile.tree, marked);
    return this.next.some((node) => isUnder[node]);
  }

  scope(only: BottomUpBranch[] = [this]): Scope {
    const { profile } = this;
    if (only[0].fn === 0) return { weights: profile, tops: [0] };
    const exclusive = new Float64Array(profile.exclusive.length);
    const ownCount = new Float64Array(profile.exclusive.length);
    for (const { leaves } of only) {
      for (const leaf of leaves) {
        exclusive[leaf] = profile.exclusive[leaf];
        ownCount[leaf] = profile.ownCount?.[leaf] ?? 0;
      }
    }
    return { weights: completeWeights(profile.tree, exclusive, ownCount, profile.metric.counts), tops: [0] };
  }

  /** Makes one child per calling function, by a counting sort of the stacks. */
  private groupByNextFrame(): Branch[] {
    const { profile, leaves, next } = this;
    const { fn, parent } = profile.tree;
    const slots = groupSlotsOf(profile);
    const functions: number[] = [];
    for (let index = 0; index < next.length; index++) {
      if (next[index] !== 0 && slots[fn[next[index]]]++ === 0) functions.push(fn[next[index]]);
    }
    let size = 0;
    for (const each of functions) [slots[each], size] = [size, size + slots[each]];

    const groupedLeaves = new Int32Array(size);
    const groupedNext = new Int32Array(size);
    for (let index = 0; index < next.length; index++) {
      if (next[index] === 0) continue;
      const place = slots[fn[next[index]]]++;
      groupedLeaves[place] = leaves[index];
      groupedNext[place] = parent[next[index]];
    }
    let start = 0;
    return functions.map((each) => {
      const end = slots[each];
      const child = new BottomUpBranch(
        profile,
        each,
        groupedLeaves.subarray(start, end),
        groupedNext.subarray(start, end),
      );
      [slots[each], start] = [0, end];
      return child;
    });
  }
}

export const bottomUpRoot = memoize((profile: FilteredProfile): Branch => {
  const found = new Int32Array(profile.exclusive.length);
  let size = 0;
  for (let node = 0; node < found.length; node++) if (profile.exclusive[node] > 0) found[size++] = node;
  const leaves = found.slice(0, size);
  return new BottomUpBranch(profile, 0, leaves, leaves);
});
