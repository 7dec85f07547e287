import { hasMeasuredStates } from '../../analysis/derive/clocks/apply-clocks.ts';
import { sumColumn, sumOf } from '../../analysis/support/sums.ts';
import type { Comparison } from '../../analysis/views/compare/comparison.ts';
import { measureChange, samplingVariance } from '../../analysis/views/compare/noise.ts';
import { meansOf } from '../../analysis/views/compare/runs.ts';
import { isBeyondNoise, type Change } from '../../contract/format-change.ts';
import type { Mechanism } from '../../contract/schemas/diagnosis.ts';
import { groupBy } from '../ledgers/entry.ts';
import { weighFrames } from '../ledgers/user-stacks.ts';
import { changes } from '../thresholds.ts';
import type { Booked } from './book.ts';
import { amountOf, joinMoves, joinPauses, type Cause, type Taken } from './cause.ts';
import type { Difference, Line } from './difference.ts';

const mostCauses = 6;

/** Weighs the lines of one comparison against their noise. */
export class Scales {
  readonly total: Change;
  private readonly crowding: number;

  constructor(
    private readonly comparison: Comparison,
    private readonly difference: Difference,
    private readonly ledgers: Booked[],
  ) {
    this.crowding = Math.max(...ledgers.map(({ crowding }) => crowding));
    const [work, waits] = [true, false].map((isWork) =>
      this.sum(difference.lines.filter((line) => line.isWork === isWork)),
    );
    const totals = this.sum(difference.overlap).map((value, run) => value + work[run] + waits[run]);
    this.total = { ...meansOf(comparison.runs, totals), noise: 0 };
    this.total.noise = Math.hypot(this.weigh(work, true).noise, this.weigh(waits, false).noise);
  }

  private sum(lines: Line[]): number[] {
    return this.comparison.runs.map((_, run) => sumOf(lines, ({ values }) => values[run]));
  }

  private weigh(values: number[], isWork: boolean): Change {
    const { runs, variation } = this.comparison;
    // On a crowded machine, whatever is waited for waits for a core too.
    const change = isWork
      ? measureChange(runs, values, variation, samplingVariance)
      : measureChange(runs, values, { scatter: changes.waitScatter + this.crowding });
    const least = (changes.leastShare + (isWork ? 0 : changes.crowdedShare * this.crowding)) * this.total.before;
    return { ...change, noise: Math.max(change.noise, least) };
  }

  /** The methods in the stacks of these lines, outermost first, each with its value in every run. */
  private weighMethods(lines: Line[], under = 0): { fn: number; values: number[] }[] {
    const { runs } = this.comparison;
    const framesOf = (valueOf: (line: Line) => number, floor: number): ReturnType<typeof weighFrames> => {
      const own = new Float64Array(this.difference.tree.fn.length);
      for (const line of lines) own[line.node] += valueOf(line);
      return weighFrames(this.difference.tree, own, floor, under);
    };
    const floor = (changes.leastShare * this.total.before) / 2;
    const amounts = runs.map(
      (_, run) => new Map(framesOf(({ values }) => values[run], 0).map(({ fn, amount }) => [fn, amount])),
    );
    return framesOf(({ values }) => sumOf(values, (value) => value), floor).map(({ fn }) => ({
      fn,
      values: amounts.map((each) => each.get(fn) ?? 0),
    }));
  }

  private describe(lines: Line[], owner: number): Cause {
    const change = this.weigh(this.sum(lines), lines[0].isWork);
    const partOf = (values: number[]): number => amountOf(meansOf(this.comparison.runs, values)) / amountOf(change);
    const mechanisms = [...groupBy(lines, ({ mechanism }) => mechanism)]
      .map(([mechanism, some]) => ({ mechanism, part: partOf(this.sum(some)) }))
      .sort((a, b) => b.part - a.part)
      .flatMap(({ mechanism, part }, rank) =>
        mechanism && (!rank || part >= changes.mechanismShare) ? mechanism : [],
      );
    const beneath = this.weighMethods(lines, owner).flatMap(({ fn, values }) =>
      partOf(values) > changes.most ? fn : [],
    );
    const { runs } = this.comparison;
    const [{ isWork }, values] = [lines[0], this.sum(lines)];
    const [isAwait, isHeld] = (['isAwait', 'isHeld'] as const).map(
      (flag) => partOf(this.sum(lines.filter((line) => line[flag]))) > 0.5,
    );
    // Where clocks give the total, a sample that one method has too many is one that another lacks.
    const isSampled = isWork && !runs.every(({ dataset }) => hasMeasuredStates(dataset));
    const sampling = measureChange(runs, values, { scatter: 0 }, isSampled ? samplingVariance : undefined).noise;
    return { ...change, mechanisms, owner, beneath, isWork, isAwait, isHeld, sampling };
  }

