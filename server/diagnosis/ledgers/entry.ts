import type { Mechanism } from '../../contract/schemas/diagnosis.ts';
import { findMetric, type Dataset } from '../../model/dataset.ts';
import { none } from '../../model/spans.ts';
import { least } from '../thresholds.ts';
import type { UserStacks } from './user-stacks.ts';

/** The entries of one family get their owners together, since a method's collections or throws are part of its work. */
export type Family =
  'processor' | 'start' | 'io' | 'logging' | 'lock' | 'sleep' | 'task' | 'wait' | 'finalizer' | 'stuck' | 'runtime';

export interface Entry {
  amount: number;
  mechanism: Mechanism;
  family: Family;
  /** What is `caused` was another stack's doing. What `rests` may be a wait for work, and is in no total. */
  state: 'runs' | 'blocks' | 'awaits' | 'caused' | 'rests';
  /** The stack that answers for it, and the one on which it was seen. */
  node: number;
  seenAt: number;
  thread: number;
  request: number;
  startMs: number;
  lengthMs: number;
  /** It held no thread. */
  isAwait?: boolean;
  /** Its thread stood still for another's collection. */
  isPaused?: boolean;
  /** It took a thread of the pool or of a server. */
  isInWork?: boolean;
  /** It counts as running, or as holding up work, only because nothing says otherwise. */
  isPresumed?: boolean;
}

/** Every millisecond in which the program worked or its work was held up, once. */
export interface TimeLedger {
  dataset: Dataset;
  stacks: UserStacks;
  entries: Entry[];
  resting: Entry[];
  /** 0 where the format does not say. */
  durationMs: number;
  /** It serves requests, whether or not they were recorded. */
  hasClients: boolean;
}

export type Episode = { startMs: number; durationMs: number };

/** One that no thread was seen to spend. */
export function newEntry(
  node: number,
  amount: number,
  mechanism: Mechanism,
  family: Family = 'processor',
  state: Entry['state'] = 'runs',
): Entry {
  return { amount, mechanism, family, state, node, seenAt: node, thread: -1, request: none, startMs: -1, lengthMs: 0 };
}

/** The stacks of an event's metric. */
export function entriesOfMetric(dataset: Dataset, id: string, mechanism: Mechanism, scale = 1): Entry[] {
  const { node = [], asyncNode = node, weight = [] } = findMetric(dataset, id)?.rows ?? {};
  const sums = new Map<number, number>();
  asyncNode.forEach((stack, row) => sums.set(stack, (sums.get(stack) ?? 0) + scale * weight[row]));
  return [...sums].map(([stack, amount]) => newEntry(stack, amount, mechanism));
}

export const throwMsOf = ({ description: { runtime = '' } }: Dataset): number =>
  least.throwMs[/\.NET (9|\d\d)\./.test(runtime) ? 'managed' : 'native'];

/** Those with any of these mechanisms or states. */
export const where = (entries: Entry[], ...wanted: (Mechanism | Entry['state'])[]): Entry[] =>
  entries.filter(({ mechanism, state }) => wanted.includes(mechanism) || wanted.includes(state));

export const split = (entries: Entry[], test: (entry: Entry) => boolean): [passing: Entry[], others: Entry[]] => [
  entries.filter(test),
  entries.filter((entry) => !test(entry)),
];

export const amountOf = (entries: Entry[]): number => entries.reduce((sum, { amount }) => sum + amount, 0);

/** The pool's spinning counts too, whoever caused it. */
export const runningTimeOf = (entries: Entry[]): number => amountOf(where(entries, 'runs', 'spinning'));

export function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** The amount under each key, largest first. */
export const sumBy = <Key>(entries: Entry[], keyOf: (entry: Entry) => Key): [key: Key, amount: number][] =>
  [...groupBy(entries, keyOf)].map(([key, some]): [Key, number] => [key, amountOf(some)]).sort((a, b) => b[1] - a[1]);

/** The stretches of time that these entries cover, across gaps up to `gapMs`. */
export function findEpisodes(entries: Entry[], gapMs = 0): Episode[] {
  const episodes: Episode[] = [];
  for (const { startMs, lengthMs } of entries
    .filter((each) => each.startMs >= 0)
    .sort((a, b) => a.startMs - b.startMs)) {
    const last = episodes.at(-1);
    if (!last || startMs > last.startMs + last.durationMs + gapMs) episodes.push({ startMs, durationMs: lengthMs });
    else last.durationMs = Math.max(last.durationMs, startMs + lengthMs - last.startMs);
  }
  return episodes;
}

/** Those of at least this length in which the entries went on with hardly a break. */
export const findMoments = (entries: Entry[], leastMs: number): Episode[] =>
  findEpisodes(entries, leastMs / 50).filter(({ durationMs }) => durationMs >= leastMs);

/** For each of these stretches in the order of their starts, how many were under way once it had begun. */
export function countUnderWay(starts: Float64Array, ends: Float64Array): Float64Array {
  const inOrder = ends.toSorted();
  let ended = 0;
  return starts.toSorted().map((atMs, begun) => {
    while (inOrder[ended] <= atMs) ended++;
    return begun + 1 - ended;
  });
}

/** How many separate waits these are. */
export const countWaits = (entries: Entry[]): number =>
  [...groupBy(entries, ({ thread, request }) => `${thread} ${request}`).values()].reduce(
    (count, some) => count + findEpisodes(some, 1e-6).length,
    0,
  );

/** Gives each entry to one of the stacks that caused it, so that these get it in proportion to their amounts. */
export function charge(entries: Entry[], causes: Pick<Entry, 'node' | 'family' | 'amount'>[]): void {
  const scale = causes.reduce((sum, { amount }) => sum + amount, 0) / amountOf(entries);
  let [index, left] = [0, 0];
  for (const entry of causes.length ? entries : []) {
    for (left += (scale * entry.amount) / 2; index < causes.length - 1 && left > causes[index].amount; index++)
      left -= causes[index].amount;
    left += (scale * entry.amount) / 2;
    Object.assign(entry, { node: causes[index].node, family: causes[index].family, state: 'caused' });
  }
}
