import { defaultQuery } from '../../../contract/query.ts';
import { describeRoot, isConnection, isContainer } from '../../../dotnet/heap-names.ts';
import { FunctionKind } from '../../../model/dataset.ts';
import { markUserCode } from '../../select/methods/user-code.ts';
import { memoize } from '../../support/memo.ts';
import type { Heap } from './heap.ts';

/** A root with fewer objects than this between it and the container is the container's own. */
const farSteps = 3;

/**
 * By node, where its path is told from: its root, or else the service container. Much of the framework leads to that,
 * and which part does so in the fewest steps says nothing.
 */
export const startsOf = memoize(({ dataset, rootOf, paths }: Heap): Int32Array => {
  const { tree, functions } = dataset;
  const isUser = markUserCode(dataset, defaultQuery);
  const starts = rootOf.slice();
  // How many of the framework's objects lie between a root and here, until anything else comes.
  const steps = new Float32Array(starts.length);
  for (let node = 1; node < starts.length; node++) {
    const [fn, parent] = [tree.fn[node], tree.parent[node]];
    if (!rootOf[node] || rootOf[node] === node) continue;
    const type = functions.kind[fn] === FunctionKind.object ? functions.name[fn] : '';
    starts[node] = steps[parent] >= farSteps && isContainer(type) ? node : starts[parent];
    // Past the user's object or a connection, a scope may be that of one job or request.
    // A worker that sleeps is nearer to a root than the host is, but only borrows the container.
    const isBorrower = paths.ownCount[node] === 1 && functions.name[tree.fn[rootOf[node]]].includes('TimerQueue');
    const isPast = type && ((isUser[fn] && !isBorrower) || isConnection(type) || isContainer(type));
    steps[node] = isPast ? -Infinity : steps[parent] + Number(!!type);
  }
  return starts;
});

export const describeStart = ({ dataset, rootOf }: Heap, start: number): ReturnType<typeof describeRoot> =>
  start === rootOf[start]
    ? describeRoot(dataset.functions.name[dataset.tree.fn[start]])
    : { kind: 'handle', text: 'the service container' };

/** What no root reaches has the start 0. */
export function bytesByStart(heap: Heap): [start: number, bytes: number][] {
  const bytes = new Map<number, number>();
  startsOf(heap).forEach((start, node) => bytes.set(start, (bytes.get(start) ?? 0) + heap.paths.exclusive[node]));
  return [...bytes];
}