  private passes(isMarked: (fn: number) => boolean): (line: Line) => boolean {
    const { fn, end } = this.difference.tree;
    const isUnder = new Uint8Array(fn.length);
    for (let node = 1; node < fn.length; node = isUnder[node] ? end[node] : node + 1)
      if (isMarked(fn[node])) isUnder.fill(1, node, end[node]);
    return ({ node }) => isUnder[node] === 1;
  }

  /** Takes the deepest method with a fair part of the largest change, sets its stacks aside, and looks again. */
  private divide(lines: Line[], namesMethods: boolean): Cause[] {
    const [{ isWork }, { isOwner }] = [lines[0], this.difference];
    const causes: Taken[] = [];
    let left = lines;
    const take = (test: (line: Line) => boolean, owner = 0): void => {
      const some = left.filter(test);
      if (!some.length || !isBeyondNoise(this.weigh(this.sum(some), isWork))) return;
      causes.push({ ...this.describe(some, owner), ...(!namesMethods && { beneath: [] }), lines: some });
      left = left.filter((line) => !test(line));
    };
    for (let round = 0; namesMethods && round < mostCauses; round++) {
      const changed = this.weighMethods(left)
        .flatMap(({ fn, values }) => (isOwner[fn] ? { fn, ...this.weigh(values, isWork) } : []))
        .filter(isBeyondNoise);
      if (!changed.length) break;
      const largest = changed.map(amountOf).reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a));
      const { fn: owner } = changed.findLast((each) => amountOf(each) / largest >= changes.ownerShare) ?? changed[0];
      take(
        this.passes((fn) => fn === owner),
        owner,
      );
    }
    const isOwned = this.passes((fn) => isOwner[fn] === 1);
    if (namesMethods) take((line) => !isOwned(line));
    take(() => true);
    return joinMoves(causes, {
      kinds: this.comparison.methods.functions.kind,
      weigh: (some) => this.weigh(this.sum(some), isWork),
      passes: (method) => this.passes((fn) => fn === method),
    });
  }

  /** A change in how much went on side by side, with the deepest method that has nearly all of it. */
  private weighOverlap(): Cause[] {
    const [{ runs }, { tree, overlap, isOwner }] = [this.comparison, this.difference];
    const change = measureChange(runs, this.sum(overlap), { scatter: 0 });
    const [amount, { before, after }] = [amountOf(change), this.total];
    const expected = (changes.overlapShare + changes.crowdedOverlap * this.crowding) * Math.min(before, after);
    if (Math.abs(amount) <= Math.max(expected, change.noise)) return [];
    const partOf = (values: number[]): number => amountOf(meansOf(runs, values)) / amount;
    const own = new Float64Array(tree.fn.length);
    for (const { node, values } of overlap) own[node] += Math.max(0, partOf(values));
    const owner = weighFrames(tree, own, changes.nearlyAll * sumColumn(own)).findLast(({ fn }) => isOwner[fn])?.fn ?? 0;
    const isAwait = partOf(this.sum(overlap.filter((line) => line.isAwait))) > 0.5;
    const mechanisms: Mechanism[] = partOf(this.ledgers.map(({ locked }) => locked)) > 0.5 ? ['lock'] : [];
    return [{ ...change, sampling: change.noise, mechanisms, owner, beneath: [], isAwait, isOverlap: true }];
  }

  /** Largest first. Where the samplers differ, they split the work differently, and no method is named for it. */
  findCauses(namesWorkers: boolean): Cause[] {
    const families = groupBy(this.difference.lines, ({ isWork, mechanism }) => isWork || mechanism);
    const causes = [...families.values()].flatMap((some) => this.divide(some, namesWorkers || !some[0].isWork));
    return joinPauses([...causes, ...this.weighOverlap()]).sort(
      (a, b) => Math.abs(amountOf(b)) - Math.abs(amountOf(a)),
    );
  }
}
