import type { Tree } from '../../../model/dataset.ts';
import { memoize } from '../../support/memo.ts';

export const depthLimit = 200;

/** A node that is on the stack of neighbouring columns. Each comes after its parent. */
export interface NodeRun {
  node: number;
  parent: number;
  from: number;
  to: number;
  inclusive: number;
}

/** Each node itself, or its ancestor at the deepest level that is drawn. */
const nodesWithinLimit = memoize(({ parent }: Tree): Int32Array => {
  const depths = new Uint8Array(parent.length);
  const nodes = new Int32Array(parent.length);
  for (let node = 1; node < parent.length; node++) {
    const isTooDeep = depths[parent[node]] === depthLimit;
    depths[node] = isTooDeep ? depthLimit : depths[parent[node]] + 1;
    nodes[node] = isTooDeep ? nodes[parent[node]] : node;
  }
  return nodes;
});

/** The frames of a flame chart, made from one stack for each column. */
export class TimedFrames {
  readonly runs: NodeRun[] = [];
  readonly isTooDeep: boolean;
  /** By column, its runs from the outermost in. */
  private readonly stacks: number[][] = [];

  constructor(
    private readonly tree: Tree,
    nodes: Int32Array,
  ) {
    const { runs } = this;
    const within = nodesWithinLimit(tree);
    this.isTooDeep = nodes.some((node) => within[node] !== node);
    nodes.forEach((node, column) => {
      const before = this.stacks[column - 1] ?? [];
      const stack = before.slice(0, this.sharedDepth(before, node));
      const sharedNode = runs[stack[stack.length - 1]]?.node ?? 0;
      const entered: number[] = [];
      for (let at = within[node]; at !== sharedNode; at = tree.parent[at]) entered.push(at);
      for (const run of stack) runs[run].to = column + 1;
      for (const each of entered.reverse())
        stack.push(
          runs.push({ node: each, parent: stack.at(-1) ?? -1, from: column, to: column + 1, inclusive: 0 }) - 1,
        );
      this.stacks.push(stack);
    });
  }

  /** Counts an amount for the innermost frame of a column that the node's stack has too. */
  add = (node: number, column: number, amount: number): void => {
    const stack = this.stacks[column];
    const depth = this.sharedDepth(stack, node);
    if (depth) this.runs[stack[depth - 1]].inclusive += amount;
  };

  /** Ends the counting, and gives the widest runs. A parent is at least as wide as its child, so it is kept too. */
  finish(limit: number): NodeRun[] {
    const { runs } = this;
    for (let index = runs.length - 1; index >= 0; index--)
      if (runs[index].parent >= 0) runs[runs[index].parent].inclusive += runs[index].inclusive;
    if (runs.length <= limit) return runs;

    // Among equals the outer ones stay, so that the chart thins out evenly instead of ending early.
    const depths = new Uint8Array(runs.length);
    const ranks = Int32Array.from(runs, ({ parent, from, to }, index) => {
      depths[index] = parent < 0 ? 0 : depths[parent] + 1;
      return (from - to) * depthLimit + depths[index];
    });
    const firstLeftOut = ranks.slice().sort()[limit];
    const kept: NodeRun[] = [];
    const positions = new Int32Array(runs.length);
    runs.forEach((run, index) => {
      if (ranks[index] < firstLeftOut)
        positions[index] = kept.push({ ...run, parent: positions[run.parent] ?? -1 }) - 1;
    });
    return kept;
  }

  /** How many of a stack's outer runs the node's stack has too. */
  private sharedDepth(stack: number[], node: number): number {
    let low = 0;
    let high = stack.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      const above = this.runs[stack[middle]].node;
      if (above <= node && node < this.tree.end[above]) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
