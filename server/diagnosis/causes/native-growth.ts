import { memoryOverTime } from '../../analysis/views/overview/memory.ts';
import { formatBytes, formatMs } from '../../contract/format.ts';
import { residentBytes, type MemoryLedger } from '../../contract/memory.ts';
import type { MemoryMoment } from '../../dotnet/memory.ts';
import { isEntryPoint } from '../../dotnet/method-names.ts';
import { findMetric, type Dataset } from '../../model/dataset.ts';
import { defaultQuery } from '../../contract/query.ts';
import type { Claim } from '../claim.ts';
import { isGeneratedHandler, labelOfOwner, readUserStacks } from '../ledgers/user-stacks.ts';
import { least } from '../thresholds.ts';

type Part = 'native' | 'stacks';

interface Rise {
  part: Part;
  from: MemoryMoment;
  to: MemoryMoment;
  bytes: number;
  spanMs: number;
  title: string;
}

const nativeMetricId = 'native';
const { native: limits } = least.rise;

const heapOf = ({ alive, garbage, free }: MemoryLedger): number => alive + garbage + free;
const lowest = (moments: MemoryMoment[], part: Part): MemoryMoment =>
  moments.reduce((low, each) => (each.ledger[part] < low.ledger[part] ? each : low));

export const threadsAdvice = 'Look for threads that are started and never end: dotflame stacks shows where they stand.';

/** Whether that part has risen through each quarter of the time from the moment `first` on, and is rising still. */
function riseSince(moments: MemoryMoment[], first: number, part: Part): Rise | undefined {
  // The lower of two readings, since one may meet a buffer that is about to be freed.
  const last = moments.length - 2;
  const placeOf = (quarter: number): number => Math.round(first + ((last - first) * quarter) / 4);
  const floors = [0, 1, 2, 3, 4].map((quarter) => lowest(moments.slice(placeOf(quarter)), part));
  const [from, to] = [floors[0], floors[4]];
  const [was, is] = [from.ledger, to.ledger];
  const bytes = is[part] - was[part];
  // Of a few readings, the quarters are not equally long.
  const shareOfTime = (quarter: number): number =>
    Math.max(1, placeOf(quarter + 1) - placeOf(quarter)) / (last - first);
  const isSteady = floors
    .slice(1)
    .every(({ ledger }, at) => ledger[part] - floors[at].ledger[part] >= bytes * limits.pace * shareOfTime(at));
  // What is freed from time to time, as by finalizers, has been about as high before.
  const isNewHigh = moments
    .slice(0, placeOf(2))
    .every(({ ledger }, at) => Math.min(ledger[part], moments[at + 1].ledger[part]) < floors[3].ledger[part]);
  const ofRuntime =
    limits.perCode * Math.max(0, is.code + is.files - was.code - was.files) +
    limits.perHeap * Math.max(0, heapOf(is) - heapOf(was));
  if (!isSteady || !isNewHigh || bytes - ofRuntime < limits.total) return undefined;
  const what =
    part === 'stacks' ? "The threads' stacks" : is.isEstimate ? 'Memory outside the managed heap' : 'Native memory';
  const title = `${what} grew from ${formatBytes(was[part])} to ${formatBytes(is[part])} in ${formatMs(to.atMs - from.atMs)}`;
  return { part, from, to, bytes, spanMs: moments[last + 1].atMs - moments[first].atMs, title };
}

/** The longest such rise that lasts until the end. */
export function findNativeRise(moments: MemoryMoment[]): Rise | undefined {
  for (let count = moments.length; count >= limits.readings; count = Math.floor(count * 0.75)) {
    const first = moments.length - count;
    const rise = riseSince(moments, first, 'stacks') ?? riseSince(moments, first, 'native');
    // A short rise counts only where nothing else was seen.
    if (rise) return rise.spanMs >= limits.spanMs || count === moments.length ? rise : undefined;
  }
  return undefined;
}

/** The user's method that first touched most of what was gained in the rise, if that explains enough of it. */
function findToucher(dataset: Dataset, rise: Rise): { fn: number; caller: number; bytes: number } | undefined {
  const { node, weight, startMs } = findMetric(dataset, nativeMetricId)?.rows ?? {};
  if (!node || !weight) return undefined;
  const { method, tree, nodeOf } = readUserStacks(dataset, defaultQuery);
  const byMethod = new Map<number, number>();
  const byStack = new Float64Array(tree.fn.length);
  let total = 0;
  node.forEach((each, row) => {
    if (startMs && (startMs[row] < rise.from.atMs || startMs[row] > rise.to.atMs)) return;
    byMethod.set(method[each], (byMethod.get(method[each]) ?? 0) + weight[row]);
    byStack[nodeOf[each]] += weight[row];
    total += weight[row];
  });
  const [fn, bytes] = [...byMethod].sort((a, b) => b[1] - a[1]).at(0) ?? [0, 0];
  const heaviest = byStack.reduce((most, own, at) => (tree.fn[at] === fn && own > byStack[most] ? at : most), 0);
  let above = byStack[heaviest] > bytes / 2 ? heaviest : 0;
  // An async method's body lies beneath a frame of the same name.
  while (above && labelOfOwner(dataset, tree.fn[above]) === labelOfOwner(dataset, fn)) above = tree.parent[above];
  const caller = tree.fn[above];
  return fn && bytes >= least.majorShare * Math.max(total, rise.bytes)
    ? {
        fn,
        caller: [isGeneratedHandler, isEntryPoint].some((is) => is(dataset.functions.name[caller])) ? 0 : caller,
        bytes: Math.min(bytes, rise.bytes),
      }
    : undefined;
}

const snapshotAdvice =
  'A comparison of two heap snapshots, from dotflame record --heap, names the undisposed objects that grow with it.';

export function findNativeGrowth(dataset: Dataset): Claim[] {
  const rise = findNativeRise(memoryOverTime(dataset));
  if (!rise) return [];
  const { ledger } = rise.to;
  // Where the heap was not found whole, its faults are among the samples.
  const toucher = ledger.isEstimate || rise.part === 'stacks' ? undefined : findToucher(dataset, rise);
  const doubt =
    rise.spanMs < limits.spanMs
      ? 'In so short a time, it may be warming up'
      : ledger.isEstimate && rise.bytes < heapOf(ledger) && 'It may be pages that the GC had committed before';
  const named = toucher
    ? `, and ${labelOfOwner(dataset, toucher.fn).replace(/^A /, 'a ')} first touched ${formatBytes(toucher.bytes)} of that${toucher.caller ? `, under ${labelOfOwner(dataset, toucher.caller)}` : ''}`
    : '';
  return [
    {
      kind: 'native-growth',
      title: rise.title + named + (doubt ? `. ${doubt}` : ''),
      advice: toucher
        ? `Look there for what is never freed or disposed. If it frees all that it takes, other code keeps those pages. ${snapshotAdvice}`
        : rise.part === 'stacks'
          ? threadsAdvice
          : snapshotAdvice,
      isUncertain: !!doubt,
      link: toucher ? { metric: nativeMetricId } : { view: 'runtime' },
      subject: toucher?.fn,
      nextCapture: doubt ? 'longer' : rise.part === 'stacks' ? 'stacks' : 'heap',
      impact: { amount: rise.bytes, unit: 'bytes', share: rise.bytes / residentBytes(ledger) },
    },
  ];
}
