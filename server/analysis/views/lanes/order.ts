import { filterNames, keyOfQuery, type Query } from '../../../contract/query.ts';
import { totalOfStates } from '../../../contract/states.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { chooseMetric } from '../../select/filters/metric.ts';
import { selectShownSamples } from '../../select/filters/shown-samples.ts';
import { statesByThread } from '../../derive/states/totals.ts';
import { recentResults } from '../../support/memo.ts';

const recentTotals = recentResults<Dataset, Float64Array>(3);

function totalsByThread(dataset: Dataset, query: Query): Float64Array {
  // The toolbar has asked for these already.
  if (chooseMetric(dataset, query).info.hasStates)
    return Float64Array.from(statesByThread(dataset, query), totalOfStates);
  const ofAll = { ...query, thread: [] };
  return recentTotals(dataset, keyOfQuery(ofAll, filterNames), () => {
    const selection = selectShownSamples(dataset, ofAll);
    const { thread, weight } = selection.samples;
    const totals = new Float64Array(dataset.threads.length);
    for (let row = 0; row < thread.length; row++) totals[thread[row]] += weight[row] * selection.shareOf(row);
    return totals;
  });
}

const recentOrders = recentResults<Dataset, number[]>(2);

function busiestFirst(dataset: Dataset, query: Query): number[] {
  const totals = totalsByThread(dataset, query);
  const states = chooseMetric(dataset, query).info.hasStates ? statesByThread(dataset, query) : undefined;
  const byStates = (a: number, b: number): number | undefined =>
    states &&
    (states[b].running - states[a].running ||
      states[b].unknown - states[a].unknown ||
      states[b].blocked - states[a].blocked);
  return [...totals.keys()].sort((a, b) => byStates(a, b) || totals[b] - totals[a] || a - b);
}

/**
 * The threads that get a lane: those with anything in the range, and those that are chosen or open. The order is that of
 * the whole recording, so that zooming does not shuffle them.
 */
export function orderLanes(dataset: Dataset, query: Query): number[] {
  const whole: Query = { ...query, range: null, thread: [], state: 'all' };
  const order = recentOrders(dataset, keyOfQuery(whole, filterNames), () => busiestFirst(dataset, whole));
  const totals = totalsByThread(dataset, query);
  const [chosen, open] = [new Set(query.thread), new Set(query.lane)];
  return order.filter((thread) => {
    const { id } = dataset.threads[thread];
    return chosen.size ? chosen.has(id) : totals[thread] > 0 || open.has(id);
  });
}
