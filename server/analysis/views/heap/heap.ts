import { DotflameError } from '../../../contract/errors.ts';
import type { Problem } from '../../../contract/schemas/basics.ts';
import { findMetric, FunctionKind, type Dataset, type Samples } from '../../../model/dataset.ts';
import { heapMetricIds, unreachableFrame, type HeapTables } from '../../../model/heap.ts';
import { completeWeights } from '../../select/filters/filtered-profile.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import { memoize } from '../../support/memo.ts';
import { totalsOver, wholeScope } from '../tables/totals.ts';
import type { Weights } from '../../select/tree/branch.ts';

/** A dataset's heap, without any filter. */
export interface Heap extends HeapTables {
  dataset: Dataset;
  /** By node, for the paths from the roots. */
  paths: Required<Weights>;
  /** By node, for the dominator tree. */
  dominators: Weights;
  /** By node: the node of the root that its path starts at, such as a static field. 0 for what is unreachable. */
  rootOf: Int32Array;
  /** By function. */
  types: Record<'count' | 'bytes' | 'retainedBytes' | 'unreachableBytes', Float64Array>;
  unreachableBytes: number;
  isEstimate: boolean;
}

function weigh({ tree }: Dataset, { node, weight, count }: Samples): Required<Weights> {
  const [bytes, objects] = [0, 1].map(() => new Float64Array(tree.fn.length));
  for (let row = 0; row < node.length; row++) {
    bytes[node[row]] += weight[row];
    objects[node[row]] += count?.[row] ?? 0;
  }
  return completeWeights(tree, bytes, objects, 'objects') as Required<Weights>;
}

function findRoots({ tree: { parent, fn }, functions: { kind, name } }: Dataset): Int32Array {
  const rootOf = new Int32Array(fn.length);
  for (let node = 1; node < fn.length; node++) {
    const isRoot =
      rootOf[parent[node]] === parent[node] &&
      kind[fn[node]] === FunctionKind.special &&
      name[fn[node]] !== unreachableFrame;
    rootOf[node] = isRoot ? node : rootOf[parent[node]];
  }
  return rootOf;
}

export const heapOf = memoize((dataset: Dataset): Heap => {
  const [byPath, byDominator] = [heapMetricIds.paths, heapMetricIds.retained].map((id) => findMetric(dataset, id));
  if (!dataset.heap || !byPath || !byDominator)
    throw new DotflameError('usage', 'This snapshot holds no heap: take one with dotflame record --heap.');
  const { tree, functions } = dataset;
  const functionCount = functions.name.length;
  const [paths, dominators] = [byPath, byDominator].map(({ rows }) => weigh(dataset, rows));
  const own = totalsOver(tree, wholeScope(paths), functionCount);
  const unreachable = tree.fn.indexOf(functions.name.indexOf(unreachableFrame));
  return {
    ...dataset.heap,
    dataset,
    paths,
    dominators,
    rootOf: findRoots(dataset),
    types: {
      count: own.ownCount,
      bytes: own.exclusive,
      retainedBytes: totalsOver(tree, wholeScope(dominators), functionCount).inclusive,
      unreachableBytes: totalsOver(tree, { weights: paths, tops: [unreachable] }, functionCount).exclusive,
    },
    unreachableBytes: paths.inclusive[unreachable],
    isEstimate: !!byPath.info.isEstimate,
  };
});

/** The field through which the path comes to a node, or 0. */
export const fieldAbove = ({ dataset: { tree, functions } }: Heap, node: number): number =>
  functions.kind[tree.fn[tree.parent[node]]] === FunctionKind.field ? tree.parent[node] : 0;

/** The type or root that refers to a node. */
export const holderOf = (heap: Heap, node: number): number => heap.dataset.tree.parent[fieldAbove(heap, node) || node];

/** The nodes from below a node's root down to the node, without the fields between them. */
export function pathTo(heap: Heap, node: number): number[] {
  const path: number[] = [];
  for (let step = node; step !== heap.rootOf[node]; step = holderOf(heap, step)) path.push(step);
  return path.reverse();
}

export const unreachableKey = (dataset: Dataset): string =>
  methodsOf(dataset).keyOf(dataset.functions.name.indexOf(unreachableFrame));

/** The warnings that say that objects are missing. */
export const gapsOf = ({ warnings }: Dataset): Problem[] =>
  warnings.filter(({ code }) => code === 'heap-incomplete' || code === 'heap-damaged' || code === 'heap-unnamed');
