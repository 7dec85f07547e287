import type { MetricInfo } from '../../../contract/schemas/basics.ts';
import type { Dataset, Metric, Samples } from '../../../model/dataset.ts';
import { none } from '../../../model/spans.ts';
import { makeColumn, rowsWhere } from '../../support/columns.ts';
import { memoize } from '../../support/memo.ts';
import { AsyncStacks } from './async-stacks.ts';
import { assignRows } from './assign-rows.ts';
import { listAwaitRows } from './await-rows.ts';
import { StreamedBodies } from './bodies.ts';
import { findCauses } from './causes.ts';
import { orderRows, pickRows } from './order-rows.ts';
import { findStreams } from './streams.ts';

export const awaitMetric: MetricInfo = {
  id: 'await',
  label: 'Awaiting',
  unit: 'milliseconds',
  counts: 'events',
  overlaps: true,
  pprofType: 'delay',
};

export const latencyMetric: MetricInfo = { ...awaitMetric, id: 'latency', label: 'Time in requests', counts: 'none' };

/** The samples of requests, whatever their state, and their awaits. The time for which a stream is open is no latency. */
function listLatencyRows(time: Samples, awaiting: Samples, isStream?: Uint8Array): Samples {
  const parts = [time, awaiting].map((rows) =>
    pickRows(
      rows,
      rowsWhere(rows.node.length, (row) => rows.request?.[row] !== none && !isStream?.[rows.request?.[row] ?? none]),
    ),
  );
  const concat = <Column extends Int32Array | Float64Array>(
    Type: new (length: number) => Column,
    columnOf: (rows: Samples) => Column | undefined,
  ): Column => {
    const column = new Type(parts[0].node.length + parts[1].node.length);
    parts.forEach((rows, index) => column.set(columnOf(rows) ?? [], index * parts[0].node.length));
    return column;
  };
  return orderRows({
    node: concat(Int32Array, ({ asyncNode, node }) => asyncNode ?? node),
    thread: concat(Int32Array, ({ thread }) => thread),
    request: concat(Int32Array, ({ request }) => request),
    lineFrame: concat(Int32Array, ({ lineFrame, node }) => lineFrame ?? new Int32Array(node.length).fill(none)),
    lineJoin: concat(Int32Array, ({ lineJoin }) => lineJoin),
    weight: concat(Float64Array, ({ weight }) => weight),
    startMs: concat(Float64Array, ({ startMs }) => startMs),
  });
}

/**
 * Where task events were recorded: the dataset with each row's request and async stack, and the metrics `await` and
 * `latency`. Its spans have async stacks too, and streamed bodies.
 */
export const followAwaits = memoize((recorded: Dataset): Dataset => {
  const { awaits, resumes, spans, ...rest } = recorded;
  if (!awaits || !resumes) return recorded;
  const requests = makeColumn(awaits.span.length, (row) =>
    spans && awaits.span[row] !== none ? spans.request[awaits.span[row]] : none,
  );
  const stacks = new AsyncStacks(recorded, awaits, resumes, requests);
  const bodies = spans && new StreamedBodies(spans, awaits);
  const isStream = spans && findStreams(recorded, spans, awaits);
  const causes = findCauses(recorded, awaits, requests, stacks, bodies);
  const metrics: Metric[] = recorded.metrics.map((metric) => ({
    ...metric,
    rows: assignRows(recorded, metric, stacks),
  }));
  const awaiting = listAwaitRows({ dataset: recorded, awaits, requests, causes, stacks });
  const latency = listLatencyRows(metrics[0].rows, awaiting, isStream);
  if (awaiting.node.length) metrics.push({ info: awaitMetric, rows: awaiting });
  if (latency.node.length) metrics.push({ info: latencyMetric, rows: latency });
  const spanNodes =
    spans &&
    makeColumn(spans.node.length, (span) =>
      stacks.join(spans.node[span], spans.thread[span], spans.startMs[span], spans.request[span]),
    );

  const { tree, renumbered } = stacks.builder.finish();
  for (const nodes of [spanNodes, causes.node, ...metrics.flatMap(({ rows }) => [rows.node, rows.asyncNode])])
    for (let row = 0; nodes && row < nodes.length; row++) nodes[row] = renumbered[nodes[row]];
  const { startMs, endMs } = awaits;
  return {
    ...rest,
    spans: spans &&
      spanNodes &&
      bodies &&
      isStream && { ...spans, node: spanNodes, endMs: bodies.endMs, bodyMs: bodies.bodyMs, isStream },
    innerAwaits: {
      node: causes.node,
      request: makeColumn(requests.length, (row) => (causes.isOuter[row] ? none : requests[row])),
      startMs,
      endMs,
    },
    lineJoins: stacks.lineJoins.joins,
    functions: stacks.functions,
    tree,
    metrics: metrics as Dataset['metrics'],
  };
});
