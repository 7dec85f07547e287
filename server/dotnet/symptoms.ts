import { formatBytes, formatCount, formatMs, plural } from '../contract/format.ts';
import type { Series, Symptom } from '../contract/schemas/counters.ts';
import { pointsWhere } from '../contract/series.ts';
import type { VitalName, Vitals } from './vitals.ts';

const windowMs = 5000;
/** Fewer readings would take a start-up or one burst for a symptom. */
const leastReadings = 3;
const heapRise = { windowMs: 300_000, leastMs: 30_000, leastShare: 0.05, leastStep: 5e6 };
const backlogRise = { windowMs: 60_000, leastMs: 9000, leastShare: 0.1, leastStep: 5 };

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[(values.length - 1) >> 1];

/**
 * Whether a series keeps rising. What goes up and down counts by its lowest value in each third of the time. A heap's
 * size changes only at a collection, so the latest value counts too while it is the highest there has been.
 */
function findRise(
  series: Series | undefined,
  nowMs: number,
  { windowMs, leastMs, leastShare, leastStep }: typeof heapRise,
): { from: number; to: number; spanMs: number } | undefined {
  if (!series) return undefined;
  const { timeMs, values } = pointsWhere(series, (atMs) => atMs > nowMs - windowMs);
  const [spanMs, to] = [timeMs[timeMs.length - 1] - timeMs[0], values[values.length - 1]];
  if (values.length < 2 * leastReadings || spanMs < leastMs) return undefined;
  const levels = [0, 1, 2].map((part) =>
    Math.min(...values.slice((part * values.length) / 3, ((part + 1) * values.length) / 3)),
  );
  if (values.every((value, index) => !index || value >= values[index - 1] * (1 - leastShare))) levels.push(to);
  const steps = levels
    .slice(1)
    .filter((level, at) => level - levels[at] >= Math.max(leastStep, levels[at] * leastShare));
  return steps.length >= 2 ? { from: levels[0], to, spanMs } : undefined;
}

/** How long no request has ended while some were in progress. */
function stalledMs({ active, requests }: Vitals, nowMs: number): number {
  const lastMs = (series: Series | undefined, test: (value: number) => boolean): number =>
    series?.timeMs[series.values.findLastIndex(test)] ?? active?.timeMs[0] ?? nowMs;
  return (
    nowMs -
    Math.max(
      lastMs(active, (count) => count <= 0),
      lastMs(requests, (rate) => rate > 0),
    )
  );
}

/** What the last seconds of the counters show, the most telling first. A symptom is a fact, and names no cause. */
export function findSymptoms(vitals: Vitals, nowMs: number, intervalMs = 1000): Symptom[] {
  const sinceMs = nowMs - Math.max(windowMs, (leastReadings + 0.5) * intervalMs);
  const recent = (name: VitalName): number[] =>
    vitals[name] ? pointsWhere(vitals[name], (atMs) => atMs > sinceMs).values : [];
  const typical = (name: VitalName, least = leastReadings): number =>
    recent(name).length >= least ? median(recent(name)) : 0;
  const [cpu, gc, queue, active] = (['cpu', 'gc', 'queue', 'active'] as const).map((name) => typical(name));
  const [contention, exceptions, latency] = [typical('contention'), typical('exceptions'), typical('latency', 2)];
  const busyCores = (cpu / 100) * (vitals.cores?.values.at(-1) ?? 0);
  const isSaturated = cpu >= 80;
  const errorShare = typical('errors') / (typical('requests') || Infinity);
  const [heap, backlog] = [findRise(vitals.survivors, nowMs, heapRise), findRise(vitals.active, nowMs, backlogRise)];
  const isStalled = active > 0 && !recent('active').includes(0) && recent('requests').every((each) => each === 0);

  const symptoms: (Symptom | false)[] = [
    queue >= 10 &&
      !isSaturated && {
        kind: 'queue',
        title: `${plural(queue, 'work item')} wait for a pool thread, while the process uses ${formatCount(cpu)}% of the processors`,
        next: 'stacks',
      },
    gc >= 10 && { kind: 'gc', title: `Collections pause it for ${formatCount(gc)}% of the time`, next: 'allocations' },
    exceptions >= 50 && {
      kind: 'exceptions',
      title: `It throws ${formatCount(exceptions)} exceptions a second`,
      next: 'default',
    },
    (isSaturated || busyCores >= 0.85) && {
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
    errorShare >= 0.05 && {
      kind: 'errors',
      title: `${formatCount(Math.min(100, errorShare * 100))}% of the requests end with a status of 500 or above`,
      next: 'requests',
    },
    latency >= 500 && {
      kind: 'latency',
      title: `The slowest route takes ${formatMs(latency)} at the 95th percentile`,
      next: 'requests',
    },
    !!heap && {
      kind: 'heap-growth',
      title: `What survives collections grew from ${formatBytes(heap.from)} to ${formatBytes(heap.to)} in ${formatMs(heap.spanMs)}`,
      next: 'heap',
    },
    contention >= 50 && {
      kind: 'contention',
      title: `Threads find a lock taken ${formatCount(contention)} times a second`,
      next: 'default',
    },
  ];
  return symptoms.filter((symptom) => symptom !== false);
}
