import { formatBytes, formatCount, formatMs, plural } from '../contract/format.ts';
import type { Series, Symptom } from '../contract/schemas/counters.ts';
import { pointsWhere } from '../contract/series.ts';
import type { VitalName, Vitals } from './vitals.ts';

const windowMs = 5000;
/** Fewer readings would take a start-up or one burst for a symptom. */
const leastReadings = 3;
const growth = { windowMs: 300_000, leastMs: 30_000, leastShare: 0.05, leastBytes: 5e6 };

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[(values.length - 1) >> 1];

/** A collection brings the old generations back down, so it is their lowest size in each third of the time that must rise. */
function heapGrowth(survivors: Series | undefined, nowMs: number): Symptom | false {
  if (!survivors) return false;
  const { timeMs, values } = pointsWhere(survivors, (atMs) => atMs > nowMs - growth.windowMs);
  const spanMs = timeMs[timeMs.length - 1] - timeMs[0];
  const [first, second, third] = [0, 1, 2].map((part) =>
    Math.min(...values.slice((part * values.length) / 3, ((part + 1) * values.length) / 3)),
  );
  const hasGrown = (from: number, to: number): boolean =>
    from > 0 && to - from >= Math.max(growth.leastBytes, from * growth.leastShare);
  return (
    spanMs >= growth.leastMs &&
    values.length >= 2 * leastReadings &&
    hasGrown(first, second) &&
    hasGrown(second, third) && {
      kind: 'heap-growth',
      title: `The heap's old generations grew from ${formatBytes(first)} to ${formatBytes(values[values.length - 1])} in ${formatMs(spanMs)}, and no collection brought them back`,
      next: 'heap',
    }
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
      title: `No request has ended for ${formatMs(nowMs - sinceMs)}, with ${formatCount(active)} in progress`,
      next: 'stacks',
    },
    latency >= 500 && {
      kind: 'latency',
      title: `The slowest route takes ${formatMs(latency)} at the 95th percentile`,
      next: 'requests',
    },
    heapGrowth(vitals.survivors, nowMs),
    contention >= 50 && {
      kind: 'contention',
      title: `Threads find a lock taken ${formatCount(contention)} times a second`,
      next: 'default',
    },
  ];
  return symptoms.filter((symptom) => symptom !== false);
}
