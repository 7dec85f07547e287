import { FunctionKind, type Tree } from '../../../model/dataset.ts';
import { matchMethods } from '../compare/matching.ts';
import { sumSubtrees } from '../../select/filters/filtered-profile.ts';
import type { Heap } from './heap.ts';

/** What was added at each node of a heap's paths. */
export interface Growth {
  objects: Float64Array;
  ownBytes: Float64Array;
  /** With all that lies under the node. */
  bytes: Float64Array;
}

/** For each node of `later`, the node of `earlier` at the end of the same path, or -1. */
function matchNodes(later: Tree, earlier: Tree, [laterShared, earlierShared]: Int32Array[], count: number): Int32Array {
  const twinOf = new Int32Array(later.fn.length).fill(-1);
  const childWith = new Int32Array(count);
  twinOf[0] = 0;
  for (let node = 0; node < twinOf.length; node++) {
    const twin = twinOf[node];
    if (twin < 0) continue;
    for (let child = twin + 1; child < earlier.end[twin]; child = earlier.end[child])
      childWith[earlierShared[earlier.fn[child]]] = child;
    for (let child = node + 1; child < later.end[node]; child = later.end[child]) {
      const found = childWith[laterShared[later.fn[child]]];
      if (earlier.parent[found] === twin) twinOf[child] = found;
    }
  }
  return twinOf;
}

/** Unreachable objects are garbage, whose coming and going is no growth. */
const isLive = ({ dataset: { functions, tree }, rootOf }: Heap, node: number): boolean =>
  rootOf[node] > 0 && functions.kind[tree.fn[node]] === FunctionKind.object;

/**
 * Without a base, all is growth. An old object can be reached by another path in the later heap, which looks like growth
 * there. So the gains of a type's nodes are scaled down to what the type gained in the whole heap.
 */
export function measureGrowth(later: Heap, earlier: Heap | undefined): Growth {
  const { tree } = later.dataset;
  const matching = earlier && matchMethods(later.dataset, earlier.dataset);
  const typeCount = matching?.methods.count ?? later.dataset.functions.name.length;
  const twinOf = matching && matchNodes(tree, earlier.dataset.tree, matching.sharedOf, typeCount);
  const typeAt = (node: number): number => matching?.sharedOf[0][tree.fn[node]] ?? tree.fn[node];

  const gainsIn = (column: 'exclusive' | 'ownCount'): Float64Array => {
    const [net, gross] = [new Float64Array(typeCount), new Float64Array(typeCount)];
    const gains = later.paths[column].map((value, node) => {
      if (!isLive(later, node)) return 0;
      const gain = Math.max(0, value - (earlier?.paths[column][twinOf?.[node] ?? -1] ?? 0));
      net[typeAt(node)] += value;
      gross[typeAt(node)] += gain;
      return gain;
    });
    if (matching)
      earlier.paths[column].forEach((value, node) => {
        if (isLive(earlier, node)) net[matching.sharedOf[1][earlier.dataset.tree.fn[node]]] -= value;
      });
    return gains.map((gain, node) => gain && (gain * Math.max(0, net[typeAt(node)])) / gross[typeAt(node)]);
  };
  const ownBytes = gainsIn('exclusive');
  return { objects: gainsIn('ownCount'), ownBytes, bytes: sumSubtrees(tree, ownBytes) };
}
