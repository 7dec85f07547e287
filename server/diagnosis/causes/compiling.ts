import { classifyFrames } from '../../analysis/select/methods/roles.ts';
import { Role } from '../../dotnet/frame-roles.ts';
import { isBiased } from '../../model/sampler.ts';
import type { Cause } from '../claim.ts';
import { amountOf, sumBy } from '../ledgers/entry.ts';
import { least } from '../thresholds.ts';
import { describeAmount, formatAmount, namedFrames, nameOf } from '../words/accounts.ts';
import { advice } from '../words/advice.ts';

export const start: Cause = (account) => {
  const { entries, stacks } = account.ledger;
  if (account.family !== 'start') return false;
  const users = entries.filter(
    ({ family, state, node }) => family !== 'start' && state !== 'caused' && stacks.method[node],
  );
  const [compiling, loading, own] = [account.of('compiling'), account.of('loading'), users].map((some) =>
    formatAmount(account.ledger, some),
  );
  return {
    kind: 'jit',
    nature: 'work',
    title: `First calls: ${compiling} go to compiling${account.of('loading').length ? ` and ${loading} to loading` : ''}, against ${own} in your code`,
    link: { view: 'runtime' },
  };
};

/** New code is compiled at its first call, so the cost goes on outside the frames that build it. */
export const recompilation: Cause = (whole) => {
  const { roles, method, call } = whole.ledger.stacks;
  const compiling = whole.of('compiling');
  const [regexes, others] = [Role.buildsRegex, Role.buildsCode].map((role) =>
    compiling.filter(({ node }) => roles[node] & role),
  );
  const garbage = whole.of('collecting').filter(({ node }) => roles[node] & (Role.buildsRegex | Role.buildsCode));
  // The runtime's sampler does not see the JIT, which has most of that cost.
  if (
    whole.shareOf([...compiling, ...garbage]) <
      (isBiased(whole.ledger.dataset) ? least.ownerShare : least.majorShare) ||
    !(regexes.length + others.length)
  )
    return false;
  const isRegex = amountOf(regexes) > amountOf(others);
  const building = isRegex ? regexes : others;
  const account = whole.ownedBy(building);
  const direct = building.filter(({ node }) => method[node] === account.owner);
  const builder = namedFrames(account).find(
    ({ fn }) => classifyFrames(account.ledger.dataset)[fn] & (Role.buildsRegex | Role.buildsCode),
  );
  return {
    kind: 'recompilation',
    nature: 'waste',
    account,
    callee: sumBy(direct, ({ node }) => call[node]).at(0)?.[0],
    title: `${isRegex ? 'A regular expression' : 'Code or serializer metadata'} is compiled again and again, by ${nameOf(account)}, ${builder ? `in ${account.labelOf(builder.fn)}, ` : ''}at a cost of ${describeAmount(account, account.own)}`,
    advice: isRegex ? advice.keepRegex : advice.keepBuilt,
  };
};
