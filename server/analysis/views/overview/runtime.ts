import { shareOf } from '../../../contract/format.ts';
import type { Query } from '../../../contract/query.ts';
import type { Series } from '../../../contract/schemas/counters.ts';
import type { Runtime } from '../../../contract/schemas/insights.ts';
import type { Report } from '../../../contract/schemas/report.ts';
import { formatAmount, isProgramsCounter, pointsWhere, thinned, toSeries } from '../../../contract/series.ts';
import { summarizeMemory } from '../../../dotnet/memory.ts';
import { chartedVitals } from '../../../dotnet/vitals.ts';
import { findMetric, FunctionKind, type Dataset, type RuntimeEvents } from '../../../model/dataset.ts';
import { Methods } from '../../select/methods/methods.ts';
import { ownerTest } from '../../select/methods/user-code.ts';
import { sumColumn, sumOf } from '../../support/sums.ts';
import { durationOf } from '../threads/duration.ts';
import { memoryOverTime } from './memory.ts';
import { summarizeProcessor } from './processor.ts';
import { vitalsOf } from './vitals.ts';

const mostCounters = 2000;
const mostMessagesOfType = 5;
const noEvents: RuntimeEvents = { gcs: [], pauses: [], jit: [], threadPool: [], counters: [] };

function tally(names: string[], countOf: (index: number) => number = () => 1): { name: string; count: number }[] {
  const counts = new Map<string, number>();
  names.forEach((name, index) => counts.set(name, (counts.get(name) ?? 0) + countOf(index)));
  return [...counts]
    .map(([name, count]) => ({ name, count: Math.round(count) }))
    .filter(({ name, count }) => name && count > 0)
    .sort((a, b) => b.count - a.count)
    .slice(0, 20);
}

/** By type first, since a type whose messages each hold an id has no common one. */
function summarizeExceptions(dataset: Dataset): Pick<Runtime, 'exceptions' | 'exceptionMessages'> {
  const { functions, tree, runtime } = dataset;
  const rows = findMetric(dataset, 'exceptions')?.rows;
  const messages = runtime?.exceptionMessages;
  if (!rows) return { exceptionMessages: messages && [] };
  const thrown = new Float64Array(functions.name.length);
  rows.node.forEach((node, row) => (thrown[tree.fn[node]] += rows.weight[row]));
  const types = tally(
    functions.name.map((name, fn) => (functions.kind[fn] === FunctionKind.type ? name : '')),
    (fn) => thrown[fn],
  );
  return {
    exceptions: { count: Math.round(sumColumn(thrown)), types },
    exceptionMessages:
      messages &&
      types.flatMap(({ name }) => messages.filter(({ type }) => type === name).slice(0, mostMessagesOfType)),
  };
}

const seriesOf = (name: string, unit: string, points: [timeMs: number, value: number][]): Series =>
  thinned({ name, unit, timeMs: points.map(([timeMs]) => timeMs), values: points.map(([, value]) => value) });

export const describeVitals = (dataset: Dataset, { range }: Query): Report['vitals'] =>
  chartedVitals(vitalsOf(dataset)).flatMap((whole) => {
    const series = range ? pointsWhere(whole, (timeMs) => timeMs >= range[0] && timeMs < range[1]) : whole;
    const sorted = series.values.toSorted((a, b) => a - b);
    const [median, highest] = [(sorted.length - 1) >> 1, sorted.length - 1].map((at) =>
      formatAmount(sorted[at] ?? 0, series),
    );
    return sorted.length ? { name: series.name, median, highest } : [];
  });

function summariseJit(jit: RuntimeEvents['jit'], isUsers: (owner: string) => boolean): Runtime['jit'] {
  const byMethod = new Map<string, { first: (typeof jit)[number]; count: number; timeMs: number }>();
  for (const event of jit) {
    const identity = `${event.module}!${event.name}${event.signature}`;
    const { count = 0, timeMs = 0 } = byMethod.get(identity) ?? {};
    byMethod.set(identity, { first: event, count: count + 1, timeMs: timeMs + event.durationMs });
  }
  const slowest = [...byMethod.values()].sort((a, b) => b.timeMs - a.timeMs).slice(0, 100);
  const column = (field: 'name' | 'module' | 'signature'): string[] => [
    '',
    ...slowest.map(({ first }) => first[field]),
  ];
  const methods = new Methods({
    name: column('name'),
    module: column('module'),
    signature: column('signature'),
    kind: column('name').map(() => FunctionKind.method),
  });
  return {
    count: jit.length,
    totalMs: sumOf(jit, (event) => event.durationMs),
    foregroundMs: sumOf(jit, (event) => (event.isBackground ? 0 : event.durationMs)),
    rowCount: byMethod.size,
    rows: slowest.map(({ first, count, timeMs }, index) => ({
      method: methods.describe(index + 1, isUsers(first.module || first.name)),
      count,
      timeMs,
    })),
  };
}

/** GCs, JIT, thread pool and counters within the query's time range. */
export function summarizeRuntime(dataset: Dataset, query: Query): Runtime {
  const events = dataset.runtime ?? noEvents;
  const [startMs, lastMs] = query.range ?? [0, Infinity];
  const endMs = Math.min(lastMs, durationOf(dataset));
  const isInRange = (timeMs: number): boolean => !query.range || (timeMs >= startMs && timeMs < lastMs);
  const within = <Event extends { startMs: number }>(all: Event[]): Event[] =>
    all.filter((event) => isInRange(event.startMs));
  const shown = (all: Series[]): Series[] =>
    all.map((series) => thinned(pointsWhere(series, isInRange))).filter(({ values }) => values.length > 0);

  const gcs = within(events.gcs);
  const pauses = within(events.pauses);
  const pauseTotalMs = sumOf(pauses, (pause) => pause.durationMs);
  const heap = within(events.heap ?? []);
  const counters = events.counters.filter(isProgramsCounter);
  const pool = within(events.threadPool);
  return {
    startMs,
    endMs,
    gc: {
      count: gcs.length,
      generations: [0, 1, 2].map((generation) => ({
        name: `Generation ${generation}`,
        count: gcs.filter((gc) => gc.generation === generation).length,
      })),
      reasons: tally(gcs.map(({ reason }) => reason)),
      pauseTotalMs,
      pauseMaxMs: pauses.reduce((longest, pause) => Math.max(longest, pause.durationMs), 0),
      pauseShare: Math.min(1, shareOf(pauseTotalMs, endMs - startMs)),
    },
    jit: summariseJit(within(events.jit), ownerTest(dataset, query)),
    threadPool: {
      count: pool.length,
      starvations: pool.filter(({ reason }) => reason === 'Starvation').length,
      mostThreads: pool.reduce((most, { threads }) => Math.max(most, threads), 0),
      reasons: tally(pool.map(({ reason }) => reason)),
      size: seriesOf(
        'Worker threads',
        '',
        pool.map((change) => [change.startMs, change.threads]),
      ),
    },
    vitals: shown(chartedVitals(vitalsOf(dataset))),
    counters: shown(counters.slice(0, mostCounters).map(toSeries)),
    countersLeftOut: Math.max(0, counters.length - mostCounters),
    heap: heap.length
      ? seriesOf(
          'Heap after each collection',
          'B',
          heap.map(({ startMs, bytes }) => [startMs, bytes]),
        )
      : undefined,
    memory: summarizeMemory(memoryOverTime(dataset).filter(({ atMs }) => isInRange(atMs))),
    processor: summarizeProcessor(dataset, isInRange),
    ...summarizeExceptions(dataset),
  };
}
