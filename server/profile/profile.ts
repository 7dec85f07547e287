import type { Problem } from '../contract/schemas/basics.ts';
import type { Description } from '../contract/schemas/summary.ts';

export const FunctionKind = { method: 0, special: 1, unnamed: 2, type: 3 } as const;

/** Parallel columns. Function 0 is the root, and (module, name, signature) is unique. */
export interface Functions {
  name: string[];
  module: string[];
  signature: string[];
  kind: number[];
}

/**
 * Nodes in depth-first order, so `parent[node] < node` and the subtree of a node is `node` up to `end[node]`.
 * Node 0 is the root. No two siblings have the same function.
 */
export interface Tree {
  parent: Int32Array;
  fn: Int32Array;
  end: Int32Array;
}

export interface Thread {
  id: string;
  name: string;
  role?: 'main' | 'finalizer';
}

export const SampleType = { unknown: 0, external: 1, managed: 2 } as const;

/** Rows of own weight. A source that is already a tree has one row for each thread and node, and no times. */
export interface Samples {
  node: Int32Array;
  thread: Int32Array;
  weight: Float64Array;
  /** Own samples, calls or events; absent where the source has none. */
  count?: Uint32Array;
  /** The rows of one thread are in time order. */
  startMs?: Float64Array;
  sampleType?: Uint8Array;
}

/** Immutable. Totals belong to a query, not to the profile. */
export interface Profile {
  description: Description;
  threads: Thread[];
  functions: Functions;
  tree: Tree;
  metrics: { time: Samples };
  warnings: Problem[];
  /** When BenchmarkDotNet ran its measured iterations: ascending, and not overlapping. */
  measuredMs?: [start: number, end: number][];
}

export function makeTree(parent: Int32Array, fn: Int32Array): Tree {
  const end = new Int32Array(parent.length);
  for (let node = parent.length - 1; node >= 0; node--) {
    // Going backwards, the first child seen is the last one, and its subtree ends its parent's.
    if (end[node] === 0) end[node] = node + 1;
    if (node > 0 && end[parent[node]] === 0) end[parent[node]] = end[node];
  }
  return { parent, fn, end };
}
