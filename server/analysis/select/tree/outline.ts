import { noticeFields } from '../../../contract/notices.ts';
import type { Query } from '../../../contract/query.ts';
import type { Method } from '../../../contract/schemas/basics.ts';
import { describeMethod, scopeOf, type FilteredProfile } from '../filters/filtered-profile.ts';
import { sumOf } from '../../support/sums.ts';
import { widestFirst, type Branch } from './branch.ts';
import { drillDown, drillDownNotices, shownBranch } from './drill-down.ts';

interface OutlineRow {
  depth: number;
  method: Method;
  inclusive: number;
  exclusive: number;
  /** The weight of its children that have no row. */
  notShown?: number;
}

type Outline = ReturnType<typeof scopeOf> & ReturnType<typeof noticeFields> & { rows: OutlineRow[] };

/** The widest frames of the call tree, in depth-first order, for a reader who cannot click. */
export function buildOutline(profile: FilteredProfile, query: Query, { limit }: { limit: number }): Outline {
  const drilled = drillDown(profile, query);
  const top = shownBranch(drilled);
  const childrenOf = new Map<Branch, Branch[]>();
  for (const frontier = [top]; frontier.length && childrenOf.size < limit; frontier.sort(widestFirst).splice(limit)) {
    const branch = frontier.shift() as Branch;
    const children = [...branch.children()].sort(widestFirst);
    childrenOf.set(branch, children);
    frontier.push(...children.slice(0, limit));
  }
  const rowsOf = (branch: Branch, depth: number): OutlineRow[] => {
    const children = childrenOf.get(branch);
    if (!children) return [];
    const { fn, inclusive, exclusive } = branch;
    const notShown = sumOf(children, (child) => (childrenOf.has(child) ? 0 : child.inclusive)) || undefined;
    return [
      { depth, method: describeMethod(profile, fn), inclusive, exclusive, notShown },
      ...children.flatMap((child) => rowsOf(child, depth + 1)),
    ];
  };
  return { ...scopeOf(profile), ...noticeFields(drillDownNotices(profile, drilled)), rows: rowsOf(top, 0) };
}
