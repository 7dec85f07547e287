import { vitalsOf } from '../../analysis/views/overview/vitals.ts';
import { durationOf } from '../../analysis/views/threads/duration.ts';
import { formatBytes, formatCount, formatMs, formatShare, plural } from '../../contract/format.ts';
import type { Series, Symptom } from '../../contract/schemas/counters.ts';
import { pointsWhere } from '../../contract/series.ts';
import type { MemoryMoment } from '../../dotnet/memory.ts';
import type { VitalName, Vitals } from '../../dotnet/vitals.ts';
import type { Dataset } from '../../model/dataset.ts';
import type { Claim } from '../claim.ts';
import { groupBy } from '../ledgers/entry.ts';
import { least } from '../thresholds.ts';
import { findNativeGrowth, findNativeRise } from './native-growth.ts';

const windowsMs = { recent: 5000, backlog: 60_000, heap: 300_000 };

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[(values.length - 1) >> 1];

interface Rise {
  from: number;
  to: number;
  spanMs: number;
}

/**
 * Whether a series keeps rising. What goes up and down counts by its lowest value in each third of the time. A heap's
 * size changes only at a collection, so the latest value counts too while it is the highest there has been.
 */
function findRise(
  { timeMs, values }: Pick<Series, 'timeMs' | 'values'>,
  { spanMs: leastMs, share, step, total }: typeof least.rise.heap,
): Rise | undefined {
  const [spanMs, to] = [timeMs[timeMs.length - 1] - timeMs[0], values[values.length - 1]];
  if (values.length < least.repeats || spanMs < leastMs) return undefined;
  const levels = [0, 1, 2].map((part) =>
    values.slice((part * values.length) / 3, ((part + 1) * values.length) / 3).reduce((a, b) => Math.min(a, b)),
  );
  if (values.every((value, index) => !index || value >= values[index - 1] * (1 - share))) levels.push(to);
  const steps = levels.slice(1).filter((level, at) => level - levels[at] >= Math.max(step, levels[at] * share));
  return steps.length >= 2 && levels[levels.length - 1] - levels[0] >= total
    ? { from: levels[0], to, spanMs }
    : undefined;
}

const describeGrowth = ({ from, to, spanMs }: Rise): string =>
  `What survives collections grew from ${formatBytes(from)} to ${formatBytes(to)} in ${formatMs(spanMs)}`;

/** From the runtime's events, or else from its counters. */
export function findHeapGrowth(dataset: Dataset): Claim[] {
  const { heap = [] } = dataset.runtime ?? {};
  const counted = vitalsOf(dataset).survivors ?? vitalsOf(dataset).heap;
  const reported = { timeMs: heap.map(({ startMs }) => startMs), values: heap.map(({ bytes }) => bytes) };
  const rise = heap.length
    ? findRise(reported, { ...least.rise.heap, spanMs: 0 })
    : counted && findRise(counted, least.rise.heap);
  if (!rise) return [];
  // Only a full collection shows what is really alive, and with few collections the lowest point may be a peak.
  const survives = heap.some(({ generation, bytes }) => generation === 2 && bytes >= (rise.from + rise.to) / 2);
  const doubt =
    heap.length > 0 &&
    (!survives
      ? 'No full collection has run since, so it may be garbage'
      : heap.length < 2 * least.repeats && `Only ${heap.length} collections ran, so it may be a passing peak`);
  const amount = rise.to - rise.from;
  return [
    {
      kind: 'heap-growth',
      title: describeGrowth(rise) + (doubt ? `. ${doubt}` : ''),
      advice: nextSteps.heap,
      nextCapture: 'heap',
      isUncertain: !!doubt,
      link: { view: 'runtime' },
      impact: { amount, unit: 'bytes', share: amount / rise.to },
    },
  ];
}

/** How long no request has ended while some were in progress. */
function stalledMs({ active, requests }: Vitals, nowMs: number): number {
  const lastMs = (series: Series | undefined, test: (value: number) => boolean): number =>
    series?.timeMs[series.values.findLastIndex((value, at) => series.timeMs[at] <= nowMs && test(value))] ??
    active?.timeMs[0] ??
    nowMs;
  return (
    nowMs -
    Math.max(
      lastMs(active, (count) => count <= 0),
      lastMs(requests, (rate) => rate > 0),
    )
  );
}

