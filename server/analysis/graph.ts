import type { Query } from '../contract/query.ts';
import type { Method } from '../contract/schemas/basics.ts';
import type { Frame, Graph } from '../contract/schemas/views.ts';
import type { Branch } from './branch.ts';
import { cutTree, screenLimits, type CutFrame } from './cut.ts';
import { breadcrumbOf, drillDown, drillDownNotices, shownBranch } from './drill-down.ts';
import { selectedFunctions } from './groups.ts';
import { sumOf } from './sums.ts';
import { describeMethod, scopeOf, type Naming, type View } from './view.ts';

/** The weight of the stacks that hold a match, each counted once. */
function measureMatches({ tree, inclusive }: View, matches: Uint8Array): NonNullable<Graph['matches']> {
  const { fn, end } = tree;
  const seen = new Uint8Array(matches.length);
  const result = { methodCount: 0, inclusive: 0 };
  for (let node = 1, coveredUntil = 0; node < fn.length; node++) {
    if (!matches[fn[node]] || inclusive[node] === 0) continue;
    result.methodCount += 1 - seen[fn[node]];
    seen[fn[node]] = 1;
    if (node < coveredUntil) continue;
    result.inclusive += inclusive[node];
    coveredUntil = end[node];
  }
  return result;
}

/** 1 for each function that is searched for or selected. */
export function markedFunctions(view: Naming, query: Query): Uint8Array | undefined {
  const { methods } = view;
  const selected = selectedFunctions(view, query);
  if (!query.search && !selected.length) return undefined;
  const marked = query.search ? methods.matching(query.search).slice() : new Uint8Array(methods.count);
  for (const fn of selected) marked[fn] = 1;
  return marked;
}

/** Frames for the wire, with each method described once. */
export function toFrames(view: Naming, cut: CutFrame<Branch>[], query: Query): Pick<Graph, 'frames' | 'methods'> {
  const marked = markedFunctions(view, query);
  const methods: Method[] = [];
  const positions = new Map<number, number>();
  const frames = cut.map((each): Frame => {
    if ('leftOut' in each) {
      const { parent, leftOut } = each;
      const inclusive = sumOf(leftOut, (branch) => branch.inclusive);
      const holdsMark = marked && leftOut.some((branch) => branch.holds(marked));
      return {
        parent,
        method: -1,
        inclusive,
        exclusive: 0,
        count: sumOf(leftOut, (branch) => branch.count),
        marked: holdsMark || undefined,
      };
    }
    const { fn, inclusive, exclusive, count } = each.branch;
    const method = positions.get(fn) ?? methods.push(describeMethod(view, fn)) - 1;
    positions.set(fn, method);
    return { parent: each.parent, method, inclusive, exclusive, count, marked: marked?.[fn] === 1 || undefined };
  });
  return { frames, methods };
}

/** The frames that `choose` takes from under the drill-down, with all that a tree view shows around them. */
export function framesOf(view: View, query: Query, choose: (top: Branch) => CutFrame<Branch>[]): Graph {
  const drilled = drillDown(view, query);
  return {
    ...scopeOf(view),
    breadcrumb: breadcrumbOf(view, drilled),
    notices: drillDownNotices(view, drilled),
    ...toFrames(view, choose(shownBranch(drilled)), query),
    matches: query.search ? measureMatches(view, view.methods.matching(query.search)) : undefined,
  };
}

export const graphOf = (view: View, query: Query, limits = screenLimits): Graph =>
  framesOf(view, query, (top) => cutTree(top, limits));
