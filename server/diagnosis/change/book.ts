import { awaitMetric } from '../../analysis/derive/awaits/follow-awaits.ts';
import { reshapeStacks } from '../../analysis/select/filters/reshape.ts';
import { Selection } from '../../analysis/select/filters/selection.ts';
import { recentResults } from '../../analysis/support/memo.ts';
import { sumOf } from '../../analysis/support/sums.ts';
import type { Comparison } from '../../analysis/views/compare/comparison.ts';
import type { Run } from '../../analysis/views/compare/runs.ts';
import { chooseRequests, markSpans, routesOf } from '../../analysis/views/requests/routes.ts';
import { durationOf } from '../../analysis/views/threads/duration.ts';
import { shareOf } from '../../contract/format.ts';
import { defaultQuery, keyOfQuery } from '../../contract/query.ts';
import type { Mechanism } from '../../contract/schemas/diagnosis.ts';
import { findMetric, type Dataset } from '../../model/dataset.ts';
import { none } from '../../model/spans.ts';
import { amountOf, countUnderWay, sumBy, where, type Entry, type TimeLedger } from '../ledgers/entry.ts';
import { bookTime } from '../ledgers/time.ts';
import { readUserStacks, type UserStacks } from '../ledgers/user-stacks.ts';
import { changes, least } from '../thresholds.ts';
import { mostTimedRows, type Basis } from './basis.ts';
import { isOnProcessor, shareElapsed } from './elapsed.ts';
import { commonMix, weighByMix } from './route-mix.ts';

/** `worked` is its time on threads or in awaits, of which only `amount` has elapsed if others went on beside it. */
export type Booking = {
  node: number;
  mechanism?: Mechanism;
  isWork: boolean;
  isAwait?: boolean;
  /** A wait for a lock that is charged to the holder. */
  isHeld?: boolean;
  amount: number;
  worked: number;
};

/** One run's ledger, scaled to the comparison's unit of work. */
export interface Booked {
  stacks: UserStacks;
  bookings: Booking[];
  /** Of the time in which it wanted a core, the share in which it had none. */
  crowding: number;
  /** That wait itself, where the other waits can hold some of it. */
  ready: number;
  /** How many threads wanted a core, on average. */
  load: number;
  /** Waiting of the working threads that is not counted, since it may be rest. */
  resting: number;
  /** The threads' waiting for locks, little of which elapses while the holder runs. */
  locked: number;
  /** Whether the pool's threads often blocked on as many as there are cores, which is all that it starts at once. */
  fillsPool?: boolean;
}

function bookMetric({ dataset, query, factor, pace, profile }: Run): Booked {
  const selection = new Selection(dataset, { ...query, metric: profile.metric.id });
  const { nodeMap } = reshapeStacks(dataset, query, selection.metric);
  const { node, weight } = selection.samples;
  const sums = new Map<number, number>();
  node.forEach((stack, row) => {
    const amount = (nodeMap?.[stack] ?? 0) < 0 ? 0 : factor * pace * weight[row] * selection.shareOf(row);
    if (amount) sums.set(stack, (sums.get(stack) ?? 0) + amount);
  });
  const bookings = [...sums].map(([stack, amount]) => ({ node: stack, isWork: true, amount, worked: amount }));
  return { stacks: readUserStacks(dataset, query), bookings, crowding: 0, ready: 0, load: 0, resting: 0, locked: 0 };
}

const recentLedgers = recentResults<Dataset, TimeLedger>(1);

/** The part of an entry that the query's range and requests choose. */
function chooser({ dataset, query }: Run): (entry: Entry) => Entry[] {
  const isChosen = query.request ? markSpans(routesOf(dataset), chooseRequests(dataset, query).requests) : undefined;
  const [fromMs, toMs] = query.range ?? [-Infinity, Infinity];
  return (entry) => {
    if (isChosen && !isChosen[entry.request]) return [];
    if (!query.range) return [entry];
    if (entry.startMs < 0)
      return [{ ...entry, amount: entry.amount * Math.min(1, shareOf(toMs - fromMs, durationOf(dataset)) || 1) }];
    const startMs = Math.max(fromMs, entry.startMs);
    const lengthMs = Math.min(toMs, entry.startMs + entry.lengthMs) - startMs;
    return lengthMs > 0 ? [{ ...entry, startMs, lengthMs, amount: (entry.amount * lengthMs) / entry.lengthMs }] : [];
  };
}

/** By stack, how much longer the awaits of requests lasted than their share of the requests' time. */
function measureAwaitOverlap(dataset: Dataset): (node: number) => number {
  const [{ innerAwaits: awaits, spans }, rows] = [dataset, findMetric(dataset, awaitMetric.id)?.rows];
  if (!awaits || !spans || !rows?.request) return () => 1;
  const [lasted, shared] = [0, 1].map(() => new Float64Array(dataset.tree.fn.length));
  awaits.request.forEach((request, row) => {
    if (spans.isFollowed[request])
      lasted[awaits.node[row]] += Math.max(0, Math.min(awaits.endMs[row], spans.endMs[request]) - awaits.startMs[row]);
  });
  rows.request.forEach((request, row) => request !== none && (shared[rows.node[row]] += rows.weight[row]));
  return (node) => Math.max(1, shareOf(lasted[node], shared[node]));
}

