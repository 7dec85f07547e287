import { isPoolShort } from '../../analysis/views/overview/pool-queue.ts';
import { sumOf } from '../../analysis/support/sums.ts';
import { formatMs, plural } from '../../contract/format.ts';
import { findMetric } from '../../model/dataset.ts';
import { starvesPool } from '../causes/blocking.ts';
import { areForLargeObjects } from '../causes/collections.ts';
import { describeCores } from '../causes/overheads.ts';
import type { Claim } from '../claim.ts';
import type { Account } from '../ledgers/accounts.ts';
import { amountOf, findEpisodes, findMoments, newEntry, where, type Entry } from '../ledgers/entry.ts';
import { least } from '../thresholds.ts';
import { formatAmount } from './accounts.ts';

/** The usual time between these, if nearly all keep to it. */
function evenGapOf(timesMs: number[]): number | undefined {
  const gaps = timesMs.slice(1).map((timeMs, index) => timeMs - timesMs[index]);
  const usualMs = gaps.toSorted((a, b) => a - b)[gaps.length >> 1];
  const even = gaps.filter((gap) => Math.abs(gap - usualMs) < least.minorShare * usualMs);
  return even.length > least.lastingShare * gaps.length ? usualMs : undefined;
}

function periodOf(entries: Entry[]): string {
  const moments = findMoments(entries, least.stallMs);
  // The recording may have cut into the first or the last.
  const periodMs =
    evenGapOf(moments.map(({ startMs }) => startMs)) ??
    evenGapOf(moments.map(({ startMs, durationMs }) => startMs + durationMs));
  const lengthMs = sumOf(moments, ({ durationMs }) => durationMs) / moments.length;
  const isMost = lengthMs * moments.length > sumOf(findEpisodes(entries), ({ durationMs }) => durationMs) / 2;
  return periodMs && isMost && lengthMs < periodMs / 2 ? `, for ${formatMs(lengthMs)} every ${formatMs(periodMs)}` : '';
}

/** The runtime times these exactly, where a sampler sees their edges only to a tenth of a second. */
function reportedLockWaits(account: Account): Entry[] {
  const { dataset, stacks } = account.ledger;
  const waiters = new Set(account.of('lock').map(({ seenAt }) => stacks.method[seenAt]));
  const { node = [], weight = [], startMs } = findMetric(dataset, 'contention')?.rows ?? {};
  return [...(waiters.size ? (startMs ?? []) : [])].flatMap((atMs, row) =>
    waiters.has(stacks.method[node[row]])
      ? { ...newEntry(node[row], weight[row], 'lock'), startMs: atMs, lengthMs: weight[row] }
      : [],
  );
}

/** Such as ", for 300 ms every 10.0 s", if most of it comes in moments at even intervals. Awaits may come in slices, which have a period of their own. */
export const describePeriod = (account: Account): string =>
  periodOf(reportedLockWaits(account)) || periodOf(account.own.filter(({ state }) => state !== 'awaits'));

export function listConsequences(account: Account, kind: Claim['kind']): Claim['consequences'] {
  const { ledger } = account;
  const [collecting, core, queue, spins] = [
    ...(['collecting', 'core', 'queue'] as const).map((mechanism) => account.of(mechanism)),
    where(account.caused, 'spinning'),
  ].map((some) => (amountOf(some) >= least.minorShare * account.amount ? some : []));
  const link = { view: 'runtime' };
  const queued = queue.length ? `work waited ${formatMs(amountOf(queue))} for a thread` : '';
  const threads = (ledger.dataset.runtime?.threadPool ?? []).reduce(
    (most, change) => Math.max(most, change.threads),
    0,
  );
  const pool =
    starvesPool(account) && isPoolShort(ledger.dataset)
      ? `The thread pool starved: ${queued || `it grew to ${plural(threads, 'thread')}`}`
      : queued && `It filled the thread pool: ${queued}`;
  const all: (NonNullable<Claim['consequences']>[number] | false)[] = [
    !!pool && { kind: 'starvation', title: pool, link },
    collecting.length > 0 && {
      kind: 'gc',
      title: `Collections of its ${areForLargeObjects(ledger.dataset) ? 'arrays on the large object heap' : 'garbage'} cost the threads ${formatAmount(ledger, collecting)}`,
      link,
    },
    spins.length > 0 && {
      kind: 'spinning',
      title: `Pool threads spun for ${formatAmount(ledger, spins)} between its steps`,
      link: { direction: 'bottom-up' },
    },
    core.length > 0 && describeCores(ledger, core, 'Its work'),
  ];
  return all.filter((each) => each !== false).filter((each) => each.kind !== kind);
}
