import { formatCount, plural } from '../../contract/format.ts';
import type { Cause } from '../claim.ts';
import type { Account } from '../ledgers/accounts.ts';
import { amountOf, sumBy, throwMsOf, where, type Entry } from '../ledgers/entry.ts';
import { areRetries, listFailures } from '../ledgers/charges.ts';
import { least } from '../thresholds.ts';
import { describeAmount, listMethods, nameOf, says } from '../words/accounts.ts';
import { advice } from '../words/advice.ts';

/** Such as "1,000 FormatException from Parser.Read". */
function describeThrown(account: Account, thrown: Entry[]): string {
  const { fn } = account.ledger.dataset.tree;
  const [type] = sumBy(thrown, ({ node }) => fn[node])[0];
  const ofType = thrown.filter(({ node }) => fn[node] === type);
  const from = listMethods(account.ledger, ofType);
  return `${formatCount(amountOf(ofType))} ${account.labelOf(type)}${from && from !== nameOf(account) ? ` from ${from}` : ''}`;
}

export const exceptions: Cause = (whole) => {
  const throwing = whole.of('throwing');
  const thrown = where(listFailures(whole.ledger, whole.owner), 'throwing');
  const isSeen = whole.shareOf(throwing) >= least.majorShare;
  const isCounted =
    !!whole.owner &&
    whole.family === 'processor' &&
    throwMsOf(whole.ledger.dataset) * whole.shareOf(thrown) >= least.majorShare;
  if (!isSeen && !isCounted) return false;
  const account = whole.ownedBy(isSeen ? throwing : thrown);
  return {
    kind: 'exceptions',
    nature: 'waste',
    account,
    title: `Exceptions: ${says(account, 'spend')} ${describeAmount(account, account.own)}, much of it throwing${thrown.length ? ` ${describeThrown(account, thrown)}` : ''}`,
    advice: advice.testFirst,
    ...(thrown.length && { link: { metric: 'exceptions', types: true } }),
  };
};

/** To log less would hide the failures. */
export const loggedExceptions: Cause = (account) => {
  if (account.family !== 'logging' || !account.has(/\.(Exception|StackTrace)\.ToString$/)) return false;
  const thrown = where(listFailures(account.ledger, account.owner), 'throwing');
  return (
    amountOf(thrown) >= least.repeats && {
      kind: 'exceptions',
      nature: 'waste',
      title: `Exceptions: ${says(account, 'spend')} ${describeAmount(account, account.own)} logging ${describeThrown(account, thrown)}`,
      link: { metric: 'exceptions', types: true },
      sourceLink: {},
    }
  );
};

export const retries: Cause = (account) => {
  const { ledger, owner, own } = account;
  if (account.family !== 'sleep') return false;
  const isPolicy = account.has(/^Polly\.Retry\.|ExecutionStrategy\./);
  if (!isPolicy && !areRetries(ledger, owner, own)) return false;
  const parts = listFailures(ledger, owner);
  const thrown = where(parts, 'throwing');
  const after = thrown.length
    ? describeThrown(account, thrown)
    : parts.length && plural(amountOf(parts), 'failed call');
  return {
    kind: 'retries',
    isUncertain: !isPolicy && account.isMostly(({ isPresumed }) => !!isPresumed),
    nature: 'waste',
    title: `Retries: ${says(account, 'pause')} ${describeAmount(account, own)} between attempts${after ? `, after ${after}` : ''}`,
  };
};
