import { shareOf } from '../../../contract/format.ts';
import { defaultQuery } from '../../../contract/query.ts';
import type { TimeSplit } from '../../../contract/schemas/requests.ts';
import { timeRows, type Dataset } from '../../../model/dataset.ts';
import { none, SpanKind, type Turns } from '../../../model/spans.ts';
import { classifyThreads, State } from '../../derive/states/states.ts';
import { countUpTo, Groups } from '../../support/groups.ts';
import { memoize } from '../../support/memo.ts';
import { lengthOf, unite } from './intervals.ts';
import { routesOf, scaleOf } from './routes.ts';

type Part = [startMs: number, endMs: number];
type Wait = [...Part, isUnknown: boolean];

/** By span. */
type Splits = Record<Exclude<keyof TimeSplit, 'preempted'>, Float64Array>;

export const turnsByRequest = memoize(
  ({ turns, spans }: Dataset) => new Groups(turns?.request ?? new Int32Array(), spans?.kind.length ?? 0),
);

const isRunning = (state: number): boolean => state === State.running || state === State.preempted;

/** By turn, the parts in which its thread waited, in time order. */
function findWaits(dataset: Dataset, turns: Turns): Map<number, Wait[]> {
  const { thread, weight, startMs, request } = timeRows(dataset);
  const states = classifyThreads(dataset, defaultQuery);
  const turnsOf = new Groups(turns.thread, dataset.threads.length);
  const waits = new Map<number, Wait[]>();
  for (let row = 0; request && startMs && row < thread.length; row++) {
    if (request[row] === none || isRunning(states[row])) continue;
    const [own, endMs] = [turnsOf.of(thread[row]), startMs[row] + weight[row]];
    for (
      let index = countUpTo(own, turns.endMs, startMs[row]);
      index < own.length && turns.startMs[own[index]] < endMs;
      index++
    ) {
      const turn = own[index];
      if (turns.request[turn] !== request[row]) continue;
      if (!waits.has(turn)) waits.set(turn, []);
      waits
        .get(turn)
        ?.push([
          Math.max(startMs[row], turns.startMs[turn]),
          Math.min(endMs, turns.endMs[turn]),
          states[row] === State.unknown,
        ]);
    }
  }
  return waits;
}

/** What is left of a turn without these waits. */
function without([startMs, endMs]: Part, waits: Wait[]): Part[] {
  const left: Part[] = [];
  let atMs = startMs;
  for (const [fromMs, toMs] of waits) {
    left.push([atMs, Math.min(fromMs, endMs)]);
    atMs = Math.max(atMs, toMs);
  }
  return [...left, [atMs, endMs]];
}

/** The time between two moments that any of these turns covers. */
function heldWithin({ startMs, endMs }: Turns, rows: Int32Array, fromMs: number, toMs: number): number {
  let heldMs = 0;
  const ordered = rows.every((turn, at) => !at || startMs[rows[at - 1]] <= startMs[turn])
    ? rows
    : rows.toSorted((a, b) => startMs[a] - startMs[b]);
  for (let index = 0, atMs = fromMs; index < ordered.length; index++) {
    const untilMs = Math.min(endMs[ordered[index]], toMs);
    heldMs += Math.max(0, untilMs - Math.max(startMs[ordered[index]], atMs));
    atMs = Math.max(atMs, untilMs);
  }
  return heldMs;
}

/** By span, the weight of its samples on a core, ready to run and waiting. Also that of the whole process on a core. */
const weighSamples = memoize((dataset: Dataset) => {
  const { weight, request } = timeRows(dataset);
  const states = classifyThreads(dataset, defaultQuery);
  const [onCore, ready, waiting] = [0, 1, 2].map(() => new Float64Array(routesOf(dataset).durationMs.length));
  let processMs = 0;
  request?.forEach((span, row) => {
    const column = states[row] === State.running ? onCore : states[row] === State.preempted ? ready : waiting;
    if (column === onCore) processMs += weight[row];
    if (span !== none) column[span] += weight[row];
  });
  return { onCore, ready, waiting, processMs };
});

/** With this much of its own sampled, a request needs no others to say how it spent its turns. */
const enoughSampledMs = 60;

/**
 * Exact and sliced samples' rows lie only near their moment, so they say how much of a request's turns ran, but not which part.
 * Most requests meet few samples or none, and go by those of their route that held a thread about as long.
 */
