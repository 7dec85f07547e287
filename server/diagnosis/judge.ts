import { latencyMetric } from '../analysis/derive/awaits/follow-awaits.ts';
import { sumColumn, sumOf } from '../analysis/support/sums.ts';
import { formatCount, formatMs, plural, shareOf } from '../contract/format.ts';
import { keyOfCohort } from '../contract/request-keys.ts';
import { timeRows } from '../model/dataset.ts';
import { blocking, isPoolShort, starvesPool } from './causes/blocking.ts';
import { awaiting, repeatedCalls } from './causes/calls.ts';
import { collections } from './causes/collections.ts';
import { recompilation, start } from './causes/compiling.ts';
import { computing } from './causes/computing.ts';
import { withDoubt } from './causes/doubts.ts';
import { exceptions, retries } from './causes/exceptions.ts';
import { lock, stuck } from './causes/locks.ts';
import { describeCores, finalizer, logging, spinning, tooFewCores } from './causes/overheads.ts';
import type { Cause, Claim, Verdict } from './claim.ts';
import { poolAccounts, type Account } from './ledgers/accounts.ts';
import { amountOf, findEpisodes, sumBy, type Entry, type TimeLedger } from './ledgers/entry.ts';
import { least, natures } from './thresholds.ts';
import { describeCaller, linkTo } from './words/accounts.ts';

/** From the most specific to those that say only where the time is. */
const causes: Cause[] = [
  ...[stuck, start, finalizer, lock, logging, retries, repeatedCalls, recompilation, exceptions, collections],
  ...[spinning, tooFewCores, awaiting, blocking, computing],
];

/** Every program is busy while it starts. */
const startUpMs = 1500;

/** The moments of at least this length in which these entries went on without a break. */
const findMoments = (entries: Entry[], leastMs: number): ReturnType<typeof findEpisodes> =>
  findEpisodes(entries, leastMs / 50).filter(({ durationMs }) => durationMs >= leastMs);

/** The few requests that have nearly all of an account, each far slower for it than its route's median. */
function findRareRequests({ route, own }: Account): number[] {
  const leastMs = Math.max(natures.work.requestMs / 2, least.timesMedian * (route?.latencies.p50 ?? Infinity));
  const slow = sumBy(own, ({ request }) => request).flatMap(([request, amount]) => (request >= 0 && amount >= leastMs ? amount : []));
  return slow.length > 1 && sumColumn(slow) > least.lastingShare * amountOf(own.filter(({ request }) => request >= 0)) ? slow : [];
}

/** Requests can await without limit and at no cost, and waiting for a core is more the machine's doing than the program's. */
const isOnThreads = ({ state, request, mechanism }: Entry): boolean => (state !== 'awaits' || request < 0) && mechanism !== 'core';

/** A thread that may be parked, and the recording's own work, make no cause any smaller. */
const isBeyondDoubt = ({ family, mechanism }: Entry): boolean =>
  family !== 'stuck' && mechanism !== 'unknown' && (family !== 'runtime' || mechanism === 'computing');

/** The one place that decides what is too small to mention. */
function matters(account: Account, { nature, stalls }: Pick<Verdict, 'nature' | 'stalls'>, threadsTotal: number): boolean {
  const { ledger, entries, own, route } = account;
  const { share, load, requestMs } = natures[nature];
  const { unit, counts } = ledger.dataset.metrics[0].info;
  const amount = amountOf(entries.filter(isOnThreads));
  if (unit !== 'milliseconds') return amount >= share * threadsTotal && (unit !== 'samples' || threadsTotal >= least.samples);
  // In a handful of samples, some method is always on top.
  const { count } = timeRows(ledger.dataset);
  if (account.amount < least.amountMs || (counts === 'samples' && count?.length && count.length < least.samples && sumColumn(count) < least.samples)) return false;
  // A program that is kept from the processor is no less busy, but on a crowded machine one at rest queues too.
  const core = amountOf(account.of('core'));
  const busy = amount ? amount + Math.min(core, amount) : core;
  const isBurst = (): boolean => findMoments(own, least.burstMs).some(({ startMs, durationMs }) => startMs + durationMs > startUpMs + least.burstMs);
  if ((amount || core) >= share * threadsTotal && (busy >= load * ledger.durationMs || isBurst())) return true;
  const { count: ended = 0, open = 0, total = Infinity } = route?.latencies ?? {};
  if (route && route.amount >= Math.max(least.majorShare * total, requestMs * (ended + open)) && ended + open >= least.repeats) return true;
  const held = stalls ? account.of('lock', 'collecting') : [];
  const isMain = amountOf(held) >= least.majorShare * amountOf(ledger.entries.filter(({ mechanism }) => mechanism === held[0]?.mechanism));
  const stalled = isMain ? findMoments(held, least.stallMs) : [];
  return sumOf(stalled, ({ durationMs }) => durationMs) >= least.repeats * least.stallMs || findRareRequests(account).length > 0;
}

