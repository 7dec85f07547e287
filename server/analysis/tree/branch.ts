import type { FilteredProfile } from '../filters/filtered-profile.ts';
import { checkpoint } from '../support/cancellation.ts';

/** A value for each node of a tree. */
export interface Weights {
  exclusive: Float64Array;
  inclusive: Float64Array;
  /** Absent where nothing is counted. */
  ownCount?: Float64Array;
  /** Samples and events add up over a subtree. Calls do not, so for them this is `ownCount`. */
  count?: Float64Array;
}

/** Whole subtrees of a profile's tree, given by their top nodes in ascending order, under these weights. */
export interface Scope {
  weights: Weights;
  tops: number[];
}

/** The function of a branch that stands for several narrow ones. */
export const gathered = -1;

/** A frame of a call tree. Children are made on demand, so only what is looked at ever becomes an object. */
export interface Branch {
  readonly fn: number;
  readonly inclusive: number;
  readonly exclusive: number;
  readonly count: number;
  /** Those that weigh anything, in no particular order. Any narrower than `narrowest` may come as one, `gathered`. */
  children(narrowest?: number): Branch[];
  /** Whether a function marked with 1 is in this branch. */
  holds(marked: Uint8Array): boolean;
  /** The samples that pass through this branch; with `only`, those that go on into these of its children. */
  scope(only?: Branch[]): Scope;
}

/** It reads the profile's columns and copies nothing, since a wide frame has tens of thousands of children. */
export class TopDownBranch implements Branch {
  constructor(
    private readonly profile: FilteredProfile,
    readonly node = 0,
  ) {}

  get fn(): number {
    return this.profile.tree.fn[this.node];
  }

  get inclusive(): number {
    return this.profile.inclusive[this.node];
  }

  get exclusive(): number {
    return this.profile.exclusive[this.node];
  }

  get count(): number {
    return this.profile.count?.[this.node] ?? 0;
  }

  children(): TopDownBranch[] {
    checkpoint();
    const { tree, inclusive } = this.profile;
    const children: TopDownBranch[] = [];
    for (let child = this.node + 1; child < tree.end[this.node]; child = tree.end[child]) {
      if (inclusive[child] > 0) children.push(new TopDownBranch(this.profile, child));
    }
    return children;
  }

  holds(marked: Uint8Array): boolean {
    const { tree, inclusive } = this.profile;
    for (let node = this.node, end = tree.end[node]; node < end; node++) {
      if (marked[tree.fn[node]] && inclusive[node] > 0) return true;
    }
    return false;
  }

  scope(only: TopDownBranch[] = [this]): Scope {
    return { weights: this.profile, tops: only.map(({ node }) => node).sort((a, b) => a - b) };
  }
}

export const widestFirst = (a: Pick<Branch, 'fn' | 'inclusive'>, b: Pick<Branch, 'fn' | 'inclusive'>): number =>
  b.inclusive - a.inclusive || a.fn - b.fn;
