import { awaitMetric } from '../../analysis/derive/awaits/follow-awaits.ts';
import { rowsWhere } from '../../analysis/support/columns.ts';
import { sumColumn } from '../../analysis/support/sums.ts';
import { isPoolShort } from '../../analysis/views/overview/pool-queue.ts';
import { formatMs } from '../../contract/format.ts';
import { formatPerRequest } from '../../contract/route-cells.ts';
import { awaitedFrames, opensConnection } from '../../dotnet/awaited.ts';
import { Role } from '../../dotnet/frame-roles.ts';
import { findMetric } from '../../model/dataset.ts';
import { SpanStatus } from '../../model/spans.ts';
import type { Cause, Verdict } from '../claim.ts';
import type { Account } from '../ledgers/accounts.ts';
import { amountOf, where, type Entry } from '../ledgers/entry.ts';
import { least, natures } from '../thresholds.ts';
import { describeAmount, describeCallees, nameOf, says } from '../words/accounts.ts';
import { advice } from '../words/advice.ts';
import { callsOf, describeCall, quote } from '../words/calls.ts';

const ofRoute = ({ route }: Account): Pick<Verdict, 'link'> =>
  route ? { link: { view: 'requests', request: route.route.name } } : {};

/** Its client writes no events, but each answer that is waited for is one await. */
function countRedisCalls({ own, ledger: { dataset } }: Account): number {
  const waits = own.filter(
    ({ node, request }) => request >= 0 && dataset.functions.name[dataset.tree.fn[node]] === awaitedFrames.redis,
  );
  return amountOf(waits) > amountOf(own) / 2 ? waits.length / new Set(waits.map(({ request }) => request)).size : 0;
}

export const repeatedCalls: Cause = (account) => {
  const call = callsOf(account).find(({ perRequest }) => perRequest >= least.callsPerRequest);
  const perRequest = call?.perRequest ?? countRedisCalls(account);
  return (
    perRequest >= least.callsPerRequest && {
      kind: 'repeated-calls',
      nature: 'repetition',
      title: `Repeated ${call?.kind === 'database' ? 'query' : 'call'}: ${says(account, 'make')} ${call ? '' : 'at least '}${formatPerRequest(perRequest)} per request of ${account.route?.route.name}, each ${call ? quote(call) : 'to Redis'}`,
      advice: advice.batch,
      ...ofRoute(account),
    }
  );
};

export const newConnections: Cause = (account) =>
  !!account.owner &&
  account.has(opensConnection) && {
    kind: 'new-connections',
    nature: 'repetition',
    waitsFor: `new connections of ${account.owner}`,
    title: `New connections: ${says(account, 'spend')} ${describeAmount(account, account.own)}, much of it opening connections${describeCallees(account).replace(/ and there in .*/, '')}`,
  };

export const connectionQueue: Cause = (account) => {
  const [queued, call] = [account.of('connection'), callsOf(account).at(0)];
  if (account.shareOf(queued) < least.majorShare) return false;
  const ofDatabase = queued.filter(({ node }) => account.ledger.stacks.roles[node] & Role.database);
  const isOfDatabase = amountOf(ofDatabase) > amountOf(queued) / 2;
  const which = isOfDatabase ? " from the database driver's pool" : call ? `, to send ${quote(call)}` : '';
  return {
    kind: 'connection-queue',
    nature: 'waste',
    title: `Queue for a connection: ${says(account, 'wait')} ${describeAmount(account, queued)} in this program for a free one${which}`,
    advice: isOfDatabase ? '' : advice.moreConnections,
    waitsFor: isOfDatabase ? 'a database connection' : undefined,
    ...ofRoute(account),
  };
};