function estimateRunningShares(dataset: Dataset, turnsMs: Float64Array): Float64Array {
  const { name } = routesOf(dataset).spans;
  const { onCore, ready, waiting } = weighSamples(dataset);
  const ran = onCore.map((ms, span) => ms + ready[span]);
  const sampled = ran.map((ms, span) => ms + waiting[span]);
  const poolsOf = (span: number): string[] => [
    `${name[span]} ${Math.round(Math.log2(turnsMs[span]))}`,
    `${name[span]}`,
  ];
  const pools = new Map<string, [ran: number, sampled: number]>();
  sampled.forEach((ms, span) => {
    for (const key of ms > 0 ? poolsOf(span) : []) {
      const [ranMs, sampledMs] = pools.get(key) ?? [0, 0];
      pools.set(key, [ranMs + ran[span], sampledMs + ms]);
    }
  });
  return sampled.map((ms, span) => {
    const [alike, ofRoute] = poolsOf(span).map((key) => pools.get(key));
    const [ranMs, sampledMs] = ms >= enoughSampledMs ? [ran[span], ms] : (alike ?? ofRoute ?? [1, 1]);
    return ranMs / sampledMs;
  });
}

/** Where work runs in parallel, a moment is running if any thread runs, and else blocked if any thread is held. */
const splitRequests = memoize((dataset: Dataset): Splits | undefined => {
  const { turns } = dataset;
  if (!turns) return undefined;
  const { spans, durationMs } = routesOf(dataset);
  const [running, blocked, awaiting, unknown] = [0, 1, 2, 3].map(() => new Float64Array(durationMs.length));
  const turnsMs = new Float64Array(durationMs.length);
  turns.request.forEach((span, turn) => {
    if (span !== none) turnsMs[span] += turns.endMs[turn] - turns.startMs[turn];
  });
  const shares = timeRows(dataset.withoutClocks ?? dataset).takenAtMs && estimateRunningShares(dataset, turnsMs);
  const waits = shares ? new Map<number, Wait[]>() : findWaits(dataset, turns);
  const turnsOf = turnsByRequest(dataset);
  for (let span = 0; span < durationMs.length; span++) {
    if (spans.kind[span] !== SpanKind.request || !spans.isFollowed[span]) continue;
    const rows = turnsOf.of(span);
    const heldMs = heldWithin(turns, rows, spans.startMs[span], spans.endMs[span]);
    // Most requests of a large trace met no sample of a wait.
    if (!waits.size || !rows.some((turn) => waits.has(turn))) {
      running[span] = Math.min(heldMs, turnsMs[span] * (shares?.[span] ?? 1));
      blocked[span] = heldMs - running[span];
      awaiting[span] = Math.max(0, durationMs[span] - heldMs);
      continue;
    }
    const own = Array.from(rows);
    const partOf = (turn: number): Part => [
      Math.max(turns.startMs[turn], spans.startMs[span]),
      Math.min(turns.endMs[turn], spans.endMs[span]),
    ];
    const lengthWithout = (isLeftOut: (wait: Wait) => boolean): number =>
      lengthOf(unite(own.flatMap((turn) => without(partOf(turn), waits.get(turn)?.filter(isLeftOut) ?? []))));
    running[span] = lengthWithout(() => true);
    unknown[span] = lengthWithout(([, , isUnknown]) => !isUnknown) - running[span];
    blocked[span] = Math.max(0, heldMs - running[span]);
    awaiting[span] = Math.max(0, durationMs[span] - heldMs);
  }
  return { running, blocked, awaiting, unknown };
});

/** The time of these requests together; undefined where the recording has no task events for them. */
export function splitTime(dataset: Dataset, requests: ArrayLike<number>): TimeSplit | undefined {
  const splits = splitRequests(dataset);
  const scale = scaleOf(routesOf(dataset), requests);
  if (!splits || !scale) return undefined;
  const sum = (column: Float64Array): number => {
    let total = 0;
    for (let index = 0; index < requests.length; index++) total += column[requests[index]];
    return scale.time * total;
  };
  const samples = weighSamples(dataset);
  const [running, onCore, ready] = [splits.running, samples.onCore, samples.ready].map(sum);
  // Much of a thread's wait for a core comes before its turn, so only what the work leaves of the turns counts.
  const workMs = Math.min(samples.processMs, Math.max(onCore, running * shareOf(onCore, onCore + ready)));
  return {
    running,
    preempted: ready ? Math.max(0, running - workMs) : 0,
    blocked: sum(splits.blocked),
    awaiting: sum(splits.awaiting),
    unknown: Math.max(0, sum(splits.unknown)),
  };
}
