import { drillDown, shownBranch } from '../analysis/drill-down.ts';
import { Selection } from '../analysis/selection.ts';
import { shapeOf } from '../analysis/shape.ts';
import { threadNamesOf } from '../analysis/thread-names.ts';
import { rowsByThread } from '../analysis/thread-trees.ts';
import { viewOf, type View } from '../analysis/view.ts';
import type { Query } from '../contract/query.ts';
import { FunctionKind, type Profile } from '../profile/profile.ts';

/** Stacks, each given by its innermost node in the view's tree, and their weights. */
export interface WeightedStacks {
  node: Int32Array;
  weight: Float64Array;
}

/** In time order, where there are times. */
export interface ThreadStacks extends WeightedStacks {
  id: string;
  name: string;
  startMs?: Float64Array;
}

/** The samples that a view's hotspot tables count, for the formats that list stacks. */
export class ShownStacks {
  readonly view: View;
  /** Whether each sample has a recorded start and lasts as long as it weighs. */
  readonly hasTimes: boolean;
  /** The functions in these stacks. A frame is a place in this list. */
  readonly functions: number[] = [];
  private readonly selection: Selection;
  private readonly frameOfFunction: Int32Array;
  /** By node: its own weight under the drill-down, and whether stacks begin with it. */
  private readonly ownWeight: Float64Array;
  private readonly isTop: Uint8Array;

  constructor(
    private readonly profile: Profile,
    private readonly query: Query,
  ) {
    const view = (this.view = viewOf(profile, query));
    const { fn, end } = view.tree;
    this.selection = new Selection(profile, query);
    this.hasTimes = this.selection.lasts && this.selection.samples.startMs !== undefined;
    this.frameOfFunction = new Int32Array(view.methods.count).fill(-1);
    this.ownWeight = new Float64Array(fn.length);
    this.isTop = new Uint8Array(fn.length);

    const { weights, tops } = shownBranch(drillDown(view, query)).scope();
    for (const top of tops) {
      this.isTop[top] = 1;
      for (let node = top; node < end[top]; node++) {
        this.ownWeight[node] = weights.exclusive[node];
        const isUsed = (node ? weights.inclusive : weights.exclusive)[node] > 0;
        if (isUsed && this.frameOfFunction[fn[node]] < 0)
          this.frameOfFunction[fn[node]] = this.functions.push(fn[node]) - 1;
      }
    }
  }

  /** Outermost first. A sample without frames gets the root as its one frame, so that its weight is not lost. */
  framesOf(leaf: number): number[] {
    const { parent, fn } = this.view.tree;
    const frames: number[] = [];
    for (let node = leaf; ; node = parent[node]) {
      frames.push(this.frameOfFunction[fn[node]]);
      if (this.isTop[node] || parent[node] === 0) return frames.reverse();
    }
  }

  /** As dotnet-trace spells a frame, which is also how dotflame reads one. */
  recordedNameOf(fn: number): string {
    const { module, name, signature, kind } = this.view.methods.functions;
    if (fn === 0) return '[no managed frame]';
    if (kind[fn] === FunctionKind.unnamed) return '?!?';
    return `${module[fn] && `${module[fn]}!`}${name[fn]}${signature[fn]}`;
  }

  /** Each stack once, in depth-first order, whatever its thread. */
  *merged(): Generator<[node: number, weight: number]> {
    for (const [node, weight] of this.ownWeight.entries()) if (weight > 0) yield [node, weight];
  }

  /** Each thread's samples in time order. Without times, as `totalsByThread`. */
  byThread(): Generator<ThreadStacks> {
    return this.hasTimes ? this.samplesByThread() : this.totalsByThread();
  }

  /** Each stack once for each thread, in depth-first order. */
  *totalsByThread(): Generator<ThreadStacks> {
    const sums = new Float64Array(this.ownWeight.length);
    for (const { id, name, node, weight } of this.samplesByThread()) {
      const distinct = node.filter((leaf, index) => {
        const isFirst = sums[leaf] === 0;
        sums[leaf] += weight[index];
        return isFirst;
      });
      const totals = Float64Array.from(distinct.sort(), (leaf) => sums[leaf]);
      for (const leaf of distinct) sums[leaf] = 0;
      yield { id, name, node: distinct, weight: totals };
    }
  }

  private *samplesByThread(): Generator<ThreadStacks> {
    const { profile, selection } = this;
    const { node, thread, weight, startMs } = selection.samples;
    const { nodeMap } = shapeOf(profile, this.query, selection.metric);
    const shownNode = (row: number): number => (nodeMap ? nodeMap[node[row]] : node[row]);
    const shownWeight = (row: number): number => weight[row] * selection.shareOf(row);
    for (const [index, allRows] of rowsByThread(thread, profile.threads.length).entries()) {
      const rows = allRows.filter(
        (row) => shownNode(row) >= 0 && this.ownWeight[shownNode(row)] > 0 && shownWeight(row) > 0,
      );
      if (!rows.length) continue;
      yield {
        id: profile.threads[index].id,
        name: threadNamesOf(profile)[index],
        node: rows.map(shownNode),
        weight: Float64Array.from(rows, shownWeight),
        startMs: startMs && Float64Array.from(rows, (row) => this.firstShownMs(startMs[row])),
      };
    }
  }

  /** A sample may begin before the range or the measured iteration that it reaches into. */
  private firstShownMs(startMs: number): number {
    const inRange = Math.max(startMs, this.query.range?.[0] ?? startMs);
    const iteration = this.query.measured ? this.profile.measuredMs?.find(([, end]) => end > inRange) : undefined;
    return Math.max(inRange, iteration?.[0] ?? inRange);
  }
}
