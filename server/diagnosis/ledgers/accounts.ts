import { methodsOf } from '../../analysis/select/methods/methods.ts';
import { routesOf, scaleOf } from '../../analysis/views/requests/routes.ts';
import { measureRoutes, type MeasuredRoute } from '../../analysis/views/requests/route-table.ts';
import { shareOf } from '../../contract/format.ts';
import type { Mechanism } from '../../contract/schemas/diagnosis.ts';
import { isEntryPoint } from '../../dotnet/method-names.ts';
import { none } from '../../model/spans.ts';
import { least } from '../thresholds.ts';
import { amountOf, groupBy, split, sumBy, where, type Entry, type Family, type TimeLedger } from './entry.ts';
import { passesThrough, weighFrames, weighUserFrames, type Frame } from './user-stacks.ts';

const mostOwners = 12;

/** The entries of one family that one method answers for, or those of one mechanism that several share. */
export class Account {
  readonly amount: number;
  /** Without what it caused elsewhere. */
  readonly own: Entry[];
  readonly caused: Entry[];
  /** The route that has most of its own and its waiters' time, and how much of that route's latency that is. */
  readonly route?: MeasuredRoute & { amount: number };
  private frames?: Frame[];

  /** A `rest` is what is left of a method once its callees have accounts of their own. */
  constructor(
    readonly ledger: TimeLedger,
    readonly entries: Entry[],
    readonly owner = 0,
    readonly isRest = false,
    readonly family: Family = entries[0].family,
  ) {
    this.amount = amountOf(entries);
    [this.caused, this.own] = split(entries, ({ state }) => state === 'caused');
    const routes = routesOf(ledger.dataset);
    const inRequests = entries.filter(({ request }) => request !== none);
    const [index, amount] = sumBy(inRequests, ({ request }) => routes.routeOf[request]).at(0) ?? [];
    const route = measureRoutes(ledger.dataset, null).measured.find((each) => each.route === routes.all[index ?? none]);
    if (!route || !amount) return;
    // Between slices a thread's time has no request, while awaits are scaled already.
    const onThreads = amountOf(entries.filter(({ request, isAwait }) => routes.routeOf[request] === index && !isAwait));
    this.route = { ...route, amount: amount + onThreads * ((scaleOf(routes, route.requests)?.time ?? 1) - 1) };
  }

  of(...mechanisms: Mechanism[]): Entry[] {
    return where(this.entries, ...mechanisms);
  }

  /** Without the waits for a core or a thread and the pool's spinning, which say nothing of its kind. */
  get evidence(): number {
    return this.amount - amountOf(where(this.caused, 'core', 'queue', 'spinning'));
  }

  shareOf(some: Entry[]): number {
    return shareOf(amountOf(some), this.evidence);
  }

  isMostly(test: (entry: Entry) => boolean): boolean {
    return amountOf(this.own.filter(test)) > amountOf(this.own) / 2;
  }

  /** The same account, named for the deepest method that holds most of these entries. */
  ownedBy(some: Entry[]): Account {
    const deepest = weighUserFrames(this.ledger.stacks, some, amountOf(some) / 2).at(-1);
    return deepest && this.owner ? new Account(this.ledger, this.entries, deepest.fn) : this;
  }

  /** The frames beneath its owner that have a fair part of it, outermost first. */
  get beneath(): Frame[] {
    const { tree } = this.ledger.dataset;
    if (this.frames) return this.frames;
    const own = new Float64Array(tree.fn.length);
    for (const { node, amount } of this.own) own[node] += amount;
    return (this.frames = weighFrames(tree, own, least.majorShare * amountOf(this.own), this.owner));
  }

  has(pattern: RegExp): boolean {
    return this.beneath.some(({ fn }) => pattern.test(this.ledger.dataset.functions.name[fn]));
  }

  labelOf(fn: number): string {
    return methodsOf(this.ledger.dataset).labelOf(fn);
  }
}

/**
 * An owner is the deepest method that still holds most of what the largest one holds, so a cause is the same whether its
 * work is one method or ten. Its stacks are then set aside, and the next owner is sought among the others.
 */
function divide(ledger: TimeLedger, entries: Entry[], floor: number): Account[] {
  const { stacks, dataset } = ledger;
  const accounts: Account[] = [];
  let [left, frames] = [entries, weighUserFrames(stacks, entries, floor)];
  const whole = new Map(frames.map(({ fn, amount }) => [fn, amount]));
  while (accounts.length < mostOwners) {
    const candidates = frames.filter(
      ({ fn, amount }) => amount >= (whole.get(fn) ?? 0) / 2 && !isEntryPoint(dataset.functions.name[fn]),
    );
    const most = candidates.reduce((largest, { amount }) => Math.max(largest, amount), 0);
    const owner = candidates.findLast(({ amount }) => amount > most / 2);
    if (!owner) break;
    const [owned, others] = split(left, passesThrough(stacks, owner.fn));
    accounts.push(new Account(ledger, owned, owner.fn));
    left = others;
    frames = weighUserFrames(stacks, left, floor);
  }
  const rests = groupBy(left, ({ node }) => (whole.has(stacks.method[node]) ? stacks.method[node] : 0));
  const isRest = (fn: number): boolean => !isEntryPoint(dataset.functions.name[fn]);
  return [...accounts, ...[...rests].map(([fn, some]) => new Account(ledger, some, fn, isRest(fn)))];
}

/** Each entry is in exactly one of them. */
export function openAccounts(ledger: TimeLedger): Account[] {
  const onThreads = amountOf(where(ledger.entries, 'runs', 'blocks'));
  // Both sides of a deadlock are one cause, and so is a start.
  return [...groupBy(ledger.entries, ({ family }) => family)].flatMap(([family, some]) =>
    family === 'stuck' || family === 'start' || family === 'runtime'
      ? new Account(ledger, some, 0, family === 'runtime')
      : divide(ledger, some, least.ownerShare * onThreads),
  );
}

/** What no single method has enough of may still be one cause: one mechanism, or one call that many methods make. */
export function poolAccounts(ledger: TimeLedger, accounts: Account[]): Account[] {
  const { method, call } = ledger.stacks;
  // These come from every family.
  const isShared = (pool: string): boolean => pool === 'collecting' || pool === 'core' || pool === 'spinning';
  function poolOf({ mechanism, family, node, isAwait }: Entry): string {
    if (isShared(mechanism)) return mechanism;
    if (family !== 'processor') return `${family} ${isAwait}`;
    // What the user's methods compute themselves has nothing in common.
    return mechanism === 'computing' && method[node] ? String(call[node] || '') : mechanism;
  }
  const left = accounts.flatMap(({ family, entries }) => (family === 'runtime' || family === 'start' ? [] : entries));
  const floor = least.ownerShare * amountOf(ledger.entries);
  return [...groupBy(left, poolOf)].flatMap(([pool, some]) =>
    pool && amountOf(some) >= floor
      ? new Account(ledger, some, 0, false, isShared(pool) ? 'processor' : undefined)
      : [],
  );
}
