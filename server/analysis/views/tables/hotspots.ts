import { noManagedFrame } from '../../../contract/frame-label.ts';
import { noticeFields } from '../../../contract/notices.ts';
import { splitSort, type HotspotColumn, type Query } from '../../../contract/query.ts';
import type { Hotspots, Page } from '../../../contract/schemas/views.ts';
import { FunctionKind, type Functions } from '../../../model/dataset.ts';
import { describeMethod, scopeOf, type FilteredProfile } from '../../select/filters/filtered-profile.ts';
import { groupMethods } from '../../select/methods/groups.ts';
import { search } from '../../select/methods/search.ts';
import { compareText, firstInOrder } from '../../support/first-in-order.ts';
import { recentResults } from '../../support/memo.ts';
import { drillDown, drillDownNotices, shownBranch, type DrillDown } from '../../select/tree/drill-down.ts';
import { markInternals } from './internals.ts';
import { isWholeScope, totalsOver, wholeTotalsOf, type FunctionTotals } from './totals.ts';

export type HotspotTable = 'inclusive' | 'exclusive';

const recentTotals = recentResults<DrillDown, FunctionTotals>(1);

/** The totals of each method or group under the drill-down. */
export function scopedTotals(profile: FilteredProfile, query: Query): FunctionTotals {
  const drilled = drillDown(profile, query);
  return recentTotals(drilled, query.group, () => {
    const { methods, groupOf } = groupMethods(profile, query.group);
    const scope = shownBranch(drilled).scope();
    if (!groupOf && isWholeScope(profile, scope)) return wholeTotalsOf(profile);
    return totalsOver(profile.tree, scope, methods.count, groupOf);
  });
}

/** The methods that get a row, and the frames that are no methods but have a value of their own. */
function findRows(
  kind: Functions['kind'],
  { inclusive, exclusive, ownCount }: FunctionTotals,
  countsCalls: boolean,
  matches?: Uint8Array,
): { listed: Int32Array; outside: number[] } {
  const listed = new Int32Array(kind.length);
  const outside: number[] = [];
  let count = 0;
  for (let fn = 0; fn < kind.length; fn++) {
    if (kind[fn] === FunctionKind.special || kind[fn] === FunctionKind.unnamed) {
      if (exclusive[fn] > 0) outside.push(fn);
    } else if ((inclusive[fn] > 0 || (countsCalls && ownCount[fn] > 0)) && (!matches || matches[fn])) {
      listed[count++] = fn;
    }
  }
  return { listed: listed.subarray(0, count), outside };
}

export function buildHotspots(
  profile: FilteredProfile,
  query: Query,
  table: HotspotTable,
  { offset, limit, folded }: Page & { folded?: boolean },
): Hotspots {
  const groups = groupMethods(profile, query.group);
  const { methods } = groups;
  const totals = scopedTotals(profile, query);
  const { inclusive, exclusive } = totals;
  const count = table === 'inclusive' && profile.metric.counts !== 'calls' ? totals.inclusiveCount : totals.ownCount;

  const { matches, notices } = search(methods, query[`${table}Filter`], query);
  const { kind, module, name } = methods.functions;
  const { listed: found, outside } = findRows(kind, totals, profile.metric.counts === 'calls', matches);
  // Without the user's code, the framework's is all that there is to see.
  const folds = folded && !matches && query.group === 'method' && found.some((fn) => profile.isUser[fn]);
  const isInternal = folds && markInternals(profile);
  const listed = isInternal ? found.filter((fn) => !isInternal[fn]) : found;

  const { column, descending } = splitSort<HotspotColumn>(query[`${table}Sort`]);
  const texts = column === 'name' ? methods.sortNames.all : module;
  const values = column === 'name' || column === 'module' ? undefined : { inclusive, exclusive, count }[column];
  const sign = descending ? -1 : 1;
  const order = (a: number, b: number): number =>
    sign * (values ? values[a] - values[b] : compareText(texts[a], texts[b])) ||
    totals[table][b] - totals[table][a] ||
    inclusive[b] - inclusive[a] ||
    a - b;

  const drilled = drillDown(profile, query);
  return {
    ...scopeOf(profile),
    ...noticeFields([...drillDownNotices(profile, drilled), ...notices]),
    scopeTotal: shownBranch(drilled).inclusive,
    rowCount: listed.length,
    foldedCount: folded ? found.length - listed.length : undefined,
    rows: firstInOrder(listed, offset + limit, order)
      .slice(offset)
      .map((fn) => ({
        method: describeMethod(groups, fn),
        inclusive: inclusive[fn],
        exclusive: exclusive[fn],
        count: count[fn],
      })),
    outsideMethods: firstInOrder(outside, 5, (a, b) => exclusive[b] - exclusive[a]).map((fn) => ({
      name: fn === 0 ? noManagedFrame : name[fn],
      exclusive: exclusive[fn],
    })),
  };
}