function fillsPool({ dataset, entries, hasClients }: TimeLedger): boolean {
  const blocked = entries.filter(
    ({ isInWork, state, mechanism, startMs }) =>
      isInWork && startMs >= 0 && (state === 'blocks' || mechanism === 'lock'),
  );
  if (!hasClients || amountOf(blocked) < least.majorShare * amountOf(entries)) return false;
  const starts = Float64Array.from(blocked, ({ startMs }) => startMs);
  const counts = countUnderWay(
    starts,
    starts.map((atMs, index) => atMs + blocked[index].lengthMs),
  );
  const { coreCount = Infinity } = dataset.description;
  return counts.filter((count) => count >= coreCount).length > least.majorShare * counts.length;
}

function bookLedger(run: Run, { runs, scale }: Comparison, { measure, work }: Basis): Booked {
  const { dataset, query, factor, pace } = run;
  const { measured, mine, notMine, range } = query;
  const ledger = recentLedgers(dataset, `${measure} ${keyOfQuery(query, ['measured', 'mine', 'notMine'])}`, () =>
    bookTime(dataset, { ...defaultQuery, measured, mine, notMine }, measure === 'elapsed' ? mostTimedRows : undefined),
  );
  // The runtime's own threads hold up no one, and a service's warming up and idle spinning follow no request.
  const counts = ({ family, mechanism, node, seenAt }: Entry): boolean =>
    mechanism !== 'recording' &&
    !(family === 'runtime' && node > 0 && mechanism === 'compiling') &&
    !(work !== 'same' && (family === 'start' || (mechanism === 'spinning' && !ledger.stacks.method[seenAt])));
  const [entries, resting] = [ledger.entries, ledger.resting].map((some) => some.filter(counts).flatMap(chooser(run)));
  const weigh = scale === 'per-request' && !query.request ? weighByMix(run, commonMix(runs), ledger) : () => 1;
  const windows = measured ? (dataset.measuredMs ?? []).map(([start, end]): [number, number] => [start, end]) : [];
  const amounts =
    measure === 'elapsed'
      ? shareElapsed(ledger, [...entries, ...resting], windows, range ?? undefined)
      : entries.map((entry): [Entry, number] => [entry, entry.amount]);

  const isWork = (entry: Entry): boolean => isOnProcessor(entry) && (measure === 'elapsed' || !entry.isPaused);
  const ran = entries.filter(isWork);
  const [ranMs, ranByThread] = [amountOf(ran), new Map(sumBy(ran, ({ thread }) => thread))];
  // A wait for a core has no request, so it goes by the whole recording.
  const crowding = shareOf(
    amountOf(where(ledger.entries, 'core')),
    amountOf(where(ledger.entries, 'core', 'runs', 'spinning')),
  );
  const readyMs = (ranMs * crowding) / (1 - crowding || 1);
  // No clock counts the time that a virtual machine's host takes, so it looks like waiting.
  const { stolenShare = 0 } = dataset.description;
  const stolenMs = (changes.stolenMargin * ranMs * stolenShare) / (1 - stolenShare);
  const overlapOf = measureAwaitOverlap(dataset);
  return {
    stacks: ledger.stacks,
    bookings: [...amounts].flatMap(([entry, amount]) => {
      const { node, mechanism, isAwait, state } = entry;
      const scaled = factor * weigh(entry) * (isWork(entry) ? pace : 1);
      const worked = scaled * (isWork(entry) ? entry.amount : amount * (state === 'awaits' ? overlapOf(node) : 1));
      const isHeld = mechanism === 'lock' && state === 'caused';
      return mechanism === 'core'
        ? []
        : { node, mechanism, isWork: isWork(entry), isAwait, isHeld, amount: scaled * amount, worked };
    }),
    locked: factor * amountOf(where(entries, 'lock')),
    fillsPool: fillsPool(ledger),
    crowding,
    ready: factor * (stolenMs + (measure === 'elapsed' ? 0 : readyMs)),
    load: shareOf(ranMs + readyMs, range ? range[1] - range[0] : ledger.durationMs),
    resting:
      measure === 'elapsed'
        ? 0
        : factor * sumOf(resting, ({ amount, thread }) => amount * shareOf(ranByThread.get(thread) ?? 0, ranMs)),
  };
}

export const bookRuns = (comparison: Comparison, basis: Basis): Booked[] =>
  comparison.runs.map((run) => (basis.measure === 'metric' ? bookMetric(run) : bookLedger(run, comparison, basis)));
