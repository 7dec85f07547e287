import type { Query } from '../contract/query.ts';
import type { CallTree } from '../contract/schemas/views.ts';
import { widestFirst, type Branch } from './branch.ts';
import type { CutFrame } from './cut.ts';
import { chainKey } from './drill-down.ts';
import { framesOf } from './graph.ts';
import type { View } from './view.ts';

const maxRows = 1000;
const maxChildren = 50;
const topId = 'top';

/** The child that the hot path goes on to. It ends where a frame does more itself, or spreads over many callees. */
export function hotChildOf(branch: Branch, childrenWidestFirst: Branch[]): Branch | undefined {
  const [widest] = childrenWidestFirst;
  return widest && widest.inclusive > branch.exclusive && widest.inclusive >= branch.inclusive / 4 ? widest : undefined;
}

type RowDetails = Pick<CallTree['frames'][number], 'id' | 'level' | 'open' | 'hot'>;

/** The rows that are visible when those of `query.expand` are open. */
export function callTreeOf(view: View, query: Query): CallTree {
  const expand = new Set(query.expand);
  const details: RowDetails[] = [];

  const graph = framesOf(view, query, (top) => {
    const rows: CutFrame<Branch>[] = [];
    const pending: (CutFrame<Branch> & RowDetails)[] = [{ parent: -1, branch: top, id: topId, level: 0, hot: false }];
    for (let row; (row = pending.pop());) {
      const parent = rows.push(row) - 1;
      const { id, level } = row;
      const hot = row.hot || expand.has(`*${id}`);
      const children = 'branch' in row ? row.branch.children() : [];
      const isWanted = !expand.has(`-${id}`) && (hot || level === 0 || expand.has(id));
      const open = children.length ? isWanted && rows.length + pending.length < maxRows : undefined;
      details.push({ id, level, hot, open });
      if (!open || !('branch' in row)) continue;

      children.sort(widestFirst);
      const hotChild = hot ? hotChildOf(row.branch, children) : undefined;
      if (children.length > maxChildren)
        pending.push({ parent, leftOut: children.slice(maxChildren), id: `${id}-rest`, level: level + 1, hot: false });
      for (const branch of children.slice(0, maxChildren).reverse()) {
        pending.push({
          parent,
          branch,
          id: chainKey(id, view.methods, branch.fn),
          level: level + 1,
          hot: branch === hotChild,
        });
      }
    }
    return rows;
  });
  return { ...graph, frames: graph.frames.map((frame, index) => ({ ...frame, ...details[index] })) };
}
