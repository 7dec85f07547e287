import { sumSubtrees } from '../../analysis/select/filters/filtered-profile.ts';
import { classifyFrames } from '../../analysis/select/methods/roles.ts';
import { sumColumn, sumOf } from '../../analysis/support/sums.ts';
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
  isHeld?: boolean;
  values: number[];
}

/** The ledgers of all runs side by side. The lines and `overlap` add up to each run's total. */
export interface Difference {
  /** Of shared methods: the user's frames, and then those beneath the last of them. */
  tree: Tree;
  /** 1 for each method that can answer for a change. */
  isOwner: Uint8Array;
  lines: Line[];
  /** What each run took more than if its threads and awaits had gone on side by side as much as in the others. */
  overlap: Line[];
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

/** A line as it elapsed, with its nearest method of the user's and its time on threads or in awaits. */
type Tally = Line & { method: number; worked: number[] };

/**
 * How well threads overlap varies far more than what they do, so it is kept out of each method's change. That goes by
 * method, since work that is spread differently gets other callers too.
 */
function evenOut(runs: Run[], tallies: Tally[]): Line[] {
  const [elapsed, worked] = (['values', 'worked'] as const).map((field) =>
    runs.map((_, run) => sumOf(tallies, (tally) => tally[field][run])),
  );
  const growthOf = (values: number[]): number => {
    const { before, after } = meansOf(runs, values);
    return shareOf(Math.abs(after - before), Math.max(before, after));
  };
  // A call that became slower also outlasts those beside it, which is no change in how many are made at once.
  if (tallies[0].isAwait && growthOf(worked) >= growthOf(elapsed) / 2) return tallies;
  const share = shareOf(sumColumn(elapsed), sumColumn(worked));
  return tallies.map((tally) => ({ ...tally, values: tally.worked.map((value) => value * share) }));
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
  const lines = new Map<string, Tally>();
  ledgers.forEach((ledger, run) => {
    const sharedOf = runs[run].sharedOf.map((shared) => (isLarge[shared] ? shared : -1));
    for (const fn of new Set(ledger.stacks.tree.fn))
      if (fn > 0 && sharedOf[fn] >= 0) isOwner[(sharedOf[fn] = ownerOf(sharedOf[fn]))] = 1;
    const placeOf = placeStacks(builder, { ...runs[run], sharedOf }, ledger);
    for (const { node, amount, worked, ...kind } of ledger.bookings) {
      const key = `${placeOf[node]} ${kind.mechanism} ${kind.isWork}`;
      const line = lines.get(key) ?? {
        ...kind,
        node: placeOf[node],
        method: sharedOf[ledger.stacks.method[node]],
        values: runs.map(() => 0),
        worked: runs.map(() => 0),
      };
      line.values[run] += amount;
      line.worked[run] += worked;
      lines.set(key, line);
    }
  });
  const { tree, renumbered } = builder.finish();
  for (const line of lines.values()) line.node = renumbered[line.node];
  const groups = groupBy([...lines.values()], ({ method, mechanism, isWork }) => `${method} ${mechanism} ${isWork}`);
  const [tallies, evened] = [[...groups.values()].flat(), [...groups.values()].flatMap((some) => evenOut(runs, some))];
  return {
    tree,
    isOwner,
    lines: withoutCrowding(runs, ledgers, evened),
    overlap: evened.map((line, index) => ({
      ...line,
      values: line.values.map((value, run) => tallies[index].values[run] - value),
    })),
  };
}
