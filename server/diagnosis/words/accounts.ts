import { awaitMetric } from '../../analysis/derive/awaits/follow-awaits.ts';
import { runQueueMetric } from '../../analysis/derive/clocks/apply-clocks.ts';
import { methodsOf } from '../../analysis/select/methods/methods.ts';
import { classifyFrames } from '../../analysis/select/methods/roles.ts';
import { markUserCode } from '../../analysis/select/methods/user-code.ts';
import { formatMs, formatShare, formatValue, plural } from '../../contract/format.ts';
import { defaultQuery, type Query } from '../../contract/query.ts';
import { Role } from '../../dotnet/frame-roles.ts';
import { isEntryPoint } from '../../dotnet/method-names.ts';
import { findMetric, FunctionKind } from '../../model/dataset.ts';
import type { Account } from '../ledgers/accounts.ts';
import { amountOf, groupBy, sumBy, type Entry, type TimeLedger } from '../ledgers/entry.ts';
import { isGeneratedHandler, labelOfOwner, weighUserFrames, type Frame } from '../ledgers/user-stacks.ts';
import { natures } from '../thresholds.ts';

/** The user's methods that have most of these entries, such as "A, B and 3 other methods". */
export function listMethods({ dataset, stacks }: TimeLedger, entries: Entry[], at: 'node' | 'seenAt' = 'node'): string {
  const floor = amountOf(entries) / 50;
  const fns = sumBy(entries, (entry) => stacks.method[entry[at]]).flatMap(([fn, amount]) =>
    fn && amount >= floor ? fn : [],
  );
  const labels = [...new Set(fns.map((fn) => labelOfOwner(dataset, fn)))];
  const named = labels.length > 3 ? [...labels.slice(0, 2), plural(labels.length - 2, 'other method')] : labels;
  return named.length > 1 ? `${named.slice(0, -1).join(', ')} and ${named.at(-1)}` : (named[0] ?? '');
}

export function nameOf(account: Account): string {
  if (account.route && isGeneratedHandler(account.ledger.dataset.functions.name[account.owner]))
    return account.route.route.name;
  if (account.owner) return labelOfOwner(account.ledger.dataset, account.owner);
  if (account.isMostly(({ node }) => account.ledger.stacks.method[node] > 0))
    return listMethods(account.ledger, account.own);
  if (account.route && account.route.amount > account.amount / 2) return account.route.route.name;
  return account.isMostly(({ isInWork, request }) => !!isInWork || request >= 0)
    ? 'Code of a request or work item'
    : 'Framework code';
}

/** Its name with a verb, as in "A spends" and "A and B spend". */
export const says = (account: Account, verb: string, name = nameOf(account)): string =>
  `${name} ${verb}${name.includes(' and ') ? '' : 's'}`;

/** A file may count samples, and not time. */
export function formatAmount({ dataset }: TimeLedger, some: Entry[]): string {
  const unit = dataset.description.timeUnit;
  return formatValue(amountOf(some), unit) + (unit === 'samples' ? ' samples' : '');
}

/** Such as "2.00 s" or "30.0 ms per request of GET /orders". */
export function describeAmount(account: Account, some: Entry[]): string {
  const { ledger, route } = account;
  const { name, count = 0, open = 0 } = route?.latencies ?? {};
  const eachMs = Math.min(route?.amount ?? 0, amountOf(some)) / (count + open);
  return route && route.amount > amountOf(some) / 2 && eachMs >= natures.waste.requestMs
    ? `${formatMs(eachMs)} per request${name === nameOf(account) ? '' : ` of ${name}`}`
    : formatAmount(ledger, some);
}

