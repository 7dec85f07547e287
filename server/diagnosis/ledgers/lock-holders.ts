import { Coverage } from '../../analysis/derive/states/overlap.ts';
import { methodsOf } from '../../analysis/select/methods/methods.ts';
import { sumOf } from '../../analysis/support/sums.ts';
import { least } from '../thresholds.ts';
import { amountOf, charge, findEpisodes, groupBy, type Entry, type TimeLedger } from './entry.ts';
import { passesThrough, weighUserFrames, type Frame } from './user-stacks.ts';

const mostWaiters = 8;

/**
 * No sample says who holds a lock, but its holder is there whenever somebody waits, and alone. That is a method which
 * hardly runs at other times, or else one that takes a lock in the waiter's class.
 */
function findHolder(ledger: TimeLedger, waiter: number, waits: Entry[], waiters: number[]): Entry[] {
  const { dataset, stacks, durationMs } = ledger;
  const episodes = findEpisodes(waits);
  const waited = new Coverage(episodes);
  const waitedMs = episodes.length ? sumOf(episodes, (each) => each.durationMs) : Math.min(durationMs, amountOf(waits));
  const others = [...ledger.entries, ...ledger.resting].filter(
    ({ mechanism, state, node }) =>
      mechanism !== 'lock' && mechanism !== 'spinning' && state !== 'caused' && stacks.method[node],
  );
  const during = (entry: Entry): number =>
    episodes.length ? waited.within(entry.startMs, entry.lengthMs) : entry.lengthMs;
  const weigh = (some: Entry[], lengthOf: (entry: Entry) => number): Frame[] => {
    const timed = some.map((entry) => ({ ...entry, amount: lengthOf(entry) }));
    return weighUserFrames(stacks, timed, waitedMs / 2);
  };
  const findAlone = (some: Entry[]): Frame[] =>
    weigh(some, during).filter(({ amount }) => amount <= (1 + least.majorShare) * waitedMs);

  const inAll = new Map(weigh(others, ({ lengthMs }) => lengthMs).map(({ fn, amount }) => [fn, amount]));
  // Well above the share that chance gives any method.
  const leastShare = Math.max(1 / 2, waitedMs / durationMs + least.majorShare);
  const coinciding = findAlone(others).findLast(({ fn, amount }) => amount >= leastShare * (inAll.get(fn) ?? amount));
  const typeOf = (fn: number): string => methodsOf(dataset).sourceNameOf(fn).type;
  for (const suspects of [[coinciding?.fn ?? -1], [waiter], waiters.filter((fn) => typeOf(fn) === typeOf(waiter))]) {
    const some = others.filter(passesThrough(stacks, ...suspects));
    const holder = findAlone(some).at(-1);
    if (holder) return some.filter(passesThrough(stacks, holder.fn)).filter(during);
  }
  return [];
}

/** Charges waits for a lock to what its holder did meanwhile. That work becomes part of the lock's account. */
export function chargeLockWaits(ledger: TimeLedger): void {
  const waits = ledger.entries.filter(({ family, mechanism }) => family === 'lock' && mechanism === 'lock');
  const groups = groupBy(waits, ({ node }) => ledger.stacks.method[node]);
  const byWaiter = [...groups]
    .filter(([waiter, some]) => waiter && amountOf(some) >= least.amountMs)
    .sort((a, b) => amountOf(b[1]) - amountOf(a[1]));
  for (const [waiter, some] of byWaiter.slice(0, mostWaiters)) {
    const held = findHolder(ledger, waiter, some, [...groups.keys()]);
    if (amountOf(some) < least.majorShare * amountOf(held)) continue;
    for (const entry of held) {
      entry.family = 'lock';
      if (entry.state === 'rests') ledger.entries.push(Object.assign(entry, { state: 'blocks' }));
    }
    charge(some, held);
  }
}
