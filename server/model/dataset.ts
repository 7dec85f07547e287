import type { MetricInfo, Problem } from '../contract/schemas/basics.ts';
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

/** `absent` is the part of a sample's time in which the sampler found other threads, but no stack on this one. */
export const SampleType = { unknown: 0, external: 1, managed: 2, absent: 3 } as const;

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

/** A decoder describes each metric that it gives, so that no other code needs a list of them. */
export interface Metric {
  info: MetricInfo;
  rows: Samples;
}

/** What the runtime reported about itself. Each list is in time order. */
export interface RuntimeEvents {
  gcs: { startMs: number; generation: number; reason: string }[];
  /** For a GC or its preparation; the sampler's own suspensions are not among them. */
  pauses: { startMs: number; durationMs: number }[];
  /** `isBackground` is for tiered recompilation, which holds up no thread of the program. */
  jit: {
    startMs: number;
    durationMs: number;
    name: string;
    module: string;
    signature: string;
    isBackground: boolean;
  }[];
  threadPool: { startMs: number; threads: number; reason: string }[];
  counters: { name: string; displayName: string; unit: string; timeMs: number[]; values: number[] }[];
}

/** A decoded snapshot. It is immutable, and totals belong to a query. One without stacks has only the root node. */
export interface Dataset {
  description: Description;
  threads: Thread[];
  functions: Functions;
  tree: Tree;
  /** In order of preference. The first is what was sampled or traced, usually thread time, and may have no rows. */
  metrics: [Metric, ...Metric[]];
  runtime?: RuntimeEvents;
  warnings: Problem[];
  /** When BenchmarkDotNet ran its measured iterations: ascending, and not overlapping. */
  measuredMs?: [start: number, end: number][];
}

/** The rows of what was sampled or traced. */
export const timeRows = ({ metrics }: Dataset): Samples => metrics[0].rows;

export const findMetric = ({ metrics }: Dataset, id: string): Metric | undefined =>
  metrics.find(({ info }) => info.id === id);

export function makeTree(parent: Int32Array, fn: Int32Array): Tree {
  const end = new Int32Array(parent.length);
  for (let node = parent.length - 1; node >= 0; node--) {
    // Going backwards, the first child seen is the last one, and its subtree ends its parent's.
    if (end[node] === 0) end[node] = node + 1;
    if (node > 0 && end[parent[node]] === 0) end[parent[node]] = end[node];
  }
  return { parent, fn, end };
}
