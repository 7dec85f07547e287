import { summarizeProcessor } from '../../analysis/views/overview/processor.ts';
import { formatMs, formatValue, plural } from '../../contract/format.ts';
import type { Cause, Claim } from '../claim.ts';
import { amountOf, runningTimeOf, where, type Entry, type TimeLedger } from '../ledgers/entry.ts';
import { least } from '../thresholds.ts';
import { describeAmount, describeCallees, formatAmount, linkTo, says } from '../words/accounts.ts';
import { advice } from '../words/advice.ts';

export const logging: Cause = (account) => {
  const writing = where(account.of('logging'), 'caused');
  const writer = formatAmount(account.ledger, writing);
  return (
    account.family === 'logging' && {
      kind: 'logging',
      nature: 'waste',
      title: !amountOf(account.own)
        ? `Logging: the logger's own thread spends ${writer} writing lines`
        : `Logging: ${says(account, 'spend')} ${describeAmount(account, account.own)} in logging calls${describeCallees(account)}${writing.length ? `, and the logger's own thread ${writer} on their lines` : ''}`,
      advice: advice.logLess,
    }
  );
};

export const finalizer: Cause = (account) => {
  const { stacks, dataset } = account.ledger;
  if (account.family !== 'finalizer' || !account.own.length) return false;
  // A conversion gives the time between two finalizers to the first.
  const isUncertain = dataset.warnings.some(({ code }) => code === 'gaps-hidden');
  return {
    kind: 'finalizer',
    nature: 'work',
    title: `Slow finalizer: ${account.labelOf(stacks.outermost[account.own[0].node])} holds the only finalizer thread for ${formatAmount(account.ledger, account.own)}`,
    advice: isUncertain ? 'That may be time between finalizers, which a conversion does not show.' : '',
    isUncertain,
    link: { state: 'all', focus: linkTo(account.ledger, account.own, account.owner).focus },
  };
};

export const spinning: Cause = (whole) => {
  const spins = where(whole.own, 'spinning');
  if (whole.shareOf(spins) < 1 / 2) return false;
  const account = whole.ownedBy(spins);
  const amount = formatAmount(whole.ledger, spins);
  return {
    kind: 'spinning',
    nature: account.owner ? 'work' : 'ambient',
    account,
    title: account.owner
      ? `Spinning: ${says(account, 'burn')} ${amount} of processor time inside waits`
      : `Spinning: ${amount} of processor time go to threads that spin, sleep and wake between very small pieces of work`,
  };
};

/** Why these entries waited for a core. */
export function describeCores(
  ledger: TimeLedger,
  waits: Entry[],
  who = 'Threads',
): Pick<Claim, 'kind' | 'title' | 'link'> {
  const { dataset, durationMs } = ledger;
  const { cpuMs = 0, throttledMs = 0 } = summarizeProcessor(dataset, () => true) ?? {};
  const { cpuLimit, coreCount = Infinity } = dataset.description;
  const link = linkTo(ledger, waits);
  if (throttledMs >= least.minorShare * durationMs) {
    const limit = cpuLimit ? ` of ${formatValue(cpuLimit, 'count')} cores` : '';
    return {
      kind: 'throttled',
      title: `The process was throttled for ${formatMs(throttledMs)} by its CPU limit${limit}`,
      link,
    };
  }
  const why =
    cpuMs >= least.lastingShare * coreCount * durationMs
      ? `the program keeps ${plural(coreCount, 'core')} full`
      : 'other programs took the cores, or this one may use only some';
  return { kind: 'cpu-starved', title: `${who} waited ${formatMs(amountOf(waits))} for a core: ${why}`, link };
}

export const tooFewCores: Cause = (account) => {
  if (account.owner || account.own.length || !account.of('core').length) return false;
  // On a crowded machine even a resting program queues, each time that a timer wakes its threads.
  return (
    runningTimeOf(account.ledger.entries) >= least.majorShare * account.ledger.durationMs && {
      ...describeCores(account.ledger, account.entries),
      nature: 'ambient',
      isAside: true,
    }
  );
};
