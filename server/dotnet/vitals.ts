import type { CounterSeries, Series } from '../contract/schemas/counters.ts';
import { ownProvider, pointsWhere } from '../contract/series.ts';

/** Counters that measure a vital. The names are the counter's own, and the one that dotnet-counters writes for it. */
interface Source {
  names: string[];
  /** Whether it must be a rate, which is then taken per second. */
  isRate?: boolean;
  scale?: number;
  /** Only the series that have a tag that begins with each of these. */
  tags?: string[];
  /** Without the series that have one of these tags. */
  skippedTags?: string[];
  /** The result is divided among the processors. */
  perCore?: boolean;
  /** Which zeros only mean that the runtime has nothing to go by yet. */
  unknownZeros?: 'first' | 'all';
  /** Among many pinned objects, the runtime gives its heap a negative size. */
  skipsNegatives?: boolean;
}

interface Vital {
  label: string;
  unit: string;
  isRate?: boolean;
  /** Of several series, the highest counts, and not their sum. */
  isHighest?: boolean;
  /** Only symptoms and findings use it. */
  isHidden?: boolean;
  /** It is left out where the runtime has this better vital. */
  standsInFor?: 'gc';
  /** The first that has readings is used. */
  sources: Source[];
}

const gauge = (...names: string[]): Source => ({ names });
const rate = (...names: string[]): Source => ({ names, isRate: true });
const hiddenBytes = (...sources: Source[]): Vital => ({ label: '', unit: 'B', isHidden: true, sources });
const requestDuration = 'http.server.request.duration';
/** A WebSocket's duration is how long it was open. */
const webSocketTags = ['http.response.status_code=101', 'http.request.method=CONNECT'];

// The meter of .NET 9 and 10 gives the pool's queue as a rate, which is only its change and so is no source.
const table = {
  cpu: {
    label: 'Processor',
    unit: '%',
    sources: [
      { ...gauge('cpu-usage', 'CPU Usage'), unknownZeros: 'first' },
      { ...rate('dotnet.process.cpu.time'), scale: 100, perCore: true },
    ],
  },
  memory: {
    label: 'Memory',
    unit: 'B',
    sources: [{ ...gauge('working-set', 'Working Set'), scale: 1e6 }, gauge('dotnet.process.memory.working_set')],
  },
  heap: {
    label: 'Managed heap',
    unit: 'B',
    sources: [
      { ...gauge('gc-heap-size', 'GC Heap Size'), scale: 1e6, skipsNegatives: true },
      { ...gauge('dotnet.gc.last_collection.heap.size'), unknownZeros: 'all' },
    ],
  },
  allocation: {
    label: 'Allocation',
    unit: 'B',
    isRate: true,
    sources: [rate('alloc-rate', 'Allocation Rate'), rate('dotnet.gc.heap.total_allocated')],
  },
  gc: {
    label: 'Paused for GC',
    unit: '%',
    sources: [
      { ...rate('total-pause-time-by-gc', 'Time paused by GC'), scale: 0.1 },
      { ...rate('dotnet.gc.pause.time'), scale: 100 },
    ],
  },
  // It stays the same until the next collection, so it is no source of the pauses.
  lastGc: {
    label: 'Time in GC, as of the last collection',
    unit: '%',
    standsInFor: 'gc',
    sources: [gauge('time-in-gc', '% Time in GC since last GC')],
  },
  queue: {
    label: 'Thread-pool queue',
    unit: '',
    sources: [gauge('threadpool-queue-length', 'ThreadPool Queue Length'), gauge('dotnet.thread_pool.queue.length')],
  },
  contention: {
    label: 'Lock contention',
    unit: '',
    isRate: true,
    sources: [
      rate('monitor-lock-contention-count', 'Monitor Lock Contention Count'),
      rate('dotnet.monitor.lock_contentions'),
    ],
  },
  exceptions: {
    label: 'Exceptions',
    unit: '',
    isRate: true,
    sources: [rate('exception-count', 'Exception Count'), rate('dotnet.exceptions')],
  },
  requests: {
    label: 'Requests',
    unit: '',
    isRate: true,
    sources: [{ ...rate(requestDuration), tags: ['Statistic=count'] }, rate('requests-per-second', 'Request Rate')],
  },
  errors: {
    label: 'Server errors (5xx)',
    unit: '',
    isRate: true,
    sources: [{ ...rate(requestDuration), tags: ['Statistic=count', 'http.response.status_code=5'] }],
  },
  // The percentiles of several routes cannot be combined into one.
  latency: {
    label: 'Latency: p95 of the slowest route',
    unit: 'ms',
    isHighest: true,
    sources: [{ ...gauge(requestDuration), tags: ['Percentile=95'], skippedTags: webSocketTags, scale: 1000 }],
  },
  active: {
    label: 'Requests in progress',
    unit: '',
    sources: [gauge('http.server.active_requests'), gauge('current-requests', 'Current Requests')],
  },
  cores: { label: 'Processors', unit: '', isHidden: true, sources: [gauge('dotnet.process.cpu.count')] },
  finished: {
    label: 'Work items finished',
    unit: '',
    isRate: true,
    isHidden: true,
    sources: [
      rate('threadpool-completed-items-count', 'ThreadPool Completed Work Item Count'),
      rate('dotnet.thread_pool.work_item.count'),
    ],
  },
  survivors: {
    label: 'Survivors',
    unit: 'B',
    isHidden: true,
    sources: [
      { ...gauge('gen-1-size', 'gen-2-size', 'loh-size', 'Gen 1 Size', 'Gen 2 Size', 'LOH Size'), unknownZeros: 'all' },
    ],
  },
  // The rest make up the memory ledger. All but `objects` and dotflame's own readings are as of the last collection.
  objects: hiddenBytes({ ...gauge('gc-heap-size', 'GC Heap Size'), scale: 1e6 }),
  collected: hiddenBytes(
    gauge(...['gen-0', 'gen-1', 'gen-2', 'loh', 'poh'].map((part) => `${part}-size`)),
    gauge(...['Gen 0', 'Gen 1', 'Gen 2', 'LOH', 'POH (Pinned Object Heap)'].map((part) => `${part} Size`)),
    gauge('dotnet.gc.last_collection.heap.size'),
  ),
  holes: hiddenBytes(gauge('dotnet.gc.last_collection.heap.fragmentation.size')),
  holeShare: { ...hiddenBytes(gauge('gc-fragmentation', 'GC Fragmentation')), unit: '%' },
  committed: hiddenBytes(
    { ...gauge('gc-committed', 'GC Committed Bytes'), scale: 1e6 },
    gauge('dotnet.gc.last_collection.memory.committed_size'),
  ),
  residentHeap: hiddenBytes(gauge('resident-heap')),
  foundHeap: hiddenBytes(gauge('resident-heap-committed')),
  code: hiddenBytes(gauge('resident-code')),
  stacks: hiddenBytes(gauge('resident-stacks')),
  files: hiddenBytes(gauge('resident-files')),
  native: hiddenBytes(gauge('resident-native')),
} satisfies Record<string, Vital>;

