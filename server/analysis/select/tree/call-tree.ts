import type { Query } from '../../../contract/query.ts';
import type { CallTree } from '../../../contract/schemas/views.ts';
import type { FilteredProfile } from '../filters/filtered-profile.ts';
import { widestFirst, type Branch } from './branch.ts';
import { chainKey } from './drill-down.ts';
import { describeFrames, markedFunctions } from './graph.ts';
import type { PrunedFrame } from './prune.ts';

const maxRows = 1000;
const maxChildren = 50;
const topId = 'top';

/**
 * The next frame of the hot path: the widest child, if it exceeds the frame's own weight and is at least a quarter of
 * its total.
 */
export function hotChildOf(branch: Branch, childrenWidestFirst: Branch[]): Branch | undefined {
  const [widest] = childrenWidestFirst;
  return widest && widest.inclusive > branch.exclusive && widest.inclusive >= branch.inclusive / 4 ? widest : undefined;
}

type RowDetails = Pick<CallTree['frames'][number], 'id' | 'level' | 'open' | 'hot'>;
type Row = PrunedFrame<Branch> & RowDetails;

/**
 * The visible rows. In `expand`, `ID` opens a row, `-ID` closes it and `*ID` opens the hot path below it. With
 * `sought`, the widest path to one of those functions is opened too.
 */
function visibleRows({ methods }: FilteredProfile, top: Branch, expand: Set<string>, sought?: Uint8Array): Row[] {
  const rows: Row[] = [];
  const pending: Row[] = [{ parent: -1, branch: top, id: topId, level: 0, hot: false }];
  let nextTowardsSought: Branch | undefined = top;
  for (let row; (row = pending.pop());) {
    const parent = rows.push(row) - 1;
    if (!('branch' in row)) continue;
    const { id, level } = row;
    row.hot ||= expand.has(`*${id}`);
    const children = row.branch.children();
    const leadsToSought = row.branch === nextTowardsSought && sought?.[row.branch.fn] === 0;
    const shouldOpen = !expand.has(`-${id}`) && (row.hot || leadsToSought || level === 0 || expand.has(id));
    row.open = children.length ? shouldOpen && rows.length + pending.length < maxRows : undefined;
    if (!row.open) continue;

    children.sort(widestFirst);
    if (leadsToSought) nextTowardsSought = children.find((child) => child.holds(sought));
    const hotChild = row.hot ? hotChildOf(row.branch, children) : undefined;
    if (children.length > maxChildren)
      pending.push({ parent, leftOut: children.slice(maxChildren), id: `${id}-rest`, level: level + 1, hot: false });
    for (const branch of children.slice(0, maxChildren).reverse()) {
      pending.push({
        parent,
        branch,
        id: chainKey(id, methods, branch.fn),
        level: level + 1,
        hot: branch === hotChild,
      });
    }
  }
  return rows;
}

/** If no open row shows the search match or the selection, the rows that lead to it are opened. */
export function buildCallTree(profile: FilteredProfile, query: Query): CallTree {
  const expand = new Set(query.expand);
  const marked = markedFunctions(profile, query);
  let rows: Row[] = [];
  const graph = describeFrames(profile, query, (top) => {
    rows = visibleRows(profile, top, expand);
    if (marked && !rows.some((row) => 'branch' in row && marked[row.branch.fn]))
      rows = visibleRows(profile, top, expand, marked);
    return rows;
  });
  const frames = graph.frames.map((frame, index) => {
    const { id, level, open, hot } = rows[index];
    return { ...frame, id, level, open, hot };
  });
  return { ...graph, frames };
}
