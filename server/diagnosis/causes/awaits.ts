import { awaitMetric } from '../../analysis/derive/awaits/follow-awaits.ts';
import { rowsWhere } from '../../analysis/support/columns.ts';
import { sumColumn, sumOf } from '../../analysis/support/sums.ts';
import { isPoolShort } from '../../analysis/views/overview/pool-queue.ts';
import { formatMs } from '../../contract/format.ts';
import { findMetric } from '../../model/dataset.ts';
import { SpanStatus } from '../../model/spans.ts';
import type { Cause, Verdict } from '../claim.ts';
import type { Account } from '../ledgers/accounts.ts';
import { amountOf, countUnderWay, where } from '../ledgers/entry.ts';
import { least, natures } from '../thresholds.ts';
import { describeAmount, describeCallees, nameOf, says } from '../words/accounts.ts';
import { callsOf, describeCall, ofRoute } from '../words/calls.ts';

const awaits = (account: Account): boolean => account.isMostly(({ state }) => state === 'awaits');
const awaitedAt = ({ own }: Account): Set<number> => new Set(where(own, 'awaits').map(({ node }) => node));

export const unanswered: Cause = (account) => {
  const { route, ledger } = account;
  return (
    !!route &&
    awaits(account) &&
    account.isMostly(({ request }) => ledger.dataset.spans?.status[request] === SpanStatus.open) && {
      kind: 'pending-requests',
      nature: 'work',
      title: `No answer: ${route.latencies.open} of the requests of ${route.route.name} still await${account.owner ? ` ${nameOf(account)}` : ''} at the end`,
      advice: 'That is normal for a long poll.',
      nextCapture: 'stacks',
      isUncertain: true,
      ...ofRoute(account),
    }
  );
};

export const slowAwait: Cause = (account) =>
  awaits(account) &&
  !account.isMostly(({ mechanism }) => mechanism === 'dependency' || mechanism === 'connection') && {
    kind: 'slow-await',
    nature: 'work',
    title: `Slow await: ${says(account, 'await')} for ${describeAmount(account, account.own)}${describeCallees(account)}`,
    advice: 'That may be meant, as in a long poll or an upload.',
    isUncertain: true,
    ...ofRoute(account),
  };

function slowDependency(account: Account, isUsual: boolean, eachMs?: number, order = ''): Omit<Verdict, 'nature'> {
  const { dataset, entries } = account.ledger;
  const doubt =
    isPoolShort(dataset) && amountOf(where(entries, 'queue')) > least.majorShare * account.amount
      ? 'The thread pool was short, so the answers may have been waiting for a thread.'
      : isUsual && 'That may be its usual speed.';
  const pace = eachMs ? `, ${formatMs(eachMs)} each time${order}` : '';
  return {
    kind: 'slow-dependency',
    title: `${eachMs && eachMs < natures.waste.requestMs ? 'Many short waits' : 'Slow dependency'}: ${says(account, 'wait')} ${describeAmount(account, account.own)}${pace}${describeCall(account)}`,
    advice: doubt || '',
    isUncertain: !!doubt,
  };
}

/** A request's entries are only shares of its time, so the lengths come from its innermost awaits. */
function meanAwaitMs(account: Account): number {
  const { node = [], startMs = [], endMs = [], request = [] } = account.ledger.dataset.innerAwaits ?? {};
  const nodes = awaitedAt(account);
  const rows = [...rowsWhere(node.length, (row) => nodes.has(node[row]) && request[row] >= 0)];
  return sumOf(rows, (row) => endMs[row] - startMs[row]) / rows.length;
}

export const slowRouteCall: Cause = (account) => {
  const { route } = account;
  if (!route || !awaits(account)) return false;
  const call = callsOf(account).at(0);
  // Without recorded calls, only the awaits tell one slow answer from many quick ones.
  const eachMs = call ? Infinity : meanAwaitMs(account);
  const areMany = eachMs < route.amount / route.latencies.count / least.callsPerRequest;
  const isUsual = (call?.each || Infinity) < least.slowCallMs;
  return { ...slowDependency(account, isUsual, areMany ? eachMs : undefined), nature: 'work', ...ofRoute(account) };
};

export const slowWorkerCall: Cause = (account) => {
  const { dataset, entries, stacks, durationMs } = account.ledger;
  if (!awaits(account)) return false;
  const busy = amountOf(entries.filter(({ node }) => stacks.method[node])) / durationMs;
  // A worker that has time to rest is not held up by its calls.
  if (busy < least.lastingShare) return false;
  const { node = [], startMs = [], weight = [] } = findMetric(dataset, awaitMetric.id)?.rows ?? {};
  const nodes = awaitedAt(account);
  const rows = rowsWhere(node.length, (row) => nodes.has(node[row]));
  const starts = Float64Array.from(rows, (row) => startMs[row]);
  const ends = Float64Array.from(rows, (row) => startMs[row] + weight[row]);
  // Not the very most, since opening a connection overlaps the call that wants it.
  const atOnce = countUnderWay(starts, ends).sort()[Math.floor(0.95 * rows.length)];
  const eachMs = (sumColumn(ends) - sumColumn(starts)) / rows.length;
  const isUsual = eachMs < least.slowCallMs && busy < least.lastingShare * atOnce;
  const order = atOnce > 1 ? ` and up to ${atOnce} at once` : ' and one after another';
  return { ...slowDependency(account, isUsual, eachMs, order), nature: 'ambient' };
};
