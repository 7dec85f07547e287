import { defaultQuery } from '../../../contract/query.ts';
import { timeRows, type Dataset } from '../../../model/dataset.ts';
import { isDefaultOwnership, type Ownership } from '../../select/methods/user-code.ts';
import { memoize } from '../../support/memo.ts';
import { Activity, isRunning } from './activity.ts';
import { inferActivities } from './infer.ts';
import { holdsUpWork, readStackContexts } from './stack-context.ts';

/** In the order of `threadStates`. */
export const State = { running: 0, blocked: 1, idle: 2, unknown: 3, preempted: 4 } as const;

function classify(dataset: Dataset, contexts: Uint16Array): Uint8Array {
  const { node } = timeRows(dataset);
  const activities = inferActivities(dataset);
  const states = new Uint8Array(node.length);
  for (let row = 0; row < node.length; row++) {
    const activity = activities[row];
    if (isRunning(activity)) continue;
    if (activity === Activity.unknown) states[row] = State.unknown;
    else if (activity === Activity.preempted) states[row] = State.preempted;
    else if (activity === Activity.absent) states[row] = State.idle;
    else states[row] = holdsUpWork(contexts[node[row]]) ? State.blocked : State.idle;
  }
  return states;
}

const statesByContexts = memoize((dataset: Dataset) => memoize((contexts: Uint16Array) => classify(dataset, contexts)));
const defaultStatesOf = memoize((dataset: Dataset) => classify(dataset, readStackContexts(dataset, defaultQuery)));

/** The state of each row of the time metric. */
export const classifyThreads = (dataset: Dataset, ownership: Ownership): Uint8Array =>
  isDefaultOwnership(ownership)
    ? defaultStatesOf(dataset)
    : statesByContexts(dataset)(readStackContexts(dataset, ownership));
