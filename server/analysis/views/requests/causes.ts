import { defaultQuery } from '../../../contract/query.ts';
import type { RouteDetails } from '../../../contract/schemas/requests.ts';
import { Role } from '../../../dotnet/frame-roles.ts';
import { findMetric, timeRows, type Dataset, type Samples } from '../../../model/dataset.ts';
import { none } from '../../../model/spans.ts';
import { awaitMetric } from '../../derive/awaits/follow-awaits.ts';
import { classifyFrames } from '../../select/methods/roles.ts';
import { classifyThreads, State } from '../../derive/states/states.ts';
import { memoize } from '../../support/memo.ts';
import { markStacks } from '../../select/tree/mark-stacks.ts';
import { awaitedAt, callersOf } from './callers.ts';
import { markSpans, routesOf, scaleOf } from './routes.ts';

type CauseState = RouteDetails['causes'][number]['state'];

/** Where some requests' time goes: a state, the nearest of the user's methods, and what it awaited. Those two may be 0. */
export interface Cause {
  state: CauseState;
  caller: number;
  awaited: number;
  /** The time of writing the recording's own events, which is no method's. */
  isRecording: boolean;
  total: number;
  /** The part of `total` in which a thread was ready to run, but had no core or was paused. */
  preempted: number;
}

/** Every row of thread time and of awaiting that has a request, with the number of its cause. */
interface CauseRows {
  causes: Pick<Cause, 'state' | 'caller' | 'awaited' | 'isRecording'>[];
  cause: Int32Array;
  request: Int32Array;
  weight: Float64Array;
  isPreempted: Uint8Array;
}

const causeStates: CauseState[] = ['running', 'blocked', 'unknown', 'awaiting'];
const causeOfState = {
  [State.running]: 0,
  [State.preempted]: 0,
  [State.blocked]: 1,
  [State.idle]: 1,
  [State.unknown]: 2,
} as Record<number, number>;

export const listCauseRows = memoize((dataset: Dataset): CauseRows => {
  const [time, awaiting] = [timeRows(dataset), findMetric(dataset, awaitMetric.id)?.rows];
  const most = time.request ? time.node.length + (awaiting?.node.length ?? 0) : 0;
  const [cause, request, weight, isPreempted] = [
    new Int32Array(most),
    new Int32Array(most),
    new Float64Array(most),
    new Uint8Array(most),
  ];
  const callers = callersOf(dataset);
  const isProfiler = Uint8Array.from(classifyFrames(dataset), (roles) => Number((roles & Role.profiles) !== 0));
  const inRecording = markStacks(dataset.tree, isProfiler);
  const functionCount = dataset.functions.name.length;
  const numbers = new Map<number, number>();
  const causes: CauseRows['causes'] = [];
  let size = 0;

  function add(rows: Samples, states?: Uint8Array): void {
    const nodes = rows.asyncNode ?? rows.node;
    for (let row = 0; rows.request && row < nodes.length; row++) {
      if (rows.request[row] === none) continue;
      const state = states ? causeOfState[states[row]] : causeStates.length - 1;
      const isRecording = !!states && inRecording[rows.node[row]] === 1;
      const [caller, awaited] = [isRecording ? 0 : callers[nodes[row]], states ? 0 : awaitedAt(dataset, nodes[row])];
      const key = isRecording ? -1 - state : (caller * functionCount + awaited) * causeStates.length + state;
      if (!numbers.has(key))
        numbers.set(key, causes.push({ state: causeStates[state], caller, awaited, isRecording }) - 1);
      cause[size] = numbers.get(key) as number;
      request[size] = rows.request[row];
      isPreempted[size] = Number(states?.[row] === State.preempted);
      weight[size++] = rows.weight[row];
    }
  }
  if (time.request) add(time, classifyThreads(dataset, defaultQuery));
  if (awaiting) add(awaiting);
  return { causes, cause: cause.subarray(0, size), request, weight, isPreempted };
});

/** Where the time of these requests goes, longest first. */
export function sumCauses(dataset: Dataset, requests: Int32Array): Cause[] {
  const isChosen = markSpans(routesOf(dataset), requests);
  const scale = scaleOf(routesOf(dataset), requests)?.time ?? 0;
  const { causes, cause, request, weight, isPreempted } = listCauseRows(dataset);
  const [totals, preempted] = [0, 1].map(() => new Float64Array(causes.length));
  for (let row = 0; row < cause.length; row++) {
    if (!isChosen[request[row]]) continue;
    totals[cause[row]] += scale * weight[row];
    if (isPreempted[row]) preempted[cause[row]] += scale * weight[row];
  }
  return causes
    .flatMap((each, index) => (totals[index] > 0 ? { ...each, total: totals[index], preempted: preempted[index] } : []))
    .sort((a, b) => b.total - a.total);
}
