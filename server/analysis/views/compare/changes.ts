import { noManagedFrame } from '../../../contract/frame-label.ts';
import { isOfHeap } from '../../../contract/metric-labels.ts';
import { noticeFields } from '../../../contract/notices.ts';
import { splitSort, type ChangeColumn, type Query } from '../../../contract/query.ts';
import type { ChangeGraph, ChangeTable } from '../../../contract/schemas/comparison.ts';
import type { Page } from '../../../contract/schemas/views.ts';
import { FunctionKind, type Functions } from '../../../model/dataset.ts';
import { describeMethod } from '../../select/filters/filtered-profile.ts';
import { describeMetric } from '../../select/filters/metric.ts';
import { groupMethods } from '../../select/methods/groups.ts';
import { search } from '../../select/methods/search.ts';
import { compareText, firstInOrder } from '../../support/first-in-order.ts';
import { memoize, recentResults } from '../../support/memo.ts';
import { sumOf } from '../../support/sums.ts';
import { isWholeScope, regroupWholeTotals, totalsOver, type FunctionTotals } from '../tables/totals.ts';
import {
  breadcrumbOf,
  drillDownNotices,
  followPath,
  shownBranch,
  type DrillDown,
} from '../../select/tree/drill-down.ts';
import { toFrames } from '../../select/tree/graph.ts';
import { pruneTree } from '../../select/tree/prune.ts';
import { scopeOfSide, type ChangeBranch } from './change-branch.ts';
import type { Comparison } from './comparison.ts';

const recentDrillDowns = recentResults<Comparison, DrillDown<ChangeBranch>>(2);

export const drillDownOf = (comparison: Comparison, { path }: Query): DrillDown<ChangeBranch> =>
  recentDrillDowns(comparison, path.join('.'), () => followPath(comparison.root, comparison.methods, path));

const branchesOf = ({ branch, rest }: DrillDown<ChangeBranch>): ChangeBranch[] => rest?.children ?? [branch];

const sidesOf = (branches: ChangeBranch[]): { before: number; after: number } => ({
  before: sumOf(branches, ({ before }) => before),
  after: sumOf(branches, ({ after }) => after),
});

function scaleOf({ scale, metric }: Comparison): Pick<ChangeGraph, 'metric' | 'unit' | 'metricInfo' | 'scale'> {
  return { ...describeMetric(metric), scale };
}

const screenFramesOf = memoize((drilled: DrillDown<ChangeBranch>) => pruneTree(shownBranch(drilled)));

export function buildChangeGraph(comparison: Comparison, query: Query): ChangeGraph {
  const drilled = drillDownOf(comparison, query);
  const kept = screenFramesOf(drilled);
  const { frames, methods } = toFrames(comparison, kept, query);
  const branchesAt = (index: number): ChangeBranch[] => {
    const frame = kept[index];
    return index === 0
      ? branchesOf(drilled)
      : (('leftOut' in frame ? frame.leftOut : [frame.branch]) as ChangeBranch[]);
  };
  return {
    ...scaleOf(comparison),
    breadcrumb: breadcrumbOf(comparison, drilled),
    ...noticeFields([
      ...drillDownNotices(comparison, drilled),
      ...search(comparison.methods, query.search, query).notices,
    ]),
    methods,
    frames: frames.map(({ parent, method, marked }, index) => ({
      parent,
      method,
      marked,
      ...sidesOf(branchesAt(index)),
    })),
  };
}

type SideTotals = Record<'before' | 'after', FunctionTotals>;
const recentTotals = recentResults<DrillDown, SideTotals>(1);

function totalsOf(comparison: Comparison, query: Query): SideTotals {
  const drilled = drillDownOf(comparison, query);
  const { methods, groupOf } = groupMethods(comparison, query.group);
  const ofSide = (name: 'before' | 'after'): FunctionTotals => {
    const side = comparison[name];
    const scope = scopeOfSide(
      side,
      branchesOf(drilled).flatMap(({ parts }) => parts[name]),
    );
    if (!groupOf && isWholeScope(side.profile, scope))
      return regroupWholeTotals(side.profile, methods.count, side.sharedOf);
    return totalsOver(
      side.profile.tree,
      scope,
      methods.count,
      groupOf ? side.sharedOf.map((fn) => groupOf[fn]) : side.sharedOf,
    );
  };
  return recentTotals(drilled, query.group, () => ({ before: ofSide('before'), after: ofSide('after') }));
}

