import { sumSubtrees } from '../../analysis/select/filters/filtered-profile.ts';
import { classifyFrames } from '../../analysis/select/methods/roles.ts';
import { sumOf } from '../../analysis/support/sums.ts';
import type { Comparison } from '../../analysis/views/compare/comparison.ts';
import { meansOf, type Run } from '../../analysis/views/compare/runs.ts';
import { totalsOver, wholeScope } from '../../analysis/views/tables/totals.ts';
import { shareOf } from '../../contract/format.ts';
import type { Mechanism } from '../../contract/schemas/diagnosis.ts';
import { Role } from '../../dotnet/frame-roles.ts';
import { FunctionKind, type Tree } from '../../model/dataset.ts';
import { TreeBuilder } from '../../model/tree-builder.ts';
import { groupBy } from '../ledgers/entry.ts';
import { changes } from '../thresholds.ts';
import type { Booked } from './book.ts';

/** One mechanism on one stack, in every run. */
export interface Line {
  node: number;
  mechanism?: Mechanism;
  isWork: boolean;
  isAwait?: boolean;
  values: number[];
}

/** The ledgers of all runs side by side. The lines and `overlap` add up to each run's total. */
export interface Difference {
  /** Of shared methods: the user's frames, and then those beneath the last of them. */
  tree: Tree;
  /** 1 for each method that can answer for a change. */
  isOwner: Uint8Array;
  lines: Line[];
  /** What each run took more than if its threads had worked side by side as much as in the others. */
  overlap: number[];
}

const namedKinds: number[] = [FunctionKind.method, FunctionKind.native, FunctionKind.awaited];

/** Only these can be or explain a cause, so the common tree needs no others, and is small however large the profiles are. */
function markLargeMethods(runs: Run[], ledgers: Booked[], count: number): Uint8Array {
  const isLarge = new Uint8Array(count);
  ledgers.forEach(({ bookings }, run) => {
    const {
      dataset: { tree },
      sharedOf,
    } = runs[run];
    const exclusive = new Float64Array(tree.fn.length);
    for (const { node, amount } of bookings) exclusive[node] += amount;
    const { inclusive } = totalsOver(
      tree,
      wholeScope({ exclusive, inclusive: sumSubtrees(tree, exclusive) }),
      count,
      sharedOf,
    );
    const floor = (changes.leastShare / 5) * sumOf(bookings, ({ amount }) => amount);
    inclusive.forEach((amount, fn) => amount > floor && (isLarge[fn] = 1));
  });
  return isLarge;
}

/** Where each booked stack of a run lies in the common tree. A function whose shared method is -1 is left out. */
function placeStacks(builder: TreeBuilder, { dataset, sharedOf }: Run, { stacks, bookings }: Booked): Int32Array {
  const [{ parent, fn }, { kind }, rolesOf] = [dataset.tree, dataset.functions, classifyFrames(dataset)];
  const isUsed = new Uint8Array(fn.length);
  for (const booking of bookings)
    for (let { node } = booking; node > 0 && !isUsed[node]; node = parent[node]) isUsed[node] = 1;
  const place = (caller: number, own: number): number =>
    sharedOf[own] < 0 ? caller : builder.child(caller, sharedOf[own]);
  const placeOf = new Int32Array(fn.length);
  for (let node = isUsed.indexOf(1); node > 0; node = isUsed.indexOf(1, node + 1)) {
    const [own, above] = [fn[node], parent[node]];
    let caller = placeOf[above];
    if (stacks.method[node] === own) {
      for (let frame = above; frame > 0 && stacks.method[frame]; frame = parent[frame])
        if (stacks.method[frame] === fn[frame]) {
          placeOf[node] = place(placeOf[frame], own);
          break;
        }
      placeOf[node] ||= place(0, own);
      continue;
    }
    if (stacks.method[node] !== stacks.method[above]) caller = 0;
    const isNamed =
      namedKinds.includes(kind[own]) && !(rolesOf[own] & (Role.plumbing | Role.gcPoll | Role.collectsSamples));
    placeOf[node] = isNamed ? place(caller, own) : caller;
  }
  return placeOf;
}

/** These wait for another thread of the program, and so for as long as that one waits for a core. */
const followers: (Mechanism | undefined)[] = ['waiting', 'queue', 'collecting', 'lock', 'connection'];

/** Takes out the change in each kind of wait that the change in waiting for a core can explain. */
function withoutCrowding(runs: Run[], ledgers: Booked[], lines: Line[]): Line[] {
  const ready = meansOf(
    runs,
    ledgers.map((ledger) => ledger.ready),
  );
  const explained = Math.abs(ready.after - ready.before) + changes.readyShare * Math.min(ready.before, ready.after);
  return [...groupBy(lines, ({ isWork, mechanism }) => !isWork && followers.includes(mechanism) && mechanism)].flatMap(
    ([mechanism, some]) => {
      const { before, after } = meansOf(
        runs,
        runs.map((_, run) => sumOf(some, ({ values }) => values[run])),
      );
      return mechanism && Math.abs(after - before) < explained
        ? some.map((line) => ({ ...line, values: line.values.map(() => meansOf(runs, line.values).before) }))
        : some;
    },
  );
}

export function subtract({ runs, methods }: Comparison, ledgers: Booked[]): Difference {
  const [builder, isLarge] = [new TreeBuilder(), markLargeMethods(runs, ledgers, methods.count)];
  const isOwner = new Uint8Array(methods.count);
  // An async method is two functions, and which of them is on a stack depends on whether it has awaited yet.
  const byLabel = new Map<string, number>();
  function ownerOf(fn: number): number {
    const label = `${methods.sourceNameOf(fn).namespace} ${methods.labelOf(fn)}`;
    if (!byLabel.has(label)) byLabel.set(label, fn);
    return byLabel.get(label) as number;
  }
  const lines = new Map<string, Line & { amount: number }>();
  const totals = ledgers.map((ledger, run) => {
    const sharedOf = runs[run].sharedOf.map((shared) => (isLarge[shared] ? shared : -1));
    for (const fn of new Set(ledger.stacks.tree.fn))
      if (fn > 0 && sharedOf[fn] >= 0) isOwner[(sharedOf[fn] = ownerOf(sharedOf[fn]))] = 1;
    const placeOf = placeStacks(builder, { ...runs[run], sharedOf }, ledger);
    for (const { node, mechanism, isWork, isAwait, amount, worked } of ledger.bookings) {
      const key = `${placeOf[node]} ${mechanism} ${isWork}`;
      const line = lines.get(key) ?? {
        node: placeOf[node],
        mechanism,
        isWork,
        isAwait,
        values: runs.map(() => 0),
        amount: 0,
      };
      line.values[run] += worked;
      line.amount += amount;
      lines.set(key, line);
    }
    return sumOf(ledger.bookings, ({ amount }) => amount);
  });
  const { tree, renumbered } = builder.finish();
  // How well threads overlap varies far more than what they do, so it is kept out of each method's change.
  const evened = [...lines.values()].map(({ amount, ...line }): Line => {
    const elapsedShare = shareOf(
      amount,
      sumOf(line.values, (value) => value),
    );
    return { ...line, node: renumbered[line.node], values: line.values.map((value) => value * elapsedShare) };
  });
  return {
    tree,
    isOwner,
    lines: withoutCrowding(runs, ledgers, evened),
    overlap: totals.map((total, run) => total - sumOf(evened, ({ values }) => values[run])),
  };
}
