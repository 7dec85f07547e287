import { shareOf } from '../../../contract/format.ts';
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
import { splitTime } from './time-split.ts';

type CauseState = RouteDetails['causes'][number]['state'];

/** Where some requests' time goes: a state, the nearest of the user's methods, and what it awaited. Those two may be 0. */
export interface Cause {
  state: CauseState;
  caller: number;
  awaited: number;
  /** The time of writing the recording's own events, which is no method's. */
  isRecording: boolean;
  total: number;
}

/** Every row of thread time and of awaiting that has a request, with the number of its cause. */
interface CauseRows {
  causes: Pick<Cause, 'state' | 'caller' | 'awaited' | 'isRecording'>[];
  cause: Int32Array;
  request: Int32Array;
  weight: Float64Array;
}

const causeStates: CauseState[] = ['running', 'preempted', 'blocked', 'unknown', 'awaiting'];
const causeOfState = {
  [State.running]: 0,
  [State.preempted]: 1,
  [State.blocked]: 2,
  [State.idle]: 2,
  [State.unknown]: 3,
} as Record<number, number>;

export const listCauseRows = memoize((dataset: Dataset): CauseRows => {
  const [time, awaiting] = [timeRows(dataset), findMetric(dataset, awaitMetric.id)?.rows];
  const most = time.request ? time.node.length + (awaiting?.node.length ?? 0) : 0;
  const [cause, request, weight] = [new Int32Array(most), new Int32Array(most), new Float64Array(most)];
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
      weight[size++] = rows.weight[row];
    }
  }
  if (time.request) add(time, classifyThreads(dataset, defaultQuery));
  if (awaiting) add(awaiting);
  return { causes, cause: cause.subarray(0, size), request, weight };
});

/**
 * Where the time of these requests goes, longest first. A sample stands for more than the turn that it met, so the rows
 * only share out the parts of the split. A part that no sample met has no cause.
 */
export function sumCauses(dataset: Dataset, requests: Int32Array): Cause[] {
  const time = splitTime(dataset, requests);
  if (!time) return [];
  const isChosen = markSpans(routesOf(dataset), requests);
  const scale = scaleOf(routesOf(dataset), requests)?.time ?? 0;
  const { causes, cause, request, weight } = listCauseRows(dataset);
  const totals = new Float64Array(causes.length);
  // The events of calls and awaits cost nothing between their slices.
  for (let row = 0; row < cause.length; row++)
    if (isChosen[request[row]]) totals[cause[row]] += (causes[cause[row]].isRecording ? 1 : scale) * weight[row];
  const parts = { ...time, running: time.running - time.preempted };
  const partOf = (state: CauseState): CauseState => (state === 'unknown' ? 'blocked' : state);
  const seen = { running: 0, preempted: 0, blocked: 0, unknown: 0, awaiting: 0 };
  causes.forEach(({ state }, index) => (seen[partOf(state)] += totals[index]));
  return causes
    .map((each, index) => ({
      ...each,
      total: parts[partOf(each.state)] * shareOf(totals[index], seen[partOf(each.state)]),
    }))
    .filter(({ total }) => total > 0)
    .sort((a, b) => b.total - a.total);
}
