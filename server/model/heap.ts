/** The two metrics of a heap. Both are trees of types, whose rows are own bytes and numbers of objects. */
export const heapMetricIds = {
  /** The dominator tree: what lies under a frame would be freed with it. */
  retained: 'retained',
  /** Each object under one path from a root. Only here do unreachable objects have their types. */
  paths: 'paths',
};

export const unreachableFrame = '[unreachable]';
export const dependentFrame = '[dependent handle]';

/** What the decoder keeps of a heap's objects, beside its two metrics. */
export interface HeapTables {
  /** How many references lead from each type or root to each type. Both are functions. */
  references: { from: Int32Array; to: Int32Array; count: Float64Array };
  /** The few objects of each type that retain most. `node` is the end of the object's path from a root. */
  instances: {
    node: Int32Array;
    bytes: Float64Array;
    retainedBytes: Float64Array;
    addressHigh: Int32Array;
    addressLow: Int32Array;
  };
}

export interface HeapFacts {
  /** Pinned objects by type and by the field that has their handles, with the free space that they keep from being closed. */
  pins: { type: string; field?: string; count: number; freeBytes: number }[];
  /** Objects, alive or not, whose finalizer has yet to run. `madeIn` is the only method of the user's that makes them. */
  undisposed: { type: string; count: number; madeIn?: string; hasHandle?: boolean }[];
  /** By type of the user's, the only method that makes it. */
  makers?: Record<string, string>;
}

export const heapTableNames = ['references', 'instances'] as const;