/** Every request passes through these, so they tell nothing of it. */
const hosting = /^(Microsoft\.AspNetCore|System\.(Threading|Net|Runtime|IO\.Pipelines)|dynamicClass|Interop|\[)/;
/** The method that calls into these says more than they do. */
const platform = /^\[((lib)?coreclr\.|libc\.so|ld-musl|ntdll\.)/;
const namedKinds: number[] = [FunctionKind.method, FunctionKind.native, FunctionKind.awaited];

/** The user's frames above the owner that have most of it, outermost first. */
function callersOf({ ledger, owner, entries, amount }: Account): Frame[] {
  const frames = owner ? weighUserFrames(ledger.stacks, entries, amount / 2) : [];
  const depth = frames.findIndex(({ fn }) => fn === owner);
  return frames.slice(0, Math.max(0, depth));
}

/** The frames beneath the owner that are worth naming. A helper that collects the runtime's samples never is. */
export function namedFrames(account: Account): Frame[] {
  const {
    owner,
    ledger: { dataset },
  } = account;
  const { kind, name } = dataset.functions;
  const isUser = markUserCode(dataset, defaultQuery);
  const frames = account.beneath.filter(
    ({ fn }) =>
      namedKinds.includes(kind[fn]) &&
      !(classifyFrames(dataset)[fn] & (Role.plumbing | Role.gcPoll | Role.collectsSamples)) &&
      !name[fn].includes('.IL_STUB_'),
  );
  // A caller that awaits the owner also goes on beneath it.
  const callers = new Set(callersOf(account).map(({ fn }) => fn));
  return owner
    ? frames.filter(({ fn }) => !account.labelOf(fn).startsWith(account.labelOf(owner)) && !callers.has(fn))
    : frames.filter(({ fn }) => (kind[fn] === FunctionKind.awaited || !hosting.test(name[fn])) && !isUser[fn]);
}

/** Such as ", mostly in Deflater.Deflate and there in [libz.so]". */
export function describeCallees(account: Account, frames = namedFrames(account)): string {
  const ownAmount = amountOf(account.own);
  const callee = frames.find(({ amount }) => frames.every((other) => amount >= 0.99 * other.amount));
  if (!callee) return '';
  if (callee.amount <= ownAmount / 2)
    return `, ${formatShare(callee.amount / ownAmount)} of it in ${account.labelOf(callee.fn)}`;
  const deepest =
    frames.findLast(({ fn, amount }) => amount > ownAmount / 2 && !platform.test(account.labelOf(fn))) ?? callee;
  const [outer, inner] = [callee, deepest].map(({ fn }) => account.labelOf(fn));
  return `, mostly in ${outer}${inner.split('.')[0] === outer.split('.')[0] ? '' : ` and there in ${inner}`}`;
}

/** The fault of a small method is often how its caller uses it. */
export function describeCaller(account: Account, title: string): string {
  const { dataset } = account.ledger;
  const caller = callersOf(account).findLast(
    ({ fn }) => !account.labelOf(account.owner).startsWith(account.labelOf(fn)),
  );
  const name = dataset.functions.name[caller?.fn ?? 0];
  return caller &&
    !isEntryPoint(name) &&
    // Handlers and middleware in top-level statements have only numbers.
    !name.includes('<<Main>$>b__') &&
    !isGeneratedHandler(name) &&
    ![' ', ','].some((end) => `${title} `.includes(` ${account.labelOf(caller.fn)}${end}`))
    ? `, under ${account.labelOf(caller.fn)}`
    : '';
}

/** The view in which these entries are to be seen. Without an owner, it is that of the frame which most of them share. */
export function linkTo({ dataset, stacks }: TimeLedger, entries: Entry[], owner = 0): Partial<Query> {
  const [, some] = [...groupBy(entries, ({ mechanism, state }) => mechanism + state)].reduce((a, b) =>
    amountOf(b[1]) > amountOf(a[1]) ? b : a,
  );
  const [{ mechanism, state, isAwait }] = some;
  if (mechanism === 'core')
    return findMetric(dataset, runQueueMetric.id) ? { metric: runQueueMetric.id } : { state: 'preempted' };
  if (mechanism === 'queue' || (mechanism === 'collecting' && state === 'caused') || !some.some(({ seenAt }) => seenAt))
    return { view: 'runtime' };
  const { parent, fn } = dataset.tree;
  function rootOf(node: number): number {
    while (parent[node]) node = parent[node];
    return fn[node];
  }
  const [[shared, amount]] = sumBy(
    some,
    ({ seenAt }) => stacks.method[seenAt] || stacks.call[seenAt] || rootOf(seenAt),
  );
  const subject = (state !== 'caused' && owner) || (amount > amountOf(some) / 2 ? shared : 0);
  const focus = subject ? methodsOf(dataset).keyOf(subject) : '';
  if (isAwait) return { metric: awaitMetric.id, focus };
  if (mechanism === 'unknown') return { state: 'unknown', focus };
  return state === 'blocks' || mechanism === 'lock'
    ? { state: 'blocked', focus }
    : focus
      ? { focus }
      : { direction: 'bottom-up' };
}
