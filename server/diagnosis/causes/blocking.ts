import { isPoolShort } from '../../analysis/views/overview/pool-queue.ts';
import { howToFindOut } from '../../contract/states.ts';
import { Role } from '../../dotnet/frame-roles.ts';
import type { Cause } from '../claim.ts';
import type { Account } from '../ledgers/accounts.ts';
import { amountOf, findEpisodes, groupBy, where } from '../ledgers/entry.ts';
import { least } from '../thresholds.ts';
import { describeAmount, describeCallees, says } from '../words/accounts.ts';
import { advice } from '../words/advice.ts';
import { describeCall } from '../words/calls.ts';

/** Freeing a thread gains nothing unless other work wants it. */
export function starvesPool({ ledger, own }: Account): boolean {
  const blocked = amountOf(own.filter(({ isInWork, state }) => isInWork && state === 'blocks'));
  return (
    blocked > amountOf(own) / 2 &&
    (isPoolShort(ledger.dataset) ||
      blocked > 2 * ledger.durationMs * (ledger.dataset.description.coreCount ?? Infinity))
  );
}

/** Who allocates also waits for the thread that collects just outside its pauses, and no frame says so. */
function waitsForHeap(account: Account): boolean {
  const { entries, stacks } = account.ledger;
  const collecting = where(entries, 'collecting').filter(({ node }) => stacks.method[node] === account.owner);
  return (
    amountOf(collecting) > amountOf(account.own) &&
    account.isMostly(({ node }) => !(stacks.roles[node] & (Role.wait | Role.waitAtLeaf)))
  );
}

const flushes = /^(__)?f(data)?sync|Sys\.FSync$|FlushToDisk$|FlushFileBuffers$/;
const waitedFor: [role: number, what: string][] = [
  [Role.database, 'a synchronous SQL or database call'],
  [Role.http, 'a synchronous HTTP call'],
  // On Unix a pipe is read as a socket.
  [Role.file, 'a file or pipe'],
  [Role.network, 'the network'],
  [Role.sleeps, 'Thread.Sleep'],
];

export const blocking: Cause = (account) => {
  const { family, own, ledger } = account;
  const amount = describeAmount(account, own);
  if (account.isMostly(({ mechanism }) => mechanism === 'unknown'))
    return (
      !!account.owner && {
        kind: 'unknown-time',
        nature: 'work',
        title: `${says(account, 'stay')} ${amount} in native code, and this recording cannot tell whether it works or waits there`,
        advice: howToFindOut,
        isUncertain: true,
      }
    );
  const isFlushed = family === 'io' && account.has(flushes);
  if (!isFlushed && !account.isMostly(({ state, mechanism }) => state === 'blocks' || mechanism === 'disk'))
    return false;
  const [role, what] =
    waitedFor.find(([each]) => account.isMostly(({ node }) => !!(ledger.stacks.roles[node] & each))) ?? [];
  const freeing = starvesPool(account) ? advice.awaitIt : '';
  if (family === 'task')
    return {
      kind: 'sync-over-async',
      nature: 'waste',
      title: `Sync over async: ${says(account, 'block')} on tasks for ${amount}`,
      advice: freeing,
    };
  if (family === 'wait' && waitsForHeap(account)) return false;
  if (own.some(({ node }) => ledger.stacks.roles[node] & Role.runsChild)) {
    const outlasts = [...groupBy(own, ({ thread }) => thread).values()].some(
      (waits) => findEpisodes(waits).length === 1 && amountOf(waits) > least.lastingShare * ledger.durationMs,
    );
    return {
      kind: 'blocking-call',
      nature: 'work',
      title: `Child processes: ${says(account, 'wait')} ${amount} for the programs that it starts`,
      advice: outlasts ? advice.readOutput : freeing,
    };
  }
  const mayBeMeant = account.isMostly(({ state, isPresumed }) => state === 'blocks' && !!isPresumed) && {
    nature: 'ambient' as const,
    advice: 'It has a thread of its own, so that may be meant.',
    isUncertain: true,
  };
  if (family !== 'io') {
    const title = `Blocking call: ${says(account, 'block')} for ${amount}${what ? ` in ${what}` : describeCallees(account)}`;
    return (
      !!(account.owner || what) && { kind: 'blocking-call', nature: 'work', title, advice: freeing, ...mayBeMeant }
    );
  }
  // SQLite's provider sleeps and tries again while another connection has the database.
  if (
    account.has(/^Microsoft\.Data\.Sqlite\./) &&
    account.isMostly(({ node }) => !!(ledger.stacks.roles[node] & Role.sleeps))
  )
    return {
      kind: 'blocking-io',
      nature: 'waste',
      title: `Locked database: ${says(account, 'wait')} ${amount} for another connection's transaction to end${describeCall(account).replace(/, mostly in .*/, '')}`,
    };
  const isCommit = isFlushed && role === Role.database;
  // A file that the system has in memory costs only the calls and the copying.
  const runs = !isFlushed && account.isMostly(({ state, isPresumed }) => state === 'runs' && !isPresumed);
  return {
    kind: 'blocking-io',
    nature: 'work',
    title: `${runs ? 'I/O on the processor' : 'Blocking I/O'}: ${says(account, 'spend')} ${amount} on ${isCommit ? 'commits to the disk' : isFlushed ? 'flushing to the disk' : (what ?? 'input and output')}${describeCall(account).replace(/ and there in .*/, '')}`,
    advice: isCommit ? advice.transaction : isFlushed ? advice.flushLess : freeing,
    ...mayBeMeant,
  };
};
