import { keyOfQuery, sampleFilterNames, type Query } from '../../contract/query.ts';
import type { States } from '../../contract/schemas/basics.ts';
import type { ThreadList } from '../../contract/schemas/summary.ts';
import type { Page } from '../../contract/schemas/views.ts';
import type { Dataset } from '../../model/dataset.ts';
import { timeMetricId } from '../../model/time-metric.ts';
import { describeMetric } from '../filters/metric.ts';
import { Selection } from '../filters/selection.ts';
import { recentResults } from '../support/memo.ts';
import { nameThreads } from './names.ts';
import { State, classifyThreads } from './states.ts';

function sumStates(dataset: Dataset, query: Query): States[] {
  const selection = new Selection(dataset, { ...query, metric: timeMetricId, state: 'all', thread: [] });
  const { thread, weight } = selection.samples;
  const states = classifyThreads(dataset, query);
  const sums = new Float64Array(dataset.threads.length * 3);
  for (let row = 0; row < thread.length; row++)
    sums[thread[row] * 3 + states[row]] += weight[row] * selection.shareOf(row);
  return dataset.threads.map((_, index) => ({
    running: sums[index * 3 + State.running],
    blocked: sums[index * 3 + State.blocked],
    idle: sums[index * 3 + State.idle],
  }));
}

const recentStates = recentResults<Dataset, States[]>(4);

/** Each thread's time in the query's range, whichever threads are chosen. */
export const statesByThread = (dataset: Dataset, query: Query): States[] =>
  recentStates(
    dataset,
    keyOfQuery({ ...query, state: 'all', thread: [] }, [...sampleFilterNames, 'mine', 'notMine']),
    () => sumStates(dataset, query),
  );

/** Ordered by work done. Threads that did nothing in the range are left out, unless they are chosen. */
export function listThreads(dataset: Dataset, query: Query, { offset, limit }: Page): ThreadList {
  const names = nameThreads(dataset);
  const states = statesByThread(dataset, query);
  const rows = dataset.threads.map(({ id }, index) => ({
    id,
    name: names[index],
    total: states[index].running,
    states: states[index],
  }));

  const selection = new Selection(dataset, { ...query, thread: [] });
  const { metric } = selection;
  if (!metric.hasStates) {
    const { thread, weight } = selection.samples;
    for (const row of rows) row.total = 0;
    for (let row = 0; row < thread.length; row++) rows[thread[row]].total += weight[row] * selection.shareOf(row);
  }
  const shown = rows
    .filter(
      ({ id, total, states: { running, blocked, idle } }) =>
        total + running + blocked + idle > 0 || query.thread.includes(id),
    )
    .sort((a, b) => b.total - a.total || b.states.blocked - a.states.blocked || b.states.idle - a.states.idle);
  return { ...describeMetric(metric), rowCount: shown.length, rows: shown.slice(offset, offset + limit) };
}
