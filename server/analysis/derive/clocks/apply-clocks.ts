import { defaultQuery, type Query } from '../../../contract/query.ts';
import type { MetricInfo } from '../../../contract/schemas/basics.ts';
import {
  findMetric,
  SampleType,
  timeRows,
  type Clocks,
  type Dataset,
  type Metric,
  type Samples,
  type Thread,
} from '../../../model/dataset.ts';
import { isBiased } from '../../../model/sampler.ts';
import { none } from '../../../model/spans.ts';
import { pickRows } from '../awaits/order-rows.ts';
import { chooseMetric } from '../../select/filters/metric.ts';
import { classifyFrames } from '../../select/methods/roles.ts';
import { hasReliableSampleTypes, isManagedSample } from '../states/sample-types.ts';
import { Context, knownWait, readStackContexts } from '../states/stack-context.ts';
import { memoize } from '../../support/memo.ts';
import { sumColumn, sumOf } from '../../support/sums.ts';
import { attributeCpu, attributeRunQueue, SliceKind } from './attribute.ts';
import type { DerivedRows } from './derived-rows.ts';
import { listClockRows, splitTimeRows } from './measured-rows.ts';
import { sliceRows, type Slices } from './slices.ts';
import { stacklessKindOf, withStacklessFrames } from './stackless.ts';

export const cpuMetric: MetricInfo = {
  id: 'cpu',
  label: 'Processor time',
  unit: 'milliseconds',
  counts: 'none',
  pprofType: 'cpu',
};
export const runQueueMetric: MetricInfo = {
  ...cpuMetric,
  id: 'runqueue',
  label: 'Waiting for a core',
  pprofType: 'delay',
};

function classifySlices(dataset: Dataset, { row }: Slices): Uint8Array {
  const { node, sampleType } = timeRows(dataset);
  const roles = classifyFrames(dataset);
  const contexts = readStackContexts(dataset, defaultQuery);
  const areTypesReliable = hasReliableSampleTypes(dataset);
  return Uint8Array.from(row, (each) => {
    const type = sampleType?.[each] ?? SampleType.unknown;
    if (type === SampleType.absent) return SliceKind.absent;
    if (isManagedSample(areTypesReliable ? type : SampleType.unknown, roles[dataset.tree.fn[node[each]]]))
      return SliceKind.managed;
    const context = contexts[node[each]];
    return context & knownWait && !(context & Context.spins) ? SliceKind.knownWait : SliceKind.native;
  });
}

/** What the process used beyond the rows of its threads: the time of threads that ended between two readings. */
function listEndedTime({ readings, threads }: Clocks, threadsMs: number): [startMs: number, weight: number][] {
  const leftMs = readings.processMs.slice();
  threads.interval.forEach((interval, row) => (leftMs[interval] -= threads.cpuMs[row]));
  // The two kinds of clock tick at different moments, so only their difference over the whole recording counts.
  const totalMs = sumColumn(readings.processMs) - threadsMs;
  if (totalMs < Math.max(20, sumColumn(readings.processMs) / 100)) return [];
  const scale = totalMs / sumColumn(leftMs.map((each) => Math.max(0, each)));
  return [...leftMs].flatMap((each, interval) => (each > 0 ? [[readings.timeMs[interval], each * scale]] : []));
}

const endedThreads: Thread = { id: 'ended', name: 'Short-lived threads' };