/** How long its awaits last, and how many are pending when it is busiest. A request's entries are only shares of its time. */
function measureAwaits({ own, route, ledger: { dataset } }: Account): { eachMs: number; atOnce: number } {
  const nodes = new Set(where(own, 'awaits').map(({ node }) => node));
  const ofWorker = route ? undefined : findMetric(dataset, awaitMetric.id)?.rows;
  const { node = [], startMs = [], request = [] } = ofWorker ?? dataset.innerAwaits ?? {};
  const rows = rowsWhere(node.length, (row) => nodes.has(node[row]) && (!route || request[row] >= 0));
  const endOf = (row: number): number =>
    ofWorker ? startMs[row] + ofWorker.weight[row] : (dataset.innerAwaits?.endMs[row] ?? 0);
  const [starts, ends] = [(row: number) => startMs[row], endOf].map((timeOf) => Float64Array.from(rows, timeOf).sort());
  let ended = 0;
  const pending = starts.map((atMs, begun) => {
    while (ends[ended] <= atMs) ended++;
    return begun + 1 - ended;
  });
  // Opening a connection overlaps the call that wants it.
  return {
    eachMs: (sumColumn(ends) - sumColumn(starts)) / rows.length,
    atOnce: pending.sort()[Math.floor(0.95 * rows.length)],
  };
}

export const awaiting: Cause = (account) => {
  const { own, route, ledger } = account;
  if (!account.isMostly(({ state }) => state === 'awaits')) return false;
  const amount = describeAmount(account, own);
  const isOpen = ({ request }: Entry): boolean => ledger.dataset.spans?.status[request] === SpanStatus.open;
  if (route && account.isMostly(isOpen))
    return {
      kind: 'pending-requests',
      nature: 'work',
      title: `No answer: ${route.latencies.open} of the requests of ${route.route.name} still await${account.owner ? ` ${nameOf(account)}` : ''} at the end`,
      advice: 'That is normal for a long poll.',
      nextCapture: 'stacks',
      isUncertain: true,
      ...ofRoute(account),
    };
  if (!account.isMostly(({ mechanism }) => mechanism === 'dependency' || mechanism === 'connection')) {
    const title = `Slow await: ${says(account, 'await')} for ${amount}${describeCallees(account)}`;
    const doubt = 'That may be meant, as in a long poll or an upload.';
    return { kind: 'slow-await', nature: 'work', title, advice: doubt, isUncertain: true, ...ofRoute(account) };
  }
  // Without a route's calls, only the awaits tell a slow answer from many quick ones.
  const { eachMs, atOnce } = measureAwaits(account);
  const busy = amountOf(ledger.entries.filter(({ node }) => ledger.stacks.method[node])) / ledger.durationMs;
  // A worker that has time to rest is not held up by its calls.
  if (!route && busy < least.lastingShare) return false;
  // In a short pool an answer waits for a thread, so every call looks slow.
  const queued = amountOf(where(ledger.entries, 'queue'));
  const isUsual = route
    ? (callsOf(account).at(0)?.each || Infinity) < least.slowCallMs
    : eachMs < least.slowCallMs && busy < least.lastingShare * atOnce;
  const doubt =
    isPoolShort(ledger.dataset) && queued > least.majorShare * account.amount
      ? 'The thread pool was short, so the answers may have been waiting for a thread.'
      : isUsual && 'That may be its usual speed.';
  const areSeveral =
    !route || (!callsOf(account).length && eachMs < route.amount / route.latencies.count / least.callsPerRequest);
  const pace = areSeveral
    ? `, ${formatMs(eachMs)} each time${route ? '' : ` and ${atOnce > 1 ? `up to ${atOnce} at once` : 'one after another'}`}`
    : '';
  return {
    kind: 'slow-dependency',
    nature: route ? 'work' : 'ambient',
    title: `${areSeveral && eachMs < natures.waste.requestMs ? 'Many short waits' : 'Slow dependency'}: ${says(account, 'wait')} ${amount}${pace}${describeCall(account)}`,
    advice: doubt || '',
    isUncertain: !!doubt,
    ...ofRoute(account),
  };
};
