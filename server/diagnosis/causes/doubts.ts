import { classifyFrames } from '../../analysis/select/methods/roles.ts';
import { howToFindOut } from '../../contract/states.ts';
import { Role } from '../../dotnet/frame-roles.ts';
import { FunctionKind } from '../../model/dataset.ts';
import { isBiased, isExact } from '../../model/sampler.ts';
import type { Verdict } from '../claim.ts';
import type { Account } from '../ledgers/accounts.ts';
import { amountOf, runningTimeOf, sumBy } from '../ledgers/entry.ts';
import { least } from '../thresholds.ts';

/**
 * A thread runs on to its next safe point, so one innermost method can collect nearly all samples of the code before it.
 * The time in the other innermost methods is evidence, and so is waiting. In 54 pairs of recordings by both samplers,
 * neither the samples' type nor the length of their runs told a real hot loop from a false one.
 */
function mayBeBias({ ledger: { dataset, entries }, own, evidence }: Account): boolean {
  const { parent, fn } = dataset.tree;
  const isPartOfCaller = (node: number): boolean =>
    dataset.functions.kind[fn[node]] === FunctionKind.unnamed ||
    (classifyFrames(dataset)[fn[node]] & (Role.gcPoll | Role.collectsSamples)) !== 0;
  const sampled = own.filter(({ state, mechanism }) => state === 'runs' && mechanism !== 'collecting');
  const [, most = 0] =
    sumBy(sampled, ({ node }) => {
      while (isPartOfCaller(node)) node = parent[node];
      return fn[node];
    }).at(0) ?? [];
  return most > evidence / 2 && evidence - most < least.majorShare * runningTimeOf(entries);
}

/** Events or waits bear these out. */
const soundKinds = ['gc', 'lock', 'async-lock', 'rare-slow-path'];

/** Why running time may not be what it seems. An exact sampler sees a thread only while it runs, and wherever it is. */
export function withDoubt(account: Account, verdict: Verdict): Verdict {
  const { dataset, entries } = account.ledger;
  if (
    isExact(dataset) ||
    verdict.isUncertain ||
    !account.owner ||
    soundKinds.includes(verdict.kind) ||
    !account.isMostly(({ state }) => state === 'runs')
  )
    return verdict;
  const doubt = (reason: string, advice: string): Verdict => ({
    ...verdict,
    title: `${verdict.title}. ${reason}`,
    advice,
    isUncertain: true,
  });
  const threads = new Set(account.own.map(({ thread }) => thread));
  if (account.isMostly(({ isPresumed }) => !!isPresumed) && verdict.kind === 'dominant-method')
    return doubt('Most of that is in native code, so it may be waiting', howToFindOut);
  if (
    amountOf(entries.filter(({ mechanism, thread }) => mechanism === 'unknown' && threads.has(thread))) >
    2 * account.amount
  )
    return doubt('Its threads have far more unknown time, so the cause may lie there', howToFindOut);
  if (!isBiased(dataset) || !mayBeBias(account)) return verdict;
  return {
    ...doubt(
      "The runtime's sampler stops threads only at safe points, so that time may belong to other code",
      'A recording by dotflame record on Linux would tell, since its sampler needs no safe points.',
    ),
    keepsRank: true,
  };
}
