import type { FilteredProfile } from '../filters/filtered-profile.ts';
import { checkpoint } from '../../support/cancellation.ts';

/** Each array has one value per node of a tree. */
export interface Weights {
  exclusive: Float64Array;
  inclusive: Float64Array;
  /** The node's own samples, events or calls. Absent if the metric has no counts. */
  ownCount?: Float64Array;
  /** Samples and events add up over a subtree. Calls do not, so for them this is `ownCount`. */
  count?: Float64Array;
}

/** The part of a profile that a table sums: the subtrees under `tops` (node indexes, ascending), with these weights. */
export interface Scope {
  weights: Weights;
  tops: number[];
}

/** The `fn` of a branch that stands for several narrow siblings. */
export const gathered = -1;

/** A frame of a call tree. Children are made on demand, so only what is looked at ever becomes an object. */
export interface Branch {
  readonly fn: number;
  readonly inclusive: number;
  readonly exclusive: number;
  readonly count: number;
  /**
   * The children whose weight is above 0, in no particular order. Those below `narrowest` may be merged into one
   * branch, whose `fn` is `gathered`.
   */
  children(narrowest?: number): Branch[];
  /** Whether this branch contains a function for which `marked[fn]` is 1. */
  holds(marked: Uint8Array): boolean;
  /**
   * The samples that pass through this branch. With `only`, just those that also pass through one of these children.
   */
  scope(only?: Branch[]): Scope;
}

/**
 * A top-down frame. It reads the profile's columns without copying, since a frame can have tens of thousands of
 * children.
 */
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

  children(narrowest = 0): Branch[] {
    checkpoint();
    const { tree, inclusive, count } = this.profile;
    const children: Branch[] = [];
    let narrowInclusive = 0;
    let narrowCount = 0;
    for (let child = this.node + 1; child < tree.end[this.node]; child = tree.end[child]) {
      if (inclusive[child] <= 0) continue;
      if (inclusive[child] >= narrowest) {
        children.push(new TopDownBranch(this.profile, child));
      } else {
        narrowInclusive += inclusive[child];
        narrowCount += count ? count[child] : 0;
      }
    }
    if (narrowInclusive > 0) children.push(new NarrowChildren(this, narrowest, narrowInclusive, narrowCount));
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

/** The children of `parent` below `narrowest`, as one. A large graph leaves out far more frames than it draws. */
class NarrowChildren implements Branch {
  readonly fn = gathered;
  readonly exclusive = 0;

  constructor(
    private readonly parent: Branch,
    private readonly narrowest: number,
    readonly inclusive: number,
    readonly count: number,
  ) {}

  children(): Branch[] {
    return this.members().flatMap((member) => member.children());
  }

  holds(marked: Uint8Array): boolean {
    return this.members().some((member) => member.holds(marked));
  }

  scope(only = this.members()): Scope {
    return this.parent.scope(only);
  }

  private members(): Branch[] {
    return this.parent.children().filter(({ inclusive }) => inclusive < this.narrowest);
  }
}

export const widestFirst = (a: Pick<Branch, 'fn' | 'inclusive'>, b: Pick<Branch, 'fn' | 'inclusive'>): number =>
  b.inclusive - a.inclusive || a.fn - b.fn;