/** What the last seconds of the counters show, the most telling first. A symptom is a fact, and names no cause. */
export function findSymptoms(vitals: Vitals, nowMs: number, intervalMs = 1000, memory: MemoryMoment[] = []): Symptom[] {
  const sinceMs = nowMs - Math.max(windowsMs.recent, (least.repeats + 0.5) * intervalMs);
  const recent = (name: VitalName): number[] =>
    vitals[name] ? pointsWhere(vitals[name], (atMs) => atMs > sinceMs && atMs <= nowMs).values : [];
  const typical = (name: VitalName, readings = least.repeats): number =>
    recent(name).length >= readings ? median(recent(name)) : 0;
  const [cpu, gc, queue, active] = (['cpu', 'gc', 'queue', 'active'] as const).map((name) => typical(name));
  const [contention, exceptions, latency] = [typical('contention'), typical('exceptions'), typical('latency', 2)];
  const busyCores = (cpu / 100) * (vitals.cores?.values.at(-1) ?? 0);
  const isSaturated = cpu >= least.vitals.cpu;
  // On a crowded machine a spinning thread gets only part of a core.
  const isSpinning =
    busyCores >= least.vitals.spinningCores &&
    !!vitals.finished &&
    typical('finished') + typical('requests') < least.vitals.finished;
  const errorShare = typical('errors') / (typical('requests') || Infinity);
  const riseOf = (series: Series | undefined, name: 'heap' | 'backlog'): Rise | undefined =>
    series &&
    findRise(
      pointsWhere(series, (atMs) => atMs > nowMs - windowsMs[name] && atMs <= nowMs),
      least.rise[name],
    );
  const [heap, backlog] = [riseOf(vitals.survivors ?? vitals.heap, 'heap'), riseOf(vitals.active, 'backlog')];
  const native = findNativeRise(memory);
  const isStalled = active > 0 && !recent('active').includes(0) && recent('requests').every((each) => each === 0);

  const symptoms: (Symptom | false)[] = [
    queue >= least.vitals.queue &&
      !isSaturated && {
        kind: 'queue',
        title: `${plural(queue, 'work item')} wait for a pool thread, while the process uses ${formatCount(cpu)}% of the processors`,
        next: 'stacks',
      },
    gc >= least.vitals.gc && {
      kind: 'gc',
      title: `Collections pause it for ${formatCount(gc)}% of the time`,
      next: 'allocations',
    },
    exceptions >= least.vitals.exceptions && {
      kind: 'exceptions',
      title: `It throws ${formatCount(exceptions)} exceptions a second`,
      next: 'default',
    },
    (isSaturated || busyCores >= least.vitals.busyCores) && {
      kind: 'cpu',
      title: `It uses ${formatCount(cpu)}% of the processors${busyCores ? `, which keeps ${busyCores.toFixed(1)} of them busy` : ''}`,
      next: 'default',
    },
    isStalled && {
      kind: 'stalled',
      title: `No request has ended for ${formatMs(stalledMs(vitals, nowMs))}, with ${formatCount(active)} in progress`,
      next: 'stacks',
    },
    !!backlog &&
      !isStalled && {
        kind: 'backlog',
        title: `Requests in progress rose from ${formatCount(backlog.from)} to ${formatCount(backlog.to)} in ${formatMs(backlog.spanMs)}`,
        next: 'stacks',
      },
    errorShare >= least.failingShare && {
      kind: 'errors',
      title: `${formatCount(Math.min(100, errorShare * 100))}% of the requests end with a status of 500 or above`,
      next: 'requests',
    },
    latency >= least.vitals.latency && {
      kind: 'latency',
      title: `The slowest route takes ${formatMs(latency)} at the 95th percentile`,
      next: 'requests',
    },
    !!heap && {
      kind: 'heap-growth',
      title: describeGrowth(heap),
      next: 'heap',
    },
    !!native &&
      native.spanMs >= least.rise.native.spanMs && {
        kind: 'native-growth',
        title: native.title,
        // Only where the resident size is measured can a recording sample page faults.
        next: native.part === 'stacks' ? 'stacks' : native.to.ledger.isEstimate ? 'heap' : 'default',
      },
    isSpinning &&
      !isSaturated &&
      busyCores < least.vitals.busyCores && {
        kind: 'cpu',
        title: `It keeps ${busyCores.toFixed(1)} processors busy, while it finishes almost no requests or work items`,
        next: 'default',
      },
    contention >= least.vitals.contention && {
      kind: 'contention',
      title: `Threads find a lock taken ${formatCount(contention)} times a second`,
      next: 'default',
    },
  ];
  return symptoms.filter((symptom) => symptom !== false);
}

const nextSteps: Partial<Record<Symptom['next'], string>> = {
  heap: 'Two heap snapshots, from dotflame record --heap, show which types grow and what holds them.',
  stacks: 'dotflame stacks shows what its threads wait for.',
  allocations: 'dotflame record --allocations shows who allocates.',
  requests: 'dotflame record --requests shows which requests, and why.',
  default: 'dotflame record shows in which methods.',
};
const kinds = { queue: 'starvation', contention: 'lock' } as const;
const mostMoments = 100;

/** What watching would have shown at some time of saved counters, by how long it would have. */
export function findLastingSymptoms(dataset: Dataset): Claim[] {
  const [vitals, durationMs] = [vitalsOf(dataset), durationOf(dataset)];
  const timeMs = Object.values(vitals).at(0)?.timeMs ?? [];
  const intervalMs = median(timeMs.slice(1).map((atMs, index) => atMs - timeMs[index])) ?? 0;
  const moments = timeMs.filter((_, index) => index % Math.ceil(timeMs.length / mostMoments) === 0);
  const seen = moments.flatMap((nowMs) => findSymptoms(vitals, nowMs, intervalMs));
  const claims = [...groupBy(seen, ({ kind }) => kind)].flatMap(([kind, all]): Claim[] => {
    const [{ title, next }, share] = [all[all.length >> 1], all.length / moments.length];
    if (kind === 'heap-growth' && findHeapGrowth(dataset).length) return [];
    return [
      {
        kind: kind === 'queue' || kind === 'contention' ? kinds[kind] : kind,
        title: `For ${formatShare(share)} of the time: ${title}`,
        advice: nextSteps[next],
        link: { view: 'runtime' },
        impact: { amount: share * durationMs, unit: 'milliseconds', share },
      },
    ];
  });
  return [...findHeapGrowth(dataset), ...findNativeGrowth(dataset), ...claims];
}
