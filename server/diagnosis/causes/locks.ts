import { plural } from '../../contract/format.ts';
import { mechanisms } from '../../contract/mechanisms.ts';
import type { Cause } from '../claim.ts';
import { runningTimeOf, sumBy, type Entry } from '../ledgers/entry.ts';
import { least, natures } from '../thresholds.ts';
import { describeAmount, describeCallees, listMethods, nameOf, says } from '../words/accounts.ts';
import { advice } from '../words/advice.ts';

export const stuck: Cause = ({ family, ledger, own }) => {
  if (family !== 'stuck') return false;
  const threads = sumBy(own, ({ thread }) => ledger.dataset.threads[thread].id).map(([id]) => id);
  const isLock = own.some(({ mechanism }) => mechanism === 'lock');
  return {
    kind: 'stuck',
    nature: 'waste',
    title: `${plural(threads.length, 'thread')} never ${threads.length > 1 ? 'move' : 'moves'}, waiting for a ${isLock ? 'lock' : 'task'} in ${listMethods(ledger, own) || 'the framework'}`,
    advice: 'dotflame stacks shows who waits for whom.',
    nextCapture: 'stacks',
    // Beside a program that is at work, one such thread may only be parked.
    isUncertain: threads.length === 1 && runningTimeOf(ledger.entries) > natures.work.load * ledger.durationMs,
    link: { state: 'blocked', thread: threads.slice(0, 50) },
  };
};

export const lock: Cause = (account) => {
  const { ledger, own } = account;
  const waits = account.of('lock');
  if (account.family !== 'lock' || account.shareOf(waits) < least.minorShare) return false;
  const { method, call } = ledger.stacks;
  const isAsync = waits[0].isAwait;
  const found = { kind: isAsync ? 'async-lock' : 'lock', nature: 'waste', stalls: true } as const;
  const heading = isAsync ? 'Queue at a SemaphoreSlim' : 'Contended lock';
  const waiting = `${says(account, 'wait', listMethods(ledger, waits, 'seenAt') || undefined)} ${describeAmount(account, waits)}`;
  // What the waiting method computes by itself may as well lie outside the lock, or be the locking.
  const isHeld = ({ mechanism, node }: Entry): boolean =>
    mechanism !== 'lock' &&
    mechanism !== 'spinning' &&
    (mechanism !== 'computing' || call[node] > 0 || method[node] !== method[waits[0].seenAt]);
  if (!account.isMostly(isHeld))
    return {
      ...found,
      title: `${heading}: ${says(account, 'wait')} ${describeAmount(account, waits)}${describeCallees(account)}`,
    };
  const [[doing]] = sumBy(own, ({ mechanism }) => mechanism);
  return {
    ...found,
    title: `${heading}: ${waiting} while its holder is ${mechanisms[doing].label} in ${nameOf(account)}`,
    advice: advice.leaveLock,
  };
};
