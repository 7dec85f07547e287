import { noticeFields } from '../../../contract/notices.ts';
import type { Query } from '../../../contract/query.ts';
import type { Method } from '../../../contract/schemas/basics.ts';
import type { Frame, Graph, GraphMarks } from '../../../contract/schemas/views.ts';
import type { Tree } from '../../../model/dataset.ts';
import { describeMethod, scopeOf, type FilteredProfile, type Naming } from '../filters/filtered-profile.ts';
import { selectedFunctions } from '../methods/groups.ts';
import { search } from '../methods/search.ts';
import { memoize } from '../../support/memo.ts';
import { sumOf } from '../../support/sums.ts';
import { isWholeScope, wholeScope } from '../../views/tables/totals.ts';
import type { Branch, Scope } from './branch.ts';
import { breadcrumbOf, drillDown, drillDownNotices, shownBranch, type DrillDown } from './drill-down.ts';
import { pruneTree, type PrunedFrame, type PruneLimits } from './prune.ts';

/** 1 for each function that has weight there. */
function markPresent({ tree: { fn, end }, methods }: FilteredProfile, { weights, tops }: Scope): Uint8Array {
  const { inclusive } = weights;
  const isPresent = new Uint8Array(methods.count);
  for (const top of tops)
    for (let node = top; node < end[top]; node++) if (inclusive[node] > 0) isPresent[fn[node]] = 1;
  return isPresent;
}

const presentInProfile = memoize((profile: FilteredProfile) => markPresent(profile, wholeScope(profile)));
const presentInDrillDown = memoize((profile: FilteredProfile) =>
  memoize((drilled: DrillDown) => markPresent(profile, shownBranch(drilled).scope())),
);

/** The weight of the stacks that hold a match, each counted once. */
function measureMatches(
  { fn, end }: Tree,
  { weights: { inclusive }, tops }: Scope,
  matches: Uint8Array,
  isPresent: Uint8Array,
): { methodCount: number; inclusive: number } {
  let [methodCount, weight] = [0, 0];
  for (let each = 0; each < matches.length; each++) methodCount += matches[each] & isPresent[each];
  for (const top of methodCount ? tops : []) {
    for (let node = top, last = end[top]; node < last; node++) {
      if (!matches[fn[node]] || inclusive[node] === 0) continue;
      weight += inclusive[node];
      node = end[node] - 1;
    }
  }
  return { methodCount, inclusive: weight };
}

/** 1 for each function that is searched for or selected. */
export function markedFunctions(profile: Naming, query: Query): Uint8Array | undefined {
  const { methods } = profile;
  const selected = selectedFunctions(profile, query);
  const { matches } = search(methods, query.search, query);
  if (!selected.length) return matches;
  const marked = matches?.slice() ?? new Uint8Array(methods.count);
  for (const fn of selected) marked[fn] = 1;
  return marked;
}

const isMarked = (frame: PrunedFrame<Branch>, marked: Uint8Array): boolean =>
  'leftOut' in frame ? frame.leftOut.some((branch) => branch.holds(marked)) : marked[frame.branch.fn] === 1;

/** Converts pruned frames to the response's form, in which each method is described once and frames hold its index. */
export function toFrames(
  profile: Naming,
  kept: PrunedFrame<Branch>[],
  query: Query,
): Pick<Graph, 'frames' | 'methods'> {
  const marked = markedFunctions(profile, query);
  const methods: Method[] = [];
  const positions = new Map<number, number>();
  const frames = kept.map((each): Frame => {
    if ('leftOut' in each) {
      const { parent, leftOut } = each;
      const inclusive = sumOf(leftOut, (branch) => branch.inclusive);
      const holdsMark = marked && isMarked(each, marked);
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
    const method = positions.get(fn) ?? methods.push(describeMethod(profile, fn)) - 1;
    positions.set(fn, method);
    return { parent: each.parent, method, inclusive, exclusive, count, marked: marked?.[fn] === 1 || undefined };
  });
  return { frames, methods };
}

/**
 * Builds a response from the frames that `choose` picks under the drill-down, plus breadcrumb, notices and search
 * totals.
 */
export function describeFrames(
  profile: FilteredProfile,
  query: Query,
  choose: (top: Branch) => PrunedFrame<Branch>[],
): Graph {
  const drilled = drillDown(profile, query);
  const { matches, notices } = search(profile.methods, query.search, query);
  return {
    ...scopeOf(profile),
    breadcrumb: breadcrumbOf(profile, drilled),
    ...noticeFields([...drillDownNotices(profile, drilled), ...notices]),
    ...toFrames(profile, choose(shownBranch(drilled)), query),
    matches: matches && measureSearch(profile, drilled, matches),
  };
}

function measureSearch(profile: FilteredProfile, drilled: DrillDown, matches: Uint8Array): Graph['matches'] {
  const whole = measureMatches(profile.tree, wholeScope(profile), matches, presentInProfile(profile));
  const scope = shownBranch(drilled).scope();
  const inDrillDown = isWholeScope(profile, scope)
    ? whole
    : measureMatches(profile.tree, scope, matches, presentInDrillDown(profile)(drilled));
  return { ...whole, inDrillDown };
}

const screenFramesOf = memoize((drilled: DrillDown) => pruneTree(shownBranch(drilled)));

export const buildGraph = (profile: FilteredProfile, query: Query, limits?: PruneLimits): Graph =>
  describeFrames(profile, query, (top) =>
    limits ? pruneTree(top, limits) : screenFramesOf(drillDown(profile, query)),
  );

export function markGraph(profile: FilteredProfile, query: Query): GraphMarks {
  const drilled = drillDown(profile, query);
  const { matches, notices } = search(profile.methods, query.search, query);
  const marked = markedFunctions(profile, query);
  return {
    ...noticeFields(notices),
    marked: marked ? screenFramesOf(drilled).flatMap((frame, index) => (isMarked(frame, marked) ? index : [])) : [],
    matches: matches && measureSearch(profile, drilled, matches),
  };
}
