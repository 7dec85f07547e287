import { splitSort, type HotspotColumn, type Query } from '../contract/query.ts';
import type { Hotspots, Page } from '../contract/schemas/views.ts';
import { FunctionKind } from '../profile/profile.ts';
import { drillDown, drillDownNotices, shownBranch, type DrillDown } from './drill-down.ts';
import { compareText, firstInOrder } from './first-in-order.ts';
import { totalsOver, type FunctionTotals } from './function-totals.ts';
import { groupsOf } from './groups.ts';
import { recentResults } from './memo.ts';
import { scopeOf, type View } from './view.ts';

export type HotspotTable = 'inclusive' | 'exclusive';

const recentTotals = recentResults<DrillDown, FunctionTotals>(1);

/** The totals of each method or group under the drill-down. */
export function scopedTotals(view: View, query: Query): FunctionTotals {
  const drilled = drillDown(view, query);
  return recentTotals(drilled, query.group, () => {
    const { methods, groupOf } = groupsOf(view, query.group);
    return totalsOver(view.tree, shownBranch(drilled).scope(), methods.count, groupOf);
  });
}

export function hotspotsOf(view: View, query: Query, table: HotspotTable, { offset, limit }: Page): Hotspots {
  const { methods, isUser } = groupsOf(view, query.group);
  const totals = scopedTotals(view, query);
  const { inclusive, exclusive } = totals;
  const count = table === 'inclusive' && view.counts !== 'calls' ? totals.inclusiveCount : totals.ownCount;

  const filter = query[`${table}Filter`];
  const matches = filter ? methods.matching(filter) : undefined;
  const { kind, module, name } = methods.functions;
  const rows: number[] = [];
  const outside: number[] = [];
  for (let fn = 0; fn < methods.count; fn++) {
    if (kind[fn] === FunctionKind.special || kind[fn] === FunctionKind.unnamed) {
      if (exclusive[fn] > 0) outside.push(fn);
    } else if ((inclusive[fn] > 0 || (view.counts === 'calls' && count[fn] > 0)) && (!matches || matches[fn])) {
      rows.push(fn);
    }
  }

  const { column, descending } = splitSort<HotspotColumn>(query[`${table}Sort`]);
  const texts = column === 'name' ? methods.sortNames.all : module;
  const values = column === 'name' || column === 'module' ? undefined : { inclusive, exclusive, count }[column];
  const sign = descending ? -1 : 1;
  const order = (a: number, b: number): number =>
    sign * (values ? values[a] - values[b] : compareText(texts[a], texts[b])) ||
    totals[table][b] - totals[table][a] ||
    inclusive[b] - inclusive[a] ||
    a - b;

  const drilled = drillDown(view, query);
  return {
    ...scopeOf(view),
    notices: drillDownNotices(view, drilled),
    scopeTotal: shownBranch(drilled).inclusive,
    rowCount: rows.length,
    rows: firstInOrder(rows, offset + limit, order)
      .slice(offset)
      .map((fn) => ({
        method: methods.describe(fn, isUser[fn] === 1),
        inclusive: inclusive[fn],
        exclusive: exclusive[fn],
        count: count[fn],
      })),
    outsideMethods: firstInOrder(outside, 5, (a, b) => exclusive[b] - exclusive[a]).map((fn) => ({
      name: fn === 0 ? '[no managed frame]' : name[fn],
      exclusive: exclusive[fn],
    })),
  };
}
