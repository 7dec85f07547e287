import { type Query } from '../../contract/query.ts';
import type { ThreadList } from '../../contract/schemas/summary.ts';
import type { Page } from '../../contract/schemas/views.ts';
import { totalOfStates } from '../../contract/states.ts';
import type { Dataset } from '../../model/dataset.ts';
import { describeMetric } from '../filters/metric.ts';
import { Selection } from '../filters/selection.ts';
import { statesByThread } from '../states/totals.ts';
import { nameThreads } from './names.ts';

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
    .filter(({ id, total, states }) => total + totalOfStates(states) > 0 || query.thread.includes(id))
    .sort(
      (a, b) =>
        b.total - a.total ||
        b.states.unknown - a.states.unknown ||
        b.states.blocked - a.states.blocked ||
        b.states.idle - a.states.idle,
    );
  return { ...describeMetric(metric), rowCount: shown.length, rows: shown.slice(offset, offset + limit) };
}
