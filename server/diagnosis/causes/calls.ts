import { formatPerRequest } from '../../contract/route-cells.ts';
import { awaitedFrames, opensConnection } from '../../dotnet/awaited.ts';
import { Role } from '../../dotnet/frame-roles.ts';
import type { Cause } from '../claim.ts';
import type { Account } from '../ledgers/accounts.ts';
import { amountOf } from '../ledgers/entry.ts';
import { least } from '../thresholds.ts';
import { describeAmount, describeCallees, says } from '../words/accounts.ts';
import { advice } from '../words/advice.ts';
import { callsOf, ofRoute, quote } from '../words/calls.ts';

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
