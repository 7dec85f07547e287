import { formatBytes, formatCount, formatShare, plural, shareOf } from '../../contract/format.ts';
import { sumOf } from '../../analysis/support/sums.ts';
import { listTypes } from '../../analysis/views/heap/types.ts';
import type { Query } from '../../contract/query.ts';
import type { Page } from '../../contract/schemas/views.ts';
import type { HeapTypes } from '../../contract/schemas/heap.ts';
import { rank } from '../rank.ts';
import type { Claim } from '../claim.ts';
import { groupBy } from '../ledgers/entry.ts';
import { least } from '../thresholds.ts';
import { describeRoot, finalizerIn, isLoadContext } from '../../dotnet/heap-names.ts';
import { joinName, toSourceName } from '../../dotnet/method-names.ts';
import type { Dataset } from '../../model/dataset.ts';
import { heapMetricIds } from '../../model/heap.ts';
import { methodsOf } from '../../analysis/select/methods/methods.ts';
import { markUserCode, type Ownership } from '../../analysis/select/methods/user-code.ts';
import { measureGrowth } from '../../analysis/views/heap/growth.ts';
import { gapsOf, heapOf, type Heap } from '../../analysis/views/heap/heap.ts';
import { describeHolder } from '../../analysis/views/heap/holders.ts';
import { areUnlike } from '../../analysis/views/heap/mismatches.ts';
import { findSource } from '../../analysis/views/lines/method-lines.ts';
import { findNativeLeak, findNewAssemblies, findPinnedSpace } from './beside-objects.ts';
import { findSites, type Site } from '../../analysis/views/heap/sites.ts';

/** Its own caches grow by up to a megabyte. */
const platform = /^(System|Microsoft|mscorlib|$)/;

export interface Leak extends Claim {
  /** What was at its place before. */
  bytesBefore: number;
}

export const listTypesAndLeaks = (
  dataset: Dataset,
  base: Dataset | undefined,
  query: Query,
  page: Page,
): HeapTypes => ({
  ...listTypes(dataset, base, query, page),
  findings: rank(dataset, findMemoryCauses(dataset, base, query)),
});

export function findMemoryCauses(dataset: Dataset, base: Dataset | undefined, ownership: Ownership): Claim[] {
  const leaks = findLeaks(dataset, base, ownership);
  return [
    ...leaks,
    ...(leaks.some(({ kind }) => kind === 'load-context') ? [] : findNewAssemblies(dataset, base)),
    ...findPinnedSpace(dataset, base, heapOf(dataset).paths.inclusive[0]),
    ...findNativeLeak(dataset, base),
  ];
}

export const runningFinalizer = ({ dataset }: Heap): string | undefined =>
  dataset.functions.name.map(finalizerIn).find(Boolean);

/** Why growth may be harmless. */
function findDoubt(heap: Heap, { subject }: Site, isSlight: boolean): string | undefined {
  const { tree, functions } = heap.dataset;
  const { kind } = describeRoot(functions.name[tree.fn[heap.rootOf[subject]]]);
  if (kind === 'finalizer' && !runningFinalizer(heap))
    return 'They may be only garbage, which their finalizers will free.';
  if (kind === 'stack') return 'They may be work in progress, which ends when that method returns.';
  if (kind === 'dependent') return 'Each lives only as long as its key does.';
  return isSlight ? 'That is little beside what was there: take a third snapshot later.' : undefined;
}

