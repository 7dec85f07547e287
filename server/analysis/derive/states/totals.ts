import { threadStates, type ThreadState } from '../../../contract/filters.ts';
import { filterNames, keyOfQuery, type Query } from '../../../contract/query.ts';
import type { States } from '../../../contract/schemas/basics.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { timeMetricId } from '../../../model/time-metric.ts';
import { selectShownSamples } from '../../select/filters/shown-samples.ts';
import { recentResults } from '../../support/memo.ts';
import { sumOf } from '../../support/sums.ts';
import { classifyThreads, State } from './states.ts';

const statesFrom = (amountOf: (state: ThreadState) => number): States =>
  Object.fromEntries(threadStates.map((state) => [state, amountOf(state)])) as States;

function sumStates(dataset: Dataset, query: Query): States[] {
  const selection = selectShownSamples(dataset, { ...query, metric: timeMetricId, state: 'all', thread: [] });
  const { thread, weight } = selection.samples;
  const states = classifyThreads(dataset, query);
  const sums = threadStates.map(() => new Float64Array(dataset.threads.length));
  for (let row = 0; row < thread.length; row++) sums[states[row]][thread[row]] += weight[row] * selection.shareOf(row);
  return dataset.threads.map((_, index) => statesFrom((state) => sums[State[state]][index]));
}

const recentStates = recentResults<Dataset, States[]>(4);

/** Each thread's time under the query's filters, whichever state and threads are chosen. */
export const statesByThread = (dataset: Dataset, query: Query): States[] =>
  recentStates(
    dataset,
    keyOfQuery(
      { ...query, state: 'all', thread: [] },
      filterNames.filter((name) => name !== 'snapshot' && name !== 'metric'),
    ),
    () => sumStates(dataset, query),
  );

/** The time of the chosen threads under the query's other filters. */
export function stateTotals(dataset: Dataset, query: Query): States {
  const chosen = statesByThread(dataset, query).filter(
    (_, index) => !query.thread.length || query.thread.includes(dataset.threads[index].id),
  );
  return statesFrom((state) => sumOf(chosen, (each) => each[state]));
}