function sizesOfChanges({ before, after }: Comparison, was: Float64Array, is: Float64Array): Float64Array {
  const sizes = new Float64Array(was.length);
  for (let fn = 0; fn < sizes.length; fn++) sizes[fn] = Math.abs(is[fn] * after.factor - was[fn] * before.factor);
  return sizes;
}

/** The methods that get a row, and the frames that are no methods but have a value of their own. */
function findRows({ kind }: Functions, { before, after }: SideTotals): { listed: number[]; outside: number[] } {
  const [listed, outside]: number[][] = [[], []];
  for (let fn = 0; fn < kind.length; fn++) {
    if (kind[fn] === FunctionKind.special || kind[fn] === FunctionKind.unnamed) {
      if (before.exclusive[fn] + after.exclusive[fn] > 0) outside.push(fn);
    } else if (before.inclusive[fn] + after.inclusive[fn] > 0) {
      listed.push(fn);
    }
  }
  return { listed, outside };
}

export function buildChangeTable(comparison: Comparison, query: Query, { offset, limit }: Page): ChangeTable {
  const groups = groupMethods(comparison, query.group);
  const { methods } = groups;
  const totals = totalsOf(comparison, query);
  const [valuesBefore, valuesAfter] = [totals.before[query.compared], totals.after[query.compared]];
  const before = (fn: number): number => valuesBefore[fn] * comparison.before.factor;
  const after = (fn: number): number => valuesAfter[fn] * comparison.after.factor;
  const presenceOf = (fn: number): ChangeTable['rows'][number]['presence'] =>
    totals.before.inclusive[fn] === 0 ? 'new' : totals.after.inclusive[fn] === 0 ? 'vanished' : 'both';

  const { matches, notices } = search(methods, query.changeFilter, query);
  const { listed, outside } = findRows(methods.functions, totals);
  const isWanted = (fn: number): boolean =>
    (!matches || matches[fn] === 1) && (query.only === 'all' || query.only === presenceOf(fn));
  const rows = matches || query.only !== 'all' ? listed.filter(isWanted) : listed;

  const { column, descending } = splitSort<ChangeColumn>(query.changeSort);
  const change = (fn: number): number => after(fn) - before(fn);
  const sizes = sizesOfChanges(comparison, valuesBefore, valuesAfter);
  const size = (fn: number): number => sizes[fn];
  // Ordered like after / before, but finite for a new method.
  const ratio = (fn: number): number => change(fn) / (after(fn) + before(fn) || 1);
  const objects = (fn: number): number => totals.after.ownCount[fn] - totals.before.ownCount[fn];
  const valueOf = column === 'name' ? undefined : { before, after, change, size, ratio, objects }[column];
  const names = valueOf ? [] : methods.sortNames.all;
  const order = (a: number, b: number): number =>
    (descending ? -1 : 1) * (valueOf ? valueOf(a) - valueOf(b) : compareText(names[a], names[b])) ||
    sizes[b] - sizes[a] ||
    a - b;

  return {
    ...scaleOf(comparison),
    ...sidesOf(branchesOf(drillDownOf(comparison, query))),
    ...noticeFields(notices),
    outsideMethods: firstInOrder(
      outside.map((fn) => ({
        name: fn === 0 ? noManagedFrame : methods.functions.name[fn],
        before: totals.before.exclusive[fn] * comparison.before.factor,
        after: totals.after.exclusive[fn] * comparison.after.factor,
      })),
      5,
      (a, b) => b.before + b.after - a.before - a.after,
    ),
    rowCount: rows.length,
    rows: firstInOrder(rows, offset + limit, order)
      .slice(offset)
      .map((fn) => ({
        method: describeMethod(groups, fn),
        before: before(fn),
        after: after(fn),
        presence: presenceOf(fn),
        objects: isOfHeap(comparison.metric)
          ? { before: totals.before.ownCount[fn], after: totals.after.ownCount[fn] }
          : undefined,
      })),
  };
}