/** What grew since the base and what holds it. Without a base, what holds most of the heap. */
export function findLeaks(dataset: Dataset, base: Dataset | undefined, ownership: Ownership): Leak[] {
  if (base && areUnlike(base, dataset)) return [];
  const heap = heapOf(dataset);
  const growth = measureGrowth(heap, base && heapOf(base));
  const isUser = markUserCode(dataset, ownership);
  const methods = methodsOf(dataset);
  const heapBytes = heap.paths.inclusive[0] - heap.unreachableBytes;
  const hasGaps = [dataset, base].some((each) => each && gapsOf(each).length);

  const toLeak = (site: Site): Leak[] => {
    const { objects, bytes, subjectBytes, subject } = site;
    const fn = dataset.tree.fn[subject];
    const holder = describeHolder(heap, growth, isUser, site);
    const bytesBefore = heap.paths.inclusive[subject] - growth.bytes[subject];
    const isSlight = growth.bytes[subject] < least.leakShare.ofItself * bytesBefore;
    const isOfPackage = site.members.some(
      (node) =>
        growth.objects[node] >= least.leakObjects.ofPackage &&
        !platform.test(dataset.functions.module[dataset.tree.fn[node]]),
    );
    const leastBytes = base
      ? Math.max(
          isUser[fn] || holder.isUsers || isOfPackage ? least.leakBytes.users : least.leakBytes.others,
          least.leakShare.grown * heapBytes,
        )
      : Math.max(least.leakBytes.alone, least.leakShare.alone * heapBytes);
    // A steady number of objects can differ in size from one moment to the next.
    const isSteady = isSlight
      ? objects < least.leakObjects.slight
      : objects === 0 && bytes < Math.max(least.leakBytes.others, bytesBefore / 2);
    // Most of a load context's weight is code, which is not in the heap.
    const isContext = isLoadContext(dataset.functions.name[fn]);
    if ((bytes < leastBytes && !(isContext && base)) || isSteady) return [];

    const label = isContext ? 'AssemblyLoadContext' : methods.labelOf(fn);
    // The amount is the type's own, as in the table, unless much more came with it.
    const shown = subjectBytes >= least.leakShare.ofSite * bytes ? subjectBytes : bytes;
    const size = `${heap.isEstimate ? 'about ' : ''}${formatBytes(shown)}${shown > subjectBytes ? ' with what goes with them' : ''}`;
    const amount = !base
      ? `${formatCount(objects)} of ${label} take ${size}, ${formatShare(shareOf(shown, heapBytes))} of the live heap`
      : `${label} grew by ${objects ? `${plural(objects, 'object')} and ` : ''}${size}`;
    const doubt = hasGaps
      ? 'A snapshot is incomplete.'
      : holder.isHarmless
        ? holder.advice
        : !base
          ? 'This snapshot alone cannot tell a leak from a cache. A comparison with another can.'
          : findDoubt(heap, site, isSlight);
    const lack = dataset.heapFacts ? '' : ' This file names no fields, as dotflame record --dump would.';
    const finalizer = holder.kind === 'finalizer-queue' && runningFinalizer(heap);
    // The framework's field says nothing of who fills it.
    const makers =
      holder.isUsers || (holder.fn && findSource(dataset, holder.fn)) ? undefined : dataset.heapFacts?.makers;
    const maker = makers && Object.entries(makers).find(([type]) => type === dataset.functions.name[fn])?.[1];
    return [
      {
        kind: holder.kind,
        title: `${amount}, held by ${holder.text}${finalizer ? `, while ${finalizer} runs` : ''}${maker ? `, and made only in ${joinName(toSourceName(maker).type, toSourceName(maker).method)}` : ''}`,
        advice: (doubt ?? holder.advice) + lack,
        subject: maker ? Math.max(0, dataset.functions.name.indexOf(maker)) : holder.fn,
        isUncertain: !!doubt,
        link: { view: 'why', metric: heapMetricIds.paths, selected: methods.keyOf(fn) },
        impact: { amount: bytes, unit: 'bytes', share: shareOf(bytes, heapBytes) },
        bytesBefore,
        type: dataset.functions.name[fn],
        root: describeRoot(dataset.functions.name[dataset.tree.fn[heap.rootOf[subject]]]).text,
      },
    ];
  };
  // One holder can have its objects at several places, as in the nodes of a linked list.
  const alike = groupBy(
    findSites(heap, growth, isUser),
    (site) => `${dataset.tree.fn[site.subject]} ${describeHolder(heap, growth, isUser, site).text}`,
  );
  return [...alike.values()].flatMap((sites) => {
    const [objects, bytes, subjectBytes] = (['objects', 'bytes', 'subjectBytes'] as const).map((field) =>
      sumOf(sites, (site) => site[field]),
    );
    return toLeak({ ...sites[0], objects, bytes, subjectBytes });
  });
}
