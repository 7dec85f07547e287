import { firstInOrder } from '../../support/first-in-order.ts';
import { gathered, widestFirst, type Branch } from './branch.ts';

export interface PruneLimits {
  frames: number;
  levels: number;
  /** Frames narrower than this share of the top frame are pruned, since they could not be seen. */
  minimumShare: number;
}

export const screenLimits: PruneLimits = { frames: 1500, levels: 128, minimumShare: 1 / 800 };

/** A kept branch, or all the children of `parent` that were left out. */
export type PrunedFrame<Frame extends Branch> = { parent: number } & ({ branch: Frame } | { leftOut: Frame[] });

/** Maps each kept branch to its children. Branches are kept widest first, until there are `limits.frames` of them. */
function expandWidest<Frame extends Branch>(root: Frame, limits: PruneLimits): Map<Frame, Frame[]> {
  const narrowest = root.inclusive * limits.minimumShare;
  const isWideEnough = ({ fn, inclusive }: Branch): boolean => fn !== gathered && inclusive >= narrowest;
  const childrenOf = new Map<Frame, Frame[]>();
  // At most 1 / minimumShare frames of one level are wide enough, so a sorted array is a good enough queue.
  const queue = [{ branch: root, level: 0 }];
  for (let budget = limits.frames, next; budget > 0 && (next = queue.pop()); budget--) {
    const level = next.level + 1;
    const children = next.branch.children(level === 1 ? 0 : narrowest) as Frame[];
    childrenOf.set(next.branch, children);
    let wideEnough = level < limits.levels ? children.filter(isWideEnough) : [];
    // Zooming in on thousands of equal frames must still show some of them.
    if (level === 1 && !wideEnough.length) wideEnough = firstInOrder(children, 100, widestFirst);
    if (wideEnough.length < children.length) budget--;
    for (const branch of firstInOrder(wideEnough, limits.frames, widestFirst)) {
      let position = queue.length;
      while (position > 0 && widestFirst(queue[position - 1].branch, branch) < 0) position--;
      queue.splice(position, 0, { branch, level });
    }
  }
  return childrenOf;
}

/**
 * The widest frames under `root`, depth first. A frame's pruned children become one `leftOut` entry, so that totals
 * still add up.
 */
export function pruneTree<Frame extends Branch>(root: Frame, limits = screenLimits): PrunedFrame<Frame>[] {
  const childrenOf = expandWidest(root, limits);
  const frames: PrunedFrame<Frame>[] = [];
  const pending: PrunedFrame<Frame>[] = [{ parent: -1, branch: root }];
  for (let next; (next = pending.pop());) {
    const parent = frames.push(next) - 1;
    if ('leftOut' in next) continue;
    const [kept, leftOut]: Frame[][] = [[], []];
    for (const child of childrenOf.get(next.branch) ?? []) (childrenOf.has(child) ? kept : leftOut).push(child);
    if (leftOut.length) pending.push({ parent, leftOut });
    for (const branch of kept.sort(widestFirst).reverse()) pending.push({ parent, branch });
  }
  return frames;
}
