import { sumOf } from '../../analysis/support/sums.ts';
import { sumCalls, type CallTotals } from '../../analysis/views/requests/calls.ts';
import { formatMs } from '../../contract/format.ts';
import { Role } from '../../dotnet/frame-roles.ts';
import type { Verdict } from '../claim.ts';
import type { Account } from '../ledgers/accounts.ts';
import { least } from '../thresholds.ts';
import { describeCallees } from './accounts.ts';

const longestName = 80;
export const quote = ({ name }: CallTotals): string =>
  `"${name.length > longestName ? `${name.slice(0, longestName)}…` : name}"`;

/** The calls of its route that make up a fair part of an account. */
export function callsOf(account: Account): CallTotals[] {
  const { family, route, ledger } = account;
  if (family !== 'io' || !route) return [];
  const isOnDatabase = account.isMostly(({ node }) => !!(ledger.stacks.roles[node] & Role.database));
  const calls = sumCalls(ledger.dataset, route.route, route.requests).filter(
    ({ kind }) => kind !== 'activity' && !(isOnDatabase && kind === 'http'),
  );
  const total = sumOf(calls, (call) => call.total);
  return calls.filter((call) => call.total >= least.majorShare * total || (!call.total && call.untimed));
}

/** The address or statement where the recording has it, and else the frames. */
export function describeCall(account: Account): string {
  const call = callsOf(account).at(0);
  return call?.each ? `, ${formatMs(call.each)} for each ${quote(call)}` : describeCallees(account);
}

export const ofRoute = ({ route }: Account): Pick<Verdict, 'link'> =>
  route ? { link: { view: 'requests', request: route.route.name } } : {};