function measure(recorded: Dataset, clocks: Clocks): Dataset {
  const [time, ...otherMetrics] = recorded.metrics;
  const slices = sliceRows(recorded, clocks);
  const kinds = classifySlices(recorded, slices);
  const cpuMs = attributeCpu(slices, kinds, time.rows.node);
  const queueMs = attributeRunQueue(slices, cpuMs);

  const { dataset, nodes } = withStacklessFrames(recorded);
  const sampled = new Set(time.rows.thread);
  const stacklessKinds = dataset.threads.map((thread, index) =>
    stacklessKindOf(thread, sampled.has(index) || !sampled.size),
  );
  const shared = {
    stacklessNodes: Int32Array.from(stacklessKinds, (kind) => nodes[kind]),
    readingsMs: clocks.readings.timeMs,
  };
  const cpuRows = listClockRows(time.rows, slices, kinds, { ...shared, sliceMs: cpuMs, slotMs: slices.slots.cpuMs });
  const queueRows = listClockRows(time.rows, slices, kinds, {
    ...shared,
    sliceMs: queueMs,
    slotMs: slices.slots.runQueueMs,
  });
  const ended = listEndedTime(clocks, sumColumn(clocks.threads.cpuMs));
  for (const [startMs, weight] of ended) cpuRows.addStackless(dataset.threads.length, nodes.ended, startMs, weight);
  const toMetric = (info: MetricInfo, rows: DerivedRows): Metric => ({ info, rows: rows.finish({ counts: false }) });
  const clockMetrics = [toMetric(cpuMetric, cpuRows), ...(queueRows.size ? [toMetric(runQueueMetric, queueRows)] : [])];
  return {
    ...dataset,
    threads: ended.length ? [...dataset.threads, endedThreads] : dataset.threads,
    metrics: [
      { info: time.info, rows: splitTimeRows(time.rows, slices, kinds, cpuMs, queueMs) },
      // Without samples they have no stacks to show, so any other metric opens first.
      ...(sampled.size ? [...clockMetrics, ...otherMetrics] : [...otherMetrics, ...clockMetrics]),
    ],
    withoutClocks: recorded,
  };
}

/** The rows of dotflame's own sampler add up to the clocks already. */
function withClockMetrics(recorded: Dataset, clocks: Clocks): Dataset {
  const [{ info, rows }, ...others] = recorded.metrics;
  const ofType = (type: number): number[] => [...rows.node.keys()].filter((row) => rows.sampleType?.[row] === type);
  const pick = (chosen: number[]): Samples => ({ ...pickRows(rows, chosen), count: undefined, sampleType: undefined });
  const [running, queued] = [ofType(SampleType.onCpu), ofType(SampleType.preempted)];
  const ended = listEndedTime(
    clocks,
    sumOf(running, (row) => rows.weight[row]),
  );
  const { dataset, nodes } = withStacklessFrames(recorded, ['ended']);
  const cpu = pick([...running, ...ended.map(() => 0)]);
  ended.forEach(([startMs, weight], index) => {
    const [node, thread] = [nodes.ended, dataset.threads.length];
    const values = { node, asyncNode: node, thread, startMs, weight, request: none, lineJoin: 0 };
    for (const [name, value] of Object.entries(values))
      cpu[name as keyof typeof values]?.set([value], running.length + index);
  });
  const runQueue = queued.length ? [{ info: runQueueMetric, rows: pick(queued) }] : [];
  return {
    ...dataset,
    threads: ended.length ? [...dataset.threads, endedThreads] : dataset.threads,
    metrics: [{ info, rows }, { info: cpuMetric, rows: cpu }, ...runQueue, ...others],
  };
}

/** A kernel's samples are processor time already. */
function withSampledCpu(dataset: Dataset): Dataset {
  const [time, ...others] = dataset.metrics;
  const { sampleType, weight } = time.rows;
  if (time.info.unit !== cpuMetric.unit || !sampleType?.includes(SampleType.onCpu) || findMetric(dataset, cpuMetric.id))
    return dataset;
  const rows = { ...time.rows, weight: weight.map((each, row) => (sampleType[row] === SampleType.onCpu ? each : 0)) };
  return { ...dataset, metrics: [time, { info: cpuMetric, rows }, ...others] };
}

/** Where the system's clocks were recorded, they decide what ran. */
export const applyClocks = memoize((dataset: Dataset): Dataset => {
  const { clocks } = dataset;
  if (!clocks || findMetric(dataset, cpuMetric.id) || clocks.readings.timeMs.length < 2) return withSampledCpu(dataset);
  return timeRows(dataset).takenAtMs && !isBiased(dataset)
    ? withClockMetrics(dataset, clocks)
    : measure(dataset, clocks);
});

export const hasMeasuredStates = memoize((dataset: Dataset): boolean => {
  const { sampleType } = timeRows(dataset);
  return !!sampleType && (sampleType.includes(SampleType.onCpu) || sampleType.includes(SampleType.offCpu));
});

/** Measured running time is shorter than inferred, so snapshots are compared by their clocks only if all have them. */
export const comparable = (datasets: Dataset[], { metric }: Query): Dataset[] =>
  datasets.every((each) => hasMeasuredStates(each) || each.description.timeLabel) ||
  !chooseMetric(datasets[0], { metric }).info.hasStates
    ? datasets
    : datasets.map((dataset) => dataset.withoutClocks ?? dataset);
