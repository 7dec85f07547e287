import { latencyMetric } from '../analysis/derive/awaits/follow-awaits.ts';
import { sumColumn, sumOf } from '../analysis/support/sums.ts';
import { formatCount, formatMs } from '../contract/format.ts';
import { keyOfCohort } from '../contract/request-keys.ts';
import { blocking } from './causes/blocking.ts';
import { slowAwait, slowRouteCall, slowWorkerCall, unanswered } from './causes/awaits.ts';
import { connectionQueue, newConnections, repeatedCalls } from './causes/calls.ts';
import { collections } from './causes/collections.ts';
import { recompilation, start } from './causes/compiling.ts';
import { computing } from './causes/computing.ts';
import { withDoubt } from './causes/doubts.ts';
import { exceptions, loggedExceptions, retries } from './causes/exceptions.ts';
import { lock, stuck } from './causes/locks.ts';
import { finalizer, logging, spinning, tooFewCores } from './causes/overheads.ts';
import type { Cause, Claim, Verdict } from './claim.ts';
import { poolAccounts, type Account } from './ledgers/accounts.ts';
import { amountOf, groupBy, type TimeLedger } from './ledgers/entry.ts';
import { findRareRequests, matters } from './matters.ts';
import { least } from './thresholds.ts';
import { describeCallees, describeCaller, linkTo, nameOf } from './words/accounts.ts';
import { describePeriod, listConsequences } from './words/consequences.ts';

/** From the most specific to those that say only where the time is. */
const causes: Cause[] = [
  ...[
    stuck,
    start,
    finalizer,
    lock,
    loggedExceptions,
    logging,
    retries,
    repeatedCalls,
    connectionQueue,
    newConnections,
    recompilation,
    exceptions,
    collections,
  ],
  ...[spinning, tooFewCores, unanswered, slowAwait, slowRouteCall, slowWorkerCall, blocking, computing],
];

/** Work that few requests do says more by those requests than by its share. */
function asRarePath(account: Account, verdict: Verdict): Verdict {
  const { owner, family, route } = account;
  const rare = owner && family === 'processor' ? findRareRequests(account) : [];
  if (!route || !rare.length) return verdict;
  const { name, count, p50 } = route.latencies;
  return {
    ...verdict,
    kind: 'rare-slow-path',
    title: `Rare slow path: ${formatCount(rare.length)} of the ${formatCount(count)} requests of ${name} spend ${formatMs(sumColumn(rare) / rare.length)} each in ${nameOf(account) === name ? 'its handler' : nameOf(account)}, against a median of ${formatMs(p50 ?? 0)}${describeCallees(account)}`,
    link: { metric: latencyMetric.id, request: keyOfCohort(name, 'slowest') },
  };
}

function judge(whole: Account): Claim | undefined {
  // Most accounts are too small for any cause, and need no words.
  if (whole.isRest || !matters(whole, { nature: 'repetition', stalls: true })) return undefined;
  let found: ReturnType<Cause>;
  for (const cause of causes) found ||= cause(whole);
  if (!found || !matters(whole, found)) return undefined;
  const { account = whole } = found;
  const { ledger, own, owner, amount } = account;
  const verdict = asRarePath(account, found);
  return {
    link: linkTo(ledger, own.length ? own : account.entries, owner),
    ...withDoubt(account, {
      ...verdict,
      title: verdict.title + describeCaller(account, verdict.title) + describePeriod(account),
    }),
    subject: owner,
    impact: { amount, unit: ledger.dataset.metrics[0].info.unit, share: amount / amountOf(ledger.entries) },
    consequences: listConsequences(account, verdict.kind),
  };
}

/** The largest stands for them all. */
function joinClaims(claims: Claim[]): Claim {
  const [first, ...others] = claims.toSorted((a, b) => b.impact.amount - a.impact.amount);
  const [amount, share] = (['amount', 'share'] as const).map((field) => sumOf(claims, ({ impact }) => impact[field]));
  return {
    ...first,
    impact: { ...first.impact, amount, share },
    consequences: [...(first.consequences ?? []), ...others.filter(({ subject }) => subject !== first.subject)],
  };
}

/** One claim for each account that matters, and for what the others add up to. */
export function judgeAccounts(ledger: TimeLedger, accounts: Account[]): Claim[] {
  const owned = accounts.map((each) =>
    each.owner || each.family === 'stuck' || each.family === 'start' ? judge(each) : undefined,
  );
  const pooled = poolAccounts(
    ledger,
    accounts.filter((_, index) => !owned[index]),
  ).map(judge);
  // What is left beside a finding of its kind is mostly the same cause, under a frame into which it was inlined, unless it dwarfs that.
  const consequences = [...owned, ...pooled].flatMap((claim) => claim?.consequences ?? []);
  const isExplained = ({ kind, impact }: Claim): boolean =>
    consequences.some((each) => each.kind === kind) ||
    owned.some((each) => each?.kind === kind && each.impact.amount > least.minorShare * impact.amount);
  const claims = [...owned, ...pooled.filter((claim) => claim && !isExplained(claim))].filter((claim) => !!claim);
  return [...groupBy(claims, (claim) => claim.waitsFor ?? claim).values()].map(joinClaims);
}
