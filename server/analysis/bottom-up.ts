import type { Branch, Scope } from './branch.ts';
import { memoize } from './memo.ts';
import { completeWeights, type View } from './view.ts';

/** Scratch space for grouping by function; all zero between uses. */
const groupSlotsOf = memoize((view: View) => new Int32Array(view.methods.count));

/**
 * A frame of the inverted tree. That tree has as many nodes as all stacks have frames, so it is never built.
 * A branch is the nodes where its stacks end (`leaves`), each with the ancestor that it has been followed up to.
 */
class BottomUpBranch implements Branch {
  inclusive = 0;
  exclusive = 0;
  count = 0;
  private rootChildren?: Branch[];

  constructor(
    private readonly view: View,
    readonly fn: number,
    private readonly leaves: Int32Array,
    /** The next frame of each stack, which is 0 where it has ended. */
    private readonly next: Int32Array,
  ) {
    for (let index = 0; index < leaves.length; index++) {
      const weight = view.exclusive[leaves[index]];
      this.inclusive += weight;
      if (next[index] === 0) this.exclusive += weight;
      if (fn !== 0 || view.counts !== 'calls') this.count += view.ownCount?.[leaves[index]] ?? 0;
    }
  }

  children(): Branch[] {
    return this.fn === 0 ? (this.rootChildren ??= this.groupByNextFrame()) : this.groupByNextFrame();
  }

  holds(marked: Uint8Array): boolean {
    return marked[this.fn] === 1;
  }

  scope(only: BottomUpBranch[] = [this]): Scope {
    const { view } = this;
    if (only[0].fn === 0) return { weights: view, tops: [0] };
    const exclusive = new Float64Array(view.exclusive.length);
    const ownCount = new Float64Array(view.exclusive.length);
    for (const { leaves } of only) {
      for (const leaf of leaves) {
        exclusive[leaf] = view.exclusive[leaf];
        ownCount[leaf] = view.ownCount?.[leaf] ?? 0;
      }
    }
    return { weights: completeWeights(view.tree, exclusive, ownCount, view.counts), tops: [0] };
  }

  /** A counting sort. */
  private groupByNextFrame(): Branch[] {
    const { view, leaves, next } = this;
    const { fn, parent } = view.tree;
    const slots = groupSlotsOf(view);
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
        view,
        each,
        groupedLeaves.subarray(start, end),
        groupedNext.subarray(start, end),
      );
      [slots[each], start] = [0, end];
      return child;
    });
  }
}

export const bottomUpRoot = memoize((view: View): Branch => {
  const found = new Int32Array(view.exclusive.length);
  let size = 0;
  for (let node = 0; node < found.length; node++) if (view.exclusive[node] > 0) found[size++] = node;
  const leaves = found.slice(0, size);
  return new BottomUpBranch(view, 0, leaves, leaves);
});