/** Such as ", for 300 ms every 10.0 s", if most of it comes in moments at even intervals. */
function describePeriod({ own }: Account): string {
  // Awaits may have been recorded in slices, which have a period of their own.
  const moments = findMoments(own.filter(({ state }) => state !== 'awaits'), least.stallMs);
  const gaps = moments.slice(1).map(({ startMs }, index) => startMs - moments[index].startMs).sort((a, b) => a - b);
  const [periodMs, lengthMs] = [gaps[gaps.length >> 1], sumOf(moments, ({ durationMs }) => durationMs) / moments.length];
  const isEven = gaps.filter((gap) => Math.abs(gap - periodMs) < least.minorShare * periodMs).length > least.lastingShare * gaps.length;
  const isMost = lengthMs * moments.length > sumOf(findEpisodes(own), ({ durationMs }) => durationMs) / 2;
  return isEven && isMost && lengthMs < periodMs / 2 ? `, for ${formatMs(lengthMs)} every ${formatMs(periodMs)}` : '';
}

function listConsequences(account: Account, kind: Claim['kind']): Claim['consequences'] {
  const { ledger } = account;
  const [collecting, core, queue] = (['collecting', 'core', 'queue'] as const).map((mechanism) =>
    amountOf(account.of(mechanism)) >= least.minorShare * account.amount ? account.of(mechanism) : [],
  );
  const link = { view: 'runtime' };
  const queued = queue.length ? `work waited ${formatMs(amountOf(queue))} for a thread` : '';
  const threads = Math.max(0, ...(ledger.dataset.runtime?.threadPool ?? []).slice(-1000).map((change) => change.threads));
  const pool = starvesPool(account) && isPoolShort(ledger)
    ? `The thread pool starved: ${queued || `it grew to ${plural(threads, 'thread')}`}`
    : queued && `It filled the thread pool: ${queued}`;
  const all: (NonNullable<Claim['consequences']>[number] | false)[] = [
    !!pool && { kind: 'starvation', title: pool, link },
    collecting.length > 0 && { kind: 'gc', title: `Collections of its garbage take ${formatMs(amountOf(collecting))}`, link },
    core.length > 0 && describeCores(ledger, core),
  ];
  return all.filter((each) => each !== false).filter((each) => each.kind !== kind);
}

function judge(whole: Account, total: number, threadsTotal: number): Claim | undefined {
  if (whole.isRest || !matters(whole, { nature: 'waste', stalls: true }, threadsTotal)) return undefined;
  let verdict: ReturnType<Cause>;
  for (const cause of causes) verdict ||= cause(whole);
  if (!verdict || !matters(whole, verdict, threadsTotal)) return undefined;
  const { account = whole } = verdict;
  const { ledger, own, owner, amount, route } = account;
  const rare = owner && account.family === 'processor' ? findRareRequests(account) : [];
  if (route && rare.length) {
    const { name, count, p50 } = route.latencies;
    verdict = {
      ...verdict,
      kind: 'rare-slow-path',
      title: `Rare slow path: ${formatCount(rare.length)} of the ${formatCount(count)} requests of ${name} spend ${formatMs(sumColumn(rare) / rare.length)} each in ${account.labelOf(owner)}, against a median of ${formatMs(p50 ?? 0)}`,
      link: { metric: latencyMetric.id, request: keyOfCohort(name, 'slowest') },
    };
  }
  return {
    link: linkTo(ledger, own.length ? own : account.entries, owner),
    ...withDoubt(account, { ...verdict, title: verdict.title + describeCaller(account) + describePeriod(account) }),
    subject: owner,
    impact: { amount, unit: ledger.dataset.metrics[0].info.unit, share: shareOf(amount, total) },
    consequences: listConsequences(account, verdict.kind),
  };
}

/** One claim for each account that matters, and for what the others add up to. */
export function judgeAccounts(ledger: TimeLedger, accounts: Account[]): Claim[] {
  const totals = [amountOf(ledger.entries), amountOf(ledger.entries.filter(isOnThreads).filter(isBeyondDoubt))] as const;
  const claims = accounts.map((account) => (account.owner || account.family === 'stuck' || account.family === 'start' ? judge(account, ...totals) : undefined));
  const pooled = poolAccounts(ledger, accounts.filter((_, index) => !claims[index]));
  const owned = claims.filter((claim) => !!claim);
  const explained = owned.flatMap(({ consequences = [] }) => consequences.map(({ kind }) => kind));
  return [...owned, ...pooled.flatMap((account) => judge(account, ...totals) ?? []).filter(({ kind }) => !explained.includes(kind))];
}
