import type { MemoryLedger } from '../contract/memory.ts';
import type { MetricInfo, Problem } from '../contract/schemas/basics.ts';
import type { CaseFile } from '../contract/schemas/case.ts';
import type { CounterSeries } from '../contract/schemas/counters.ts';
import type { Description, ProcessChoice } from '../contract/schemas/summary.ts';
import type { EventTables, EventType } from './events.ts';
import type { HeapFacts, HeapTables } from './heap.ts';
import type { LineJoins, LineTables, PdbProblem, SourceFile } from './lines.ts';
import type { InnerAwaits, SpanTables } from './spans.ts';
import type { ThreadStacks } from './thread-stacks.ts';

/**
 * A `type` ends the stack of an allocation or exception, and what was `awaited` that of an await. In a heap the frames are
 * the types of `object`s, under roots that are `special` and the `field`s that refer to them. `native` is a whole library, the kernel, or the runtime's
 * collecting or compiling, and a `nativeDetail` is a frame inside one of those or beneath a wait.
 */
export const FunctionKind = {
  method: 0,
  special: 1,
  unnamed: 2,
  type: 3,
  awaited: 4,
  object: 5,
  native: 6,
  nativeDetail: 7,
  field: 8,
} as const;

export const isNative = (kind: number): boolean => kind === FunctionKind.native || kind === FunctionKind.nativeDetail;

/** Whether a function of this kind is somebody's code, with an assembly and a namespace. */
export const hasOwner = (kind: number): boolean => kind === FunctionKind.method || isOfObjects(kind);

export const isOfObjects = (kind: number): boolean => kind === FunctionKind.object || kind === FunctionKind.field;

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
  /** What the operating system calls it, such as `.NET BGC`. Linux keeps only the first 15 bytes. */
  systemName?: string;
  /** What it does, if it is one of the runtime's that run no code of the program. */
  systemKind?: 'gc' | 'jit' | 'profiler' | 'runtime';
}

/** One of several processes in a file. The ids of its threads begin with its own and a slash. */
export interface Process extends Pick<Dataset, 'runtime' | 'measuredMs' | 'warnings'> {
  id: string;
  name: string;
  isDotNet: boolean;
  description: Pick<Description, 'program' | 'commandLine' | 'runtime'>;
}

/**
 * The runtime's sampler tells `managed` from `external`, which is native code or a wait. `absent` is the part of a
 * sample's time in which it found other threads, but no stack on this one. A kernel or a clock knows `onCpu`
 * and `offCpu`, and a clock also `preempted`: ready to run, but without a core or paused by the runtime.
 * dotflame's own sampler tells the second apart, as `paused`.
 */
export const SampleType = {
  unknown: 0,
  external: 1,
  managed: 2,
  absent: 3,
  onCpu: 4,
  offCpu: 5,
  preempted: 6,
  paused: 7,
} as const;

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
  /** From dotflame's own sampler and from slices of the runtime's, whose rows lie near the moment of their sample but not at it. */
  takenAtMs?: Float64Array;
  /** The time over which a row's samples were taken, where that is not its weight. */
  takenForMs?: Float64Array;
  /** Once awaits have been followed: the stack under the methods that awaited it, and the span of its request or -1. */
  asyncNode?: Int32Array;
  request?: Int32Array;
  /** Its innermost line frame. Without the column, or with -1, its thread's runs of lines tell. */
  lineFrame?: Int32Array;
  /** An index into the dataset's `lineJoins`, for the async stack. */
  lineJoin?: Int32Array;
  /** An index into the dataset's `tagSets`. */
  tagSet?: Int32Array;
  /** Where clocks have split the rows: the time whose samples a row stands for. */
  sampledFromMs?: Float64Array;
  sampledToMs?: Float64Array;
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
  /** The size of the managed heap after each GC, and the generation that was collected. */
  heap?: { startMs: number; bytes: number; generation: number }[];
  /** The commonest messages of new exceptions, commonest first. They are for the local user only. */
  exceptionMessages?: { type: string; message: string; count: number }[];
  counters: CounterSeries[];
}

/**
 * What the system's clocks said while dotflame recorded. They were read at each of `timeMs`, so interval `i` lies
 * between `timeMs[i]` and `timeMs[i + 1]`.
 */
export interface Clocks {
  /** One row per reading, in time order. Amounts are those of the interval that begins there, so the last are 0. */
  readings: {
    timeMs: Float64Array;
    /** Processor time of the whole process, threads that have ended included. */
    processMs: Float64Array;
    /** How long its control group was throttled; absent where the system does not tell. */
    throttledMs?: Float64Array;
  };
  /** One row per thread and interval in which it ran or waited for a core. A thread's rows are in time order. */
  threads: {
    /** An index into the dataset's threads, which then include those without managed stacks. */
    thread: Int32Array;
    interval: Int32Array;
    cpuMs: Float64Array;
    /** Time spent ready to run and waiting for a core; absent where the system does not tell. */
    runQueueMs?: Float64Array;
  };
}

/** A decoded snapshot. It is immutable, and totals belong to a query. One without stacks has only the root node. */
export interface Dataset extends SpanTables {
  description: Description;
  threads: Thread[];
  /** Absent unless there are several. */
  processes?: Process[];
  /** Once one of several processes has been chosen, or all: which, and what else there is. */
  processChoice?: ProcessChoice;
  /** The different sets of labels that samples have, each as `key=value`. */
  tagSets?: string[][];
  functions: Functions;
  tree: Tree;
  /** In order of preference. The first is what was sampled or traced, usually thread time, and may have no rows. */
  metrics: [Metric, ...Metric[]];
  runtime?: RuntimeEvents;
  clocks?: Clocks;
  heap?: HeapTables;
  /** Only a heap that was read from the program's memory has them, and fields. */
  heapFacts?: HeapFacts;
  /** At the snapshot's moment. A recording's is derived from its counters, by `memoryOverTime`. */
  memory?: MemoryLedger;
  stacks?: ThreadStacks;
  case?: CaseFile;
  lines?: LineTables;
  lineJoins?: LineJoins;
  sourceFiles?: SourceFile[];
  pdbProblems?: PdbProblem[];
  /** Once the clocks have been applied to the rows: the dataset as it was decoded. */
  withoutClocks?: Dataset;
  spanNames?: string[];
  innerAwaits?: InnerAwaits;
  /** What the recording lacks for the views of requests and awaits, and how to record it. */
  spanGaps?: Problem[];
  /** Only the second decode of a trace, which the Events view asks for, has these two. */
  events?: EventTables;
  eventTypes?: EventType[];
  warnings: Problem[];
  /** When BenchmarkDotNet ran its measured iterations: ascending, and not overlapping. */
  measuredMs?: [start: number, end: number, operations?: number][];
}

/** The rows of what was sampled or traced. */
export const timeRows = ({ metrics }: Dataset): Samples => metrics[0].rows;

export const findMetric = ({ metrics }: Dataset, id: string): Metric | undefined =>
  metrics.find(({ info }) => info.id === id) ?? metrics.find(({ info }) => info.alias === id);

export function makeTree(parent: Int32Array, fn: Int32Array): Tree {
  // Each place holds the size of its node's subtree until the node is reached, which is after all of its children.
  const end = new Int32Array(parent.length).fill(1);
  for (let node = parent.length - 1; node > 0; node--) {
    end[parent[node]] += end[node];
    end[node] += node;
  }
  return { parent, fn, end };
}
