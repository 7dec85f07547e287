import type { ThreadState } from '../../../contract/filters.ts';
import { type Query } from '../../../contract/query.ts';
import type { ThreadList } from '../../../contract/schemas/summary.ts';
import type { Page } from '../../../contract/schemas/views.ts';
import { totalOfStates } from '../../../contract/states.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { describeMetric } from '../../select/filters/metric.ts';
import { selectShownSamples } from '../../select/filters/shown-samples.ts';
import { statesByThread } from '../../derive/states/totals.ts';
import { firstInOrder } from '../../support/first-in-order.ts';
import { nameThreads } from './names.ts';
import { findLongestWaits } from './waits.ts';

/** Ordered by their total in the query's metric and state. Threads without any time are left out, unless they are chosen. */
export function listThreads(dataset: Dataset, query: Query, { offset, limit }: Page): ThreadList {
  const names = nameThreads(dataset);
  const states = statesByThread(dataset, query);
  const selection = selectShownSamples(dataset, { ...query, thread: [] });
  const { thread, weight } = selection.samples;
  const totals = new Float64Array(dataset.threads.length);
  for (let row = 0; row < thread.length; row++) totals[thread[row]] += weight[row] * selection.shareOf(row);

  const shown = [...totals.keys()].filter(
    (each) => totals[each] + totalOfStates(states[each]) > 0 || query.thread.includes(dataset.threads[each].id),
  );
  const by = (state: ThreadState, a: number, b: number): number => states[b][state] - states[a][state];
  const order = (a: number, b: number): number =>
    totals[b] - totals[a] ||
    by('running', a, b) ||
    by('unknown', a, b) ||
    by('blocked', a, b) ||
    by('idle', a, b) ||
    a - b;
  const page = firstInOrder(shown, offset + limit, order).slice(offset);
  const waits = findLongestWaits(dataset, query, page);
  return {
    ...describeMetric(selection.metric),
    rowCount: shown.length,
    rows: page.map((each) => ({
      id: dataset.threads[each].id,
      name: names[each],
      total: totals[each],
      states: states[each],
      waitsIn: waits.get(each) ?? '',
    })),
  };
}
