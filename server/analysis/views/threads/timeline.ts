import { threadStates } from '../../../contract/filters.ts';
import type { Query } from '../../../contract/query.ts';
import type { Timeline } from '../../../contract/schemas/insights.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { reshapeStacks } from '../../select/filters/reshape.ts';
import { Selection } from '../../select/filters/selection.ts';
import { selectShownSamples } from '../../select/filters/shown-samples.ts';
import { selectedFunctions } from '../../select/methods/groups.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import { markUserCode } from '../../select/methods/user-code.ts';
import { classifyThreads, State } from '../../derive/states/states.ts';
import { markStacks } from '../../select/tree/mark-stacks.ts';
import { Buckets } from './buckets.ts';
import { durationOf } from './duration.ts';
/** Adds each selected row to the buckets that `bucketsOf` gives for it, if any. */
function spreadRows(selection: Selection, bucketsOf: (row: number) => Buckets | undefined): void {
  const { weight, startMs } = selection.samples;
  for (let row = 0; startMs && row < weight.length; row++) {
    const amount = weight[row] * selection.shareOf(row);
    if (amount > 0) bucketsOf(row)?.add(startMs[row], selection.hasDurations ? weight[row] : 0, amount);
  }
}

/** Every state over the whole recording, since the strip is where a range is chosen. All other filters apply. */
export function buildTimeline(dataset: Dataset, query: Query): Timeline {
  const durationMs = durationOf(dataset);
  const byState = threadStates.map(() => new Buckets(durationMs));
  const selection = selectShownSamples(dataset, { ...query, state: 'all', range: null });
  const states = selection.metric.hasStates ? classifyThreads(dataset, query) : undefined;
  spreadRows(selection, (row) => byState[states ? states[row] : State.running]);
  const paused = new Buckets(durationMs);
  for (const pause of dataset.runtime?.pauses ?? []) paused.add(pause.startMs, pause.durationMs, pause.durationMs);
  const [active, blocked, idle, unknown, preempted] = byState.map(({ values }) => values);
  return { durationMs, active, blocked, idle, unknown, preempted, paused: paused.values };
}

/** When the selected method or group was on the stack, in the query's state and metric. */
export function findSelectedOverTime(dataset: Dataset, query: Query): number[] {
  const buckets = new Buckets(durationOf(dataset));
  const selection = new Selection(dataset, { ...query, range: null });
  const { tree, nodeMap } = reshapeStacks(dataset, query, selection.metric);
  const methods = methodsOf(dataset);
  const isSelected = new Uint8Array(methods.count);
  for (const fn of selectedFunctions({ methods, isUser: markUserCode(dataset, query) }, query)) isSelected[fn] = 1;
  const isUnder = markStacks(tree, isSelected);
  const { node } = selection.samples;
  spreadRows(selection, (row) => (isUnder[nodeMap ? nodeMap[node[row]] : node[row]] ? buckets : undefined));
  return buckets.values;
}
