import { formatBytes, formatCount, shareOf } from '../../contract/format.ts';
import { residentBytes } from '../../contract/memory.ts';
import { labelOfField, toHeapSourceName } from '../../dotnet/heap-names.ts';
import type { Dataset } from '../../model/dataset.ts';
import { heapMetricIds } from '../../model/heap.ts';
import { methodsOf } from '../../analysis/select/methods/methods.ts';
import { heapOf } from '../../analysis/views/heap/heap.ts';
import type { Claim } from '../claim.ts';
import { least } from '../thresholds.ts';
import { threadsAdvice } from './native-growth.ts';

/** What a finding about the objects of one type has, whatever it says of them. */
function about(
  dataset: Dataset,
  type: string,
  place: string | undefined,
  bytes: number,
): Omit<Claim, 'kind' | 'title'> {
  const [typeFn, placeFn] = [type, place].map((name) => dataset.functions.name.indexOf(name as string));
  const total = dataset.memory ? residentBytes(dataset.memory) : bytes;
  return {
    link: { view: 'why', metric: heapMetricIds.paths, selected: typeFn < 0 ? '' : methodsOf(dataset).keyOf(typeFn) },
    impact: { amount: bytes, unit: 'bytes', share: Math.min(1, shareOf(bytes, total)) },
    subject: Math.max(0, placeFn),
    type,
  };
}

/** Free space that no collection can close. With a base, only what came since. */
export function findPinnedSpace(dataset: Dataset, base: Dataset | undefined, heapBytes: number): Claim[] {
  return (dataset.heapFacts?.pins ?? []).flatMap(({ type, field, count, freeBytes }) => {
    const before = base?.heapFacts?.pins.find((pin) => pin.type === type && pin.field === field)?.freeBytes ?? 0;
    if (freeBytes - before < Math.max(least.leakBytes.alone, least.majorShare * heapBytes)) return [];
    const pinned = `${formatCount(count)} pinned ${toHeapSourceName(type).method}`;
    return {
      kind: 'pinned',
      title: `${formatBytes(freeBytes)} of free space lies between ${pinned}${field ? ` of ${labelOfField(field)}` : ''}`,
      advice:
        'The collector cannot move a pinned object, and so cannot close the gaps: make buffers that stay pinned with GC.AllocateArray(pinned: true), or pin them briefly.',
      ...about(dataset, type, field, freeBytes - before),
    };
  });
}

/** The runtime's own objects that have a finalizer and no Dispose. */
const notDisposable = /^System\.(Reflection\.|Gen2GcCallback|WeakReference|Threading\.Thread$)/;

const otherParts = [
  ['stacks', "The threads' stacks", threadsAdvice],
  ['code', 'Code', 'It may be warming up. If it goes on, assemblies or dynamic methods are made again and again.'],
  ['files', 'Mapped files', 'The system takes such pages back when it needs them.'],
] as const;

function countAssemblies(dataset: Dataset): number {
  const fn = dataset.functions.name.indexOf('System.Reflection.RuntimeAssembly');
  return heapOf(dataset).paths.ownCount.reduce(
    (sum, count, node) => (dataset.tree.fn[node] === fn ? sum + count : sum),
    0,
  );
}

/** An assembly weighs almost nothing in the heap. */
export function findNewAssemblies(dataset: Dataset, base: Dataset | undefined): Claim[] {
  const count = base ? countAssemblies(dataset) - countAssemblies(base) : 0;
  if (count < least.assemblies) return [];
  const [is, was] = [dataset, base].map((each) => (each?.memory ? each.memory.code + each.memory.native : 0));
  const bytes = is && was ? Math.max(0, is - was) : 0;
  return [
    {
      kind: 'native-growth',
      title: `${formatCount(count)} more assemblies are loaded${bytes ? `, and code and native memory grew by ${formatBytes(bytes)}` : ''}`,
      advice:
        'Unless it was starting, some call generates one each time, as a new XmlSerializer with options does, or a script. They are never unloaded.',
      isUncertain: true,
      ...about(dataset, 'System.Reflection.RuntimeAssembly', undefined, bytes),
    },
  ];
}

/** The parts beside the heap that grew. A dump that is an estimate may or may not hold the pages of files. */
export function findNativeLeak(dataset: Dataset, base: Dataset | undefined): Claim[] {
  const [is, was] = [dataset.memory, base?.memory];
  if (!base || !is || !was || is.isEstimate !== was.isEstimate) return [];
  const leastBytes = Math.max(least.leakBytes.alone, least.leakShare.ofItself * residentBytes(was));
  const grew = (what: string, bytes: number): string =>
    `${what} grew by ${is.isEstimate ? 'about ' : ''}${formatBytes(bytes)}`;
  const native = is.native - was.native;
  return [
    ...(native < leastBytes ? [] : blameUndisposed(dataset, base, native, grew('Native memory', native))),
    ...otherParts.flatMap(([part, what, advice]): Claim[] => {
      const [bytes, isUncertain] = [is[part] - was[part], part !== 'stacks'];
      if (bytes < leastBytes || (isUncertain && is.isEstimate)) return [];
      return [
        {
          kind: 'native-growth',
          title: grew(what, bytes),
          advice,
          isUncertain,
          ...about(dataset, '', undefined, bytes),
        },
      ];
    }),
  ];
}

/** Names the type whose undisposed objects grew with the native memory. */
function blameUndisposed(dataset: Dataset, base: Dataset, bytes: number, grew: string): Claim[] {
  const [most, next] = (dataset.heapFacts?.undisposed ?? [])
    .map((each) => {
      const before = base.heapFacts?.undisposed.find(({ type }) => type === each.type)?.count ?? 0;
      return { ...each, count: each.count - before };
    })
    .filter(
      ({ count, type, hasHandle }) => count >= least.undisposed && hasHandle !== false && !notDisposable.test(type),
    )
    .sort((a, b) => Number(!!b.madeIn) - Number(!!a.madeIn) || b.count - a.count);
  if (!most) {
    const advice = 'No undisposed objects grew with it. On Linux, dotflame record names the method that takes it.';
    return [{ kind: 'native-growth', title: grew, advice, isUncertain: true, ...about(dataset, '', undefined, bytes) }];
  }
  const from = most.madeIn ? `, from ${labelOfField(most.madeIn)}` : '';
  return [
    {
      kind: 'native-growth',
      title: `${grew}, with ${formatCount(most.count)} more undisposed ${toHeapSourceName(most.type).method}${from}`,
      advice: 'The collector does not see their native memory, and may not run for long: dispose them.',
      // Only their numbers tie the objects to the memory.
      isUncertain: !most.madeIn || !!next?.madeIn,
      ...about(dataset, most.type, most.madeIn, bytes),
    },
  ];
}
