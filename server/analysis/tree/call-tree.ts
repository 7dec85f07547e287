import type { Query } from '../../contract/query.ts';
import type { CallTree } from '../../contract/schemas/views.ts';
import type { FilteredProfile } from '../filters/filtered-profile.ts';
import { widestFirst, type Branch } from './branch.ts';
import { chainKey } from './drill-down.ts';
import { describeFrames, markedFunctions } from './graph.ts';
import type { PrunedFrame } from './prune.ts';

const maxRows = 1000;
const maxChildren = 50;
const topId = 'top';

/** The child that the hot path goes on to. It ends where a frame does more itself, or spreads over many callees. */
export function hotChildOf(branch: Branch, childrenWidestFirst: Branch[]): Branch | undefined {
  const [widest] = childrenWidestFirst;
  return widest && widest.inclusive > branch.exclusive && widest.inclusive >= branch.inclusive / 4 ? widest : undefined;
}

type RowDetails = Pick<CallTree['frames'][number], 'id' | 'level' | 'open' | 'hot'>;
type Row = PrunedFrame<Branch> & RowDetails;

/** The rows that are visible when those of `expand` are open, plus the widest path to a `sought` function. */
function visibleRows({ methods }: FilteredProfile, top: Branch, expand: Set<string>, sought?: Uint8Array): Row[] {
  const rows: Row[] = [];
  const pending: Row[] = [{ parent: -1, branch: top, id: topId, level: 0, hot: false }];
  let onTheWay: Branch | undefined = top;
  for (let row; (row = pending.pop());) {
    const parent = rows.push(row) - 1;
    if (!('branch' in row)) continue;
    const { id, level } = row;
    row.hot ||= expand.has(`*${id}`);
    const children = row.branch.children();
    const leadsOn = row.branch === onTheWay && sought?.[row.branch.fn] === 0;
    const isWanted = !expand.has(`-${id}`) && (row.hot || leadsOn || level === 0 || expand.has(id));
    row.open = children.length ? isWanted && rows.length + pending.length < maxRows : undefined;
    if (!row.open) continue;

    children.sort(widestFirst);
    if (leadsOn) onTheWay = children.find((child) => child.holds(sought));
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
