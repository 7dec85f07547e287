import type { Mechanism } from '../../contract/schemas/diagnosis.ts';
import { SampleType, timeRows } from '../../model/dataset.ts';
import { amountOf, newEntry, sumBy, where, type Entry, type TimeLedger } from '../ledgers/entry.ts';

const Tier = { running: 0, ready: 1, waiting: 2 } as const;

/** A wait for a task is a wait for whatever that task waits for, and one for a lock is surely another thread's doing. */
const indirectWeights: Partial<Record<Mechanism, number>> = { waiting: 0.01, unknown: 0.01, lock: 0.0005 };
/** So that a thread which never works still answers for a moment in which no other waits. */
const leastWeight = 0.001;

export const isOnProcessor = ({ state, mechanism }: Entry): boolean =>
  state === 'runs' ||
  mechanism === 'collecting' ||
  mechanism === 'spinning' ||
  (state === 'caused' && mechanism === 'logging');

/** Before the program's own code begins and after it ends, the runtime waits for the recorder. A Main that only waits is in no entry. */
function findLifetime({ dataset, stacks }: TimeLedger): [number, number] {
  const { node, startMs = [], weight, sampleType } = timeRows(dataset);
  let [fromMs, toMs] = [Infinity, 0];
  startMs.forEach((atMs, row) => {
    // A wait for a core only borrows a stack.
    if (stacks.method[node[row]] && sampleType?.[row] !== SampleType.preempted)
      [fromMs, toMs] = [Math.min(fromMs, atMs), Math.max(toMs, atMs + weight[row])];
  });
  return [fromMs, toMs];
}

/**
 * Divides the wall clock. A moment goes to the threads that ran in it, or else to those that waited, by how much of the
 * work each does. What the program lost by sharing its cores with others goes to no one.
 */
export function shareElapsed(
  ledger: TimeLedger,
  entries: Entry[],
  windows: [number, number][],
  range: [number, number] = [0, Infinity],
): Map<Entry, number> {
  const { coreCount = Infinity, cpuLimit = Infinity } = ledger.dataset.description;
  const lifetime = findLifetime(ledger);
  const [fromMs, toMs] = [Math.max(lifetime[0], range[0]), Math.min(lifetime[1], range[1])];
  const running = entries.filter(isOnProcessor);
  const [ranMs, byThread] = [amountOf(running), new Map(sumBy(running, ({ thread }) => thread))];
  const timed = entries.flatMap((entry) => {
    const { startMs, lengthMs, amount, mechanism, thread, isAwait } = entry;
    if (startMs < 0 || !lengthMs) return [];
    const tier = isOnProcessor(entry) ? Tier.running : mechanism === 'core' ? Tier.ready : Tier.waiting;
    const ofThread = isAwait ? 1 : leastWeight + (byThread.get(thread) ?? 0) / (ranMs || 1);
    const importance = tier !== Tier.waiting ? 1 : ofThread * (indirectWeights[mechanism] ?? 1);
    return { entry, tier, weight: (importance * amount) / lengthMs, share: 0 };
  });
  const ends = { tier: Tier.waiting, weight: 0, share: 0 };
  const edges = timed
    .flatMap<{ atMs: number; step: number; each: Omit<(typeof timed)[number], 'entry'> }>((each) => [
      { atMs: each.entry.startMs, step: 1, each },
      { atMs: each.entry.startMs + each.entry.lengthMs, step: -1, each },
    ])
    .concat(fromMs < toMs ? [fromMs, toMs].map((atMs) => ({ atMs, step: 0, each: ends })) : [])
    .sort((a, b) => a.atMs - b.atMs);

  const [counts, weights, integrals] = [0, 1, 2].map(() => [0, 0, 0]);
  let [lastMs, idleMs, window] = [0, 0, 0];
  for (const { atMs, step, each } of edges) {
    while (window < windows.length - 1 && windows[window][1] <= lastMs) window++;
    const spanMs = Math.max(
      0,
      Math.min(atMs, windows[window]?.[1] ?? Infinity) - Math.max(lastMs, windows[window]?.[0] ?? 0),
    );
    const [runs, ready, waits] = weights;
    if (counts[Tier.running])
      integrals[Tier.running] += spanMs / Math.max(1, runs, Math.min(runs + ready, coreCount, cpuLimit));
    else if (!counts[Tier.ready] && counts[Tier.waiting]) integrals[Tier.waiting] += spanMs / Math.max(waits, 1e-9);
    else if (!counts[Tier.ready] && lastMs >= fromMs && atMs <= toMs) idleMs += spanMs;
    counts[each.tier] += step;
    weights[each.tier] = counts[each.tier] ? weights[each.tier] + step * each.weight : 0;
    each.share -= step * each.weight * integrals[each.tier];
    lastMs = atMs;
  }
  const unseen = where(entries, 'collecting', 'compiling').filter(({ startMs }) => startMs < 0);
  return new Map([
    ...timed.map(({ entry, share }): [Entry, number] => [entry, Math.max(0, share)]),
    [newEntry(0, idleMs, 'waiting', 'wait', 'blocks'), Math.max(0, idleMs - amountOf(unseen))],
    ...unseen.map((entry): [Entry, number] => [
      entry,
      (entry.amount * Math.min(idleMs, amountOf(unseen))) / amountOf(unseen),
    ]),
  ]);
}
