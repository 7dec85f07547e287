import { isBeyondNoise, type Change } from '../../../contract/format-change.ts';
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
import { scopeOfRun, type ChangeBranch } from './change-branch.ts';
import type { Comparison } from './comparison.ts';
import { meansOf, type Sides } from './runs.ts';

const recentDrillDowns = recentResults<Comparison, DrillDown<ChangeBranch>>(2);

export const drillDownOf = (comparison: Comparison, { path }: Query): DrillDown<ChangeBranch> =>
  recentDrillDowns(comparison, path.join('.'), () => followPath(comparison.root, comparison.methods, path));

const branchesOf = ({ branch, rest }: DrillDown<ChangeBranch>): ChangeBranch[] => rest?.children ?? [branch];

const changeOfAll = ({ runs, changeIn }: Comparison, branches: ChangeBranch[]): Change =>
  changeIn(runs.map((_, run) => sumOf(branches, ({ values }) => values[run])));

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
      ...changeOfAll(comparison, branchesAt(index)),
    })),
  };
}

const recentTotals = recentResults<DrillDown, FunctionTotals[]>(1);

/** By run, and not yet scaled. */
export function totalsOf(comparison: Comparison, query: Query): FunctionTotals[] {
  const drilled = drillDownOf(comparison, query);
  const { methods, groupOf } = groupMethods(comparison, query.group);
  return recentTotals(drilled, query.group, () =>
    comparison.runs.map((run, index) => {
      const { profile, sharedOf } = run;
      const scope = scopeOfRun(
        run,
        branchesOf(drilled).flatMap(({ parts }) => parts[index]),
      );
      if (!groupOf && isWholeScope(profile, scope)) return regroupWholeTotals(profile, methods.count, sharedOf);
      return totalsOver(profile.tree, scope, methods.count, groupOf ? sharedOf.map((fn) => groupOf[fn]) : sharedOf);
    }),
  );
}

function addScaled(sums: Float64Array, values: Float64Array, factor: number): void {
  for (let fn = 0; fn < sums.length; fn++) sums[fn] += values[fn] * factor;
}

/** Each side's mean of one of the totals. Counts of objects are not scaled. */
function meanColumns(
  { runs }: Comparison,
  totals: FunctionTotals[],
  column: keyof FunctionTotals,
): Sides<Float64Array> {
  const [before, after] = [0, 1].map(() => new Float64Array(totals[0][column].length));
  runs.forEach(({ isAfter, factor }, run) => {
    const weights = meansOf(
      runs,
      runs.map((_, index) => Number(index === run)),
    );
    const weight = (weights.before + weights.after) * (column === 'ownCount' ? 1 : factor);
    addScaled(isAfter ? after : before, totals[run][column], weight);
  });
  return { before, after };
}

function sizesOfChanges({ before, after }: Sides<Float64Array>): Float64Array {
  const sizes = new Float64Array(before.length);
  for (let fn = 0; fn < sizes.length; fn++) sizes[fn] = Math.abs(after[fn] - before[fn]);
  return sizes;
}

/** The methods that get a row, and the frames that are no methods but have a value of their own. */
function findRows(
  { kind }: Functions,
  own: Sides<Float64Array>,
  whole: Sides<Float64Array>,
): Record<'listed' | 'outside', number[]> {
  const [listed, outside]: number[][] = [[], []];
  for (let fn = 0; fn < kind.length; fn++) {
    if (kind[fn] === FunctionKind.special || kind[fn] === FunctionKind.unnamed) {
      if (own.before[fn] + own.after[fn] > 0) outside.push(fn);
    } else if (whole.before[fn] + whole.after[fn] > 0) {
      listed.push(fn);
    }
  }
  return { listed, outside };
}

/** With `folded`, the rows within the noise are only counted, unless the query looks for particular ones. */
export function buildChangeTable(
  comparison: Comparison,
  query: Query,
  { offset, limit, folded }: Page & { folded?: boolean },
): ChangeTable {
  const groups = groupMethods(comparison, query.group);
  const { methods } = groups;
  const totals = totalsOf(comparison, query);
  const [exclusive, inclusive] = (['exclusive', 'inclusive'] as const).map((each) =>
    meanColumns(comparison, totals, each),
  );
  const values = { exclusive, inclusive }[query.compared];
  const counts = isOfHeap(comparison.metric) ? meanColumns(comparison, totals, 'ownCount') : undefined;
  const sizes = sizesOfChanges(values);
  const changeOf = (fn: number): Change =>
    comparison.changeIn(comparison.runs.map(({ factor }, run) => factor * totals[run][query.compared][fn]));
  const presenceOf = (fn: number): ChangeTable['rows'][number]['presence'] =>
    inclusive.before[fn] === 0 ? 'new' : inclusive.after[fn] === 0 ? 'vanished' : 'both';

  const { matches, notices } = search(methods, query.changeFilter, query);
  const { listed, outside } = findRows(methods.functions, exclusive, inclusive);
  const isWanted = (fn: number): boolean =>
    (!matches || matches[fn] === 1) && (query.only === 'all' || query.only === presenceOf(fn));
  const wanted = matches || query.only !== 'all' ? listed.filter(isWanted) : listed;
  const leastNoise = comparison.changeIn(comparison.runs.map(() => 0)).noise;
  const isShown = (fn: number): boolean => sizes[fn] > leastNoise && isBeyondNoise(changeOf(fn));
  const rows = folded && wanted === listed ? listed.filter(isShown) : wanted;

  const { column, descending } = splitSort<ChangeColumn>(query.changeSort);
  const before = (fn: number): number => values.before[fn];
  const after = (fn: number): number => values.after[fn];
  const change = (fn: number): number => after(fn) - before(fn);
  const size = (fn: number): number => sizes[fn];
  // Ordered like after / before, but finite for a new method.
  const ratio = (fn: number): number => change(fn) / (after(fn) + before(fn) || 1);
  const objects = (fn: number): number => (counts ? counts.after[fn] - counts.before[fn] : 0);
  const valueOf = column === 'name' ? undefined : { before, after, change, size, ratio, objects }[column];
  const names = valueOf ? [] : methods.sortNames.all;
  const order = (a: number, b: number): number =>
    (descending ? -1 : 1) * (valueOf ? valueOf(a) - valueOf(b) : compareText(names[a], names[b])) ||
    sizes[b] - sizes[a] ||
    a - b;

  return {
    ...scaleOf(comparison),
    ...changeOfAll(comparison, branchesOf(drillDownOf(comparison, query))),
    ...noticeFields(notices),
    outsideMethods: firstInOrder(
      outside.map((fn) => ({
        name: fn === 0 ? noManagedFrame : methods.functions.name[fn],
        before: exclusive.before[fn],
        after: exclusive.after[fn],
      })),
      5,
      (a, b) => b.before + b.after - a.before - a.after,
    ),
    rowCount: rows.length,
    foldedCount: wanted.length - rows.length,
    rows: firstInOrder(rows, offset + limit, order)
      .slice(offset)
      .map((fn) => ({
        method: describeMethod(groups, fn),
        ...changeOf(fn),
        presence: presenceOf(fn),
        objects: counts && { before: counts.before[fn], after: counts.after[fn] },
      })),
  };
}
