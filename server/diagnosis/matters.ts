import { startUpMsOf } from '../analysis/derive/states/bursts.ts';
import { sumColumn, sumOf } from '../analysis/support/sums.ts';
import { shareOf } from '../contract/format.ts';
import { findMetric, timeRows } from '../model/dataset.ts';
import type { Verdict } from './claim.ts';
import type { Account } from './ledgers/accounts.ts';
import { memoize } from '../analysis/support/memo.ts';
import { amountOf, findEpisodes, findMoments, runningTimeOf, sumBy, where } from './ledgers/entry.ts';
import type { Entry, TimeLedger } from './ledgers/entry.ts';
import { least, natures } from './thresholds.ts';

/** Requests can await without limit and at no cost, and waiting for a core is more the machine's doing than the program's. */
const isOnThreads = ({ isAwait, request, mechanism }: Entry): boolean =>
  (!isAwait || request < 0) && mechanism !== 'core';

/** A thread that may be parked, and the recording's own work, make no cause any smaller. */
const isBeyondDoubt = ({ family, mechanism, state, isPresumed }: Entry): boolean =>
  family !== 'stuck' &&
  !(state === 'blocks' && isPresumed) &&
  mechanism !== 'unknown' &&
  (family !== 'runtime' || mechanism === 'computing');

const threadsTotalOf = memoize(({ entries }: TimeLedger) =>
  amountOf(entries.filter((entry) => isOnThreads(entry) && isBeyondDoubt(entry))),
);

function takesThreads(account: Account, { share, load }: (typeof natures)['work']): boolean {
  const { ledger, entries, own } = account;
  const [amount, core] = [entries.filter(isOnThreads), account.of('core')].map(amountOf);
  const { unit, counts } = ledger.dataset.metrics[0].info;
  const { count = [] } = timeRows(ledger.dataset);
  // In a handful of samples, some method is always on top.
  const samples = unit === 'samples' ? threadsTotalOf(ledger) : counts === 'samples' && sumColumn(count);
  const awaits = where(own, 'awaits').length;
  if ((amount || core) < share * threadsTotalOf(ledger) || (samples && samples + awaits < least.samples)) return false;
  if (unit !== 'milliseconds') return true;
  // A program that is kept from the processor is no less busy, but on a crowded machine one at rest queues too.
  const busy = amount ? amount + Math.min(core, least.repeats * amount) : core;
  return (
    busy >= Math.max(least.amountMs, load * ledger.durationMs) ||
    findMoments(own, least.burstMs).some(
      ({ startMs, durationMs }) => startMs + durationMs > startUpMsOf(ledger.dataset) + least.burstMs,
    )
  );
}

function slowsRoute({ route }: Account, requestMs: number): boolean {
  if (!route) return false;
  const { count, open, total } = route.latencies;
  // A few long samples of short waits can add up to more than the requests took.
  const amount = open ? route.amount : Math.min(route.amount, total);
  return count + open >= least.repeats && amount >= Math.max(least.majorShare * total, requestMs * (count + open));
}

/** Among many threads, one sample of a wait can stand for a tenth of a second. The runtime times those for a monitor exactly. */
function timedWaits({ ledger: { dataset, stacks } }: Account, waits: Entry[]): Entry[] {
  const inMonitor = ({ seenAt }: Entry): boolean =>
    /^System\.Threading\.Monitor\.\w*Enter/.test(dataset.functions.name[dataset.tree.fn[stacks.leaf[seenAt]]]);
  const { startMs, weight } = findMetric(dataset, 'contention')?.rows ?? {};
  if (!startMs || !weight || amountOf(waits.filter(inMonitor)) <= amountOf(waits) / 2) return waits;
  return Array.from(weight, (lengthMs, row) => ({ ...waits[0], startMs: startMs[row], lengthMs }));
}

/** A lock and a collection hold others up, and in a server so does work that takes every core. */
function stallsOthers(account: Account): boolean {
  const { entries, hasClients, dataset } = account.ledger;
  const [held, running] = [account.of('lock', 'collecting'), where(account.own, 'runs')];
  const lengthOf = (some: Entry[]): number => sumOf(findMoments(some, least.stallMs), ({ durationMs }) => durationMs);
  // On a crowded machine every pause is drawn out, and more by the machine than by the program.
  const crowding = Math.min(
    held[0]?.mechanism === 'lock' ? least.repeats : Infinity,
    1 + shareOf(amountOf(where(entries, 'core')), runningTimeOf(entries)),
  );
  if (
    amountOf(held) >= least.majorShare * amountOf(where(entries, held[0]?.mechanism)) &&
    lengthOf(held) >= least.amountMs * crowding &&
    lengthOf(timedWaits(account, held)) > 0
  )
    return true;
  const apart = hasClients && account.owner ? running.filter(({ request }) => request < 0) : [];
  const fullMs = amountOf(apart) / (dataset.description.coreCount ?? Infinity);
  return (
    fullMs >=
      Math.max(least.amountMs, least.lastingShare * sumOf(findEpisodes(apart), ({ durationMs }) => durationMs)) &&
    lengthOf(apart) > fullMs / 2
  );
}

/** The time of each of the few requests that have nearly all of an account, and are far slower for it than their route's median. */
export function findRareRequests({ route, own }: Account): number[] {
  const leastMs = Math.max(natures.work.requestMs / 2, least.timesMedian * (route?.latencies.p50 ?? Infinity));
  if ((route?.latencies.max ?? 0) < leastMs) return [];
  const inRequests = own.filter(({ request }) => request >= 0);
  const slow = sumBy(inRequests, ({ request }) => request).flatMap(([, amount]) => (amount >= leastMs ? amount : []));
  const areFew = slow.length > 1 && slow.length <= least.majorShare * (route?.latencies.count ?? 0);
  return areFew && sumColumn(slow) > Math.max(least.amountMs, least.lastingShare * amountOf(inRequests)) ? slow : [];
}

/** The one place that decides what is too small to mention. */
export const matters = (account: Account, { nature, stalls }: Pick<Verdict, 'nature' | 'stalls'>): boolean =>
  takesThreads(account, natures[nature]) ||
  slowsRoute(account, natures[nature].requestMs) ||
  (!!stalls && stallsOthers(account)) ||
  findRareRequests(account).length > 0;
