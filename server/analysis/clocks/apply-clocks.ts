import { defaultQuery, type Query } from '../../contract/query.ts';
import type { MetricInfo } from '../../contract/schemas/basics.ts';
import { findMetric, SampleType, timeRows, type Clocks, type Dataset, type Metric } from '../../model/dataset.ts';
import { chooseMetric } from '../filters/metric.ts';
import { classifyFrames } from '../methods/roles.ts';
import { hasReliableSampleTypes, isManagedSample } from '../states/sample-types.ts';
import { Context, knownWait, readStackContexts } from '../states/stack-context.ts';
import { memoize } from '../support/memo.ts';
import { sumColumn } from '../support/sums.ts';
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

/** Adds what the process used beyond its threads' clocks: the time of threads that ended between two readings. */
function addEndedThreads(rows: DerivedRows, { readings, threads }: Clocks, thread: number, node: number): boolean {
  const leftMs = readings.processMs.slice();
  threads.interval.forEach((interval, row) => (leftMs[interval] -= threads.cpuMs[row]));
  // The two kinds of clock tick at different moments, so only their difference over the whole recording counts.
  const totalMs = sumColumn(leftMs);
  if (totalMs < Math.max(20, sumColumn(readings.processMs) / 100)) return false;
  const scale = totalMs / sumColumn(leftMs.map((each) => Math.max(0, each)));
  leftMs.forEach(
    (each, interval) => each > 0 && rows.addStackless(thread, node, readings.timeMs[interval], each * scale),
  );
  return true;
}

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
  const hasEnded = addEndedThreads(cpuRows, clocks, dataset.threads.length, nodes.ended);
  const toMetric = (info: MetricInfo, rows: DerivedRows): Metric => ({ info, rows: rows.finish({ counts: false }) });
  const clockMetrics = [toMetric(cpuMetric, cpuRows), ...(queueRows.size ? [toMetric(runQueueMetric, queueRows)] : [])];
  return {
    ...dataset,
    threads: hasEnded ? [...dataset.threads, { id: 'ended', name: 'Short-lived threads' }] : dataset.threads,
    metrics: [
      { info: time.info, rows: splitTimeRows(time.rows, slices, kinds, cpuMs, queueMs) },
      // Without samples they have no stacks to show, so any other metric opens first.
      ...(sampled.size ? [...clockMetrics, ...otherMetrics] : [...otherMetrics, ...clockMetrics]),
    ],
    withoutClocks: recorded,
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
export const applyClocks = memoize((dataset: Dataset): Dataset =>
  dataset.clocks && !dataset.withoutClocks && dataset.clocks.readings.timeMs.length > 1
    ? measure(dataset, dataset.clocks)
    : withSampledCpu(dataset),
);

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