export type VitalName = keyof typeof table;
export type Vitals = Partial<Record<VitalName, Series>>;

const vitals = Object.entries(table) as [VitalName, Vital][];
export const vitalProviders = {
  runtime: 'System.Runtime',
  hosting: 'Microsoft.AspNetCore.Hosting',
  recorder: ownProvider,
};

/** The series of one collection are reported within this time. */
const collectionMs = 400;

function findSeries(
  counters: CounterSeries[],
  { names, isRate = false, tags: wanted = [], skippedTags = [] }: Source,
): CounterSeries[] {
  return counters.filter(
    ({ name, provider, intervalMs, tags }) =>
      names.includes(name) &&
      Object.values(vitalProviders).includes(provider) &&
      !!intervalMs === isRate &&
      wanted.every((tag) => `,${tags}`.includes(`,${tag}`)) &&
      !skippedTags.some((tag) => `,${tags},`.includes(`,${tag},`)),
  );
}

function combine(all: CounterSeries[], { label, unit, isRate, isHighest }: Vital, scale: number): Series {
  const points = all.flatMap(({ timeMs, values, intervalMs = 1000 }, series) =>
    timeMs.map((atMs, point) => ({ atMs, series, value: (values[point] * scale * 1000) / intervalMs })),
  );
  const [timeMs, values]: number[][] = [[], []];
  const latestOf = all.map(() => -1);
  for (const { atMs, series, value } of points.sort((a, b) => a.atMs - b.atMs)) {
    const last = timeMs.length - 1;
    if (latestOf[series] < last && atMs - timeMs[last] < collectionMs)
      values[last] = isHighest ? Math.max(values[last], value) : values[last] + value;
    else values[timeMs.push(atMs) - 1] = value;
    latestOf[series] = timeMs.length - 1;
  }
  // A rate is divided by the interval that was asked for, and a busy program reports late.
  const capped = unit === '%' ? values.map((value) => Math.min(100, value)) : values;
  return { name: label, unit, intervalMs: isRate ? 1000 : undefined, timeMs, values: capped };
}

/** The measures that show a symptom, from whichever counters a runtime has for them. */
export function computeVitals(counters: CounterSeries[]): Vitals {
  const cores = findSeries(counters, table.cores.sources[0]).at(0)?.values.at(-1);
  const found: Vitals = {};
  for (const [name, vital] of vitals) {
    if (vital.standsInFor && found[vital.standsInFor]) continue;
    for (const source of vital.sources) {
      const series = found[name] || (source.perCore && !cores) ? [] : findSeries(counters, source);
      if (!series.length) continue;
      const combined = combine(series, vital, (source.scale ?? 1) / (source.perCore && cores ? cores : 1));
      const isUnknown = (atMs: number): boolean =>
        source.unknownZeros === 'all' || (source.unknownZeros === 'first' && atMs === combined.timeMs[0]);
      const known = pointsWhere(combined, (atMs, value) =>
        value < 0 ? !source.skipsNegatives : value !== 0 || !isUnknown(atMs),
      );
      if (known.values.length) found[name] = known;
    }
  }
  return found;
}

export const isCharted = (name: string): boolean => vitals.some(([each, { isHidden }]) => each === name && !isHidden);

export const chartedVitals = (found: Vitals): Series[] =>
  Object.entries(found).flatMap(([name, series]) => (isCharted(name) ? series : []));
