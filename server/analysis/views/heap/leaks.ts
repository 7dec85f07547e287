import { formatBytes, formatCount, formatShare, plural, shareOf } from '../../../contract/format.ts';
import { formatQuery } from '../../../contract/query.ts';
import type { Finding } from '../../../contract/schemas/insights.ts';
import { describeRoot, finalizerIn, isPool } from '../../../dotnet/heap-names.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { heapMetricIds } from '../../../model/heap.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import { markUserCode, type Ownership } from '../../select/methods/user-code.ts';
import { measureGrowth } from './growth.ts';
import { gapsOf, heapOf, pathTo, type Heap } from './heap.ts';
import { describeHolder } from './holders.ts';
import { findSites, type Site } from './sites.ts';

export interface Leak {
  finding: Finding;
  /** What was added at its place, and what was there before. */
  bytes: number;
  bytesBefore: number;
}

// docs/heap.md explains these.
const leastBytes = { users: 100e3, others: 1e6, alone: 20e6 };
const leastShareOfHeap = { grown: 0.01, alone: 0.5 };
const clearGrowth = 0.1;
const manyObjects = 1000;

export const runningFinalizer = ({ dataset }: Heap): string | undefined =>
  dataset.functions.name.map(finalizerIn).find(Boolean);

/** Why growth may be harmless. */
function findDoubt(heap: Heap, { subject }: Site, isSlight: boolean): string | undefined {
  const { tree, functions } = heap.dataset;
  const { kind } = describeRoot(functions.name[tree.fn[heap.rootOf[subject]]]);
  if (kind === 'finalizer' && !runningFinalizer(heap))
    return "They may be only the garbage that the snapshot's own collection found.";
  if (pathTo(heap, subject).some((node) => isPool(functions.name[tree.fn[node]])))
    return 'A pool keeps buffers for reuse, up to a limit.';
  if (kind === 'stack') return 'They may be work in progress, which ends when that method returns.';
  if (kind === 'dependent') return 'Each lives only as long as its key does.';
  return isSlight ? 'That is little beside what was there: take a third snapshot later.' : undefined;
}

/** What grew since the base and what holds it, the certain and large first. Without a base, what holds most of the heap. */
export function findLeaks(dataset: Dataset, base: Dataset | undefined, ownership: Ownership): Leak[] {
  const heap = heapOf(dataset);
  const growth = measureGrowth(heap, base && heapOf(base));
  const isUser = markUserCode(dataset, ownership);
  const methods = methodsOf(dataset);
  const heapBytes = heap.paths.inclusive[0];
  const hasGaps = [dataset, base].some((each) => each && gapsOf(each).length);

  const toLeak = (site: Site): Leak[] => {
    const { objects, bytes, subject } = site;
    const fn = dataset.tree.fn[subject];
    const holder = describeHolder(heap, growth, isUser, subject);
    const bytesBefore = heap.paths.inclusive[subject] - growth.bytes[subject];
    const isSlight = growth.bytes[subject] < clearGrowth * bytesBefore;
    const least = base
      ? Math.max(
          isUser[fn] || holder.isUsers ? leastBytes.users : leastBytes.others,
          leastShareOfHeap.grown * heapBytes,
        )
      : Math.max(leastBytes.alone, leastShareOfHeap.alone * heapBytes);
    // A steady number of objects can differ in size from one moment to the next.
    const isSteady = isSlight
      ? objects < manyObjects
      : objects === 0 && bytes < Math.max(leastBytes.others, bytesBefore / 2);
    if (bytes < least || isSteady) return [];

    const label = methods.labelOf(fn);
    const size = `${heap.isEstimate ? 'about ' : ''}${formatBytes(bytes)}`;
    const amount = !base
      ? `${formatCount(objects)} of ${label} take ${size}, ${formatShare(shareOf(bytes, heapBytes))} of the heap`
      : `${label} grew by ${objects ? `${plural(objects, 'object')} and ` : ''}${size}`;
    const doubt = !base
      ? 'This snapshot alone cannot tell a leak from a cache. A comparison with another can.'
      : hasGaps
        ? 'A snapshot is incomplete.'
        : holder.isPending
          ? holder.advice
          : findDoubt(heap, site, isSlight);
    const finalizer = holder.kind === 'finalizer-queue' && runningFinalizer(heap);
    const finding: Finding = {
      kind: holder.kind,
      title: `${amount}, held by ${holder.text}${finalizer ? `, while ${finalizer} runs` : ''}`,
      advice: doubt ?? holder.advice,
      isUncertain: !!doubt,
      query: formatQuery({ view: 'why', metric: heapMetricIds.paths, selected: methods.keyOf(fn) }),
      type: dataset.functions.name[fn],
      root: describeRoot(dataset.functions.name[dataset.tree.fn[heap.rootOf[subject]]]).text,
    };
    return [{ finding, bytes, bytesBefore }];
  };
  return findSites(heap, growth, isUser)
    .flatMap(toLeak)
    .sort((a, b) => Number(a.finding.isUncertain) - Number(b.finding.isUncertain) || b.bytes - a.bytes);
}
