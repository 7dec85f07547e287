import { widestFirst, type Branch } from './branch.ts';
import { firstInOrder } from './first-in-order.ts';

export interface CutLimits {
  frames: number;
  levels: number;
  /** Frames narrower than this share of the first could not be seen. */
  minimumShare: number;
}

export const screenLimits: CutLimits = { frames: 1500, levels: 128, minimumShare: 1 / 800 };

/** A kept branch, or all the children of `parent` that were left out. */
export type CutFrame<Frame extends Branch> = { parent: number } & ({ branch: Frame } | { leftOut: Frame[] });

interface Candidate<Frame extends Branch> {
  branch: Frame;
  level: number;
  children?: Candidate<Frame>[];
}

/** Expands the widest branches until the budget is spent. A branch is kept when it has `children`. */
function expandWidest<Frame extends Branch>(top: Candidate<Frame>, limits: CutLimits): void {
  const narrowest = top.branch.inclusive * limits.minimumShare;
  const order = (a: Candidate<Frame>, b: Candidate<Frame>): number => widestFirst(a.branch, b.branch);
  // At most 1 / minimumShare frames of one level are wide enough, so a sorted array is a good enough queue.
  const queue = [top];
  for (let budget = limits.frames, next; budget > 0 && (next = queue.pop()); budget--) {
    const level = next.level + 1;
    next.children = (next.branch.children() as Frame[]).map((branch) => ({ branch, level }));
    let wideEnough = level < limits.levels ? next.children.filter((child) => child.branch.inclusive >= narrowest) : [];
    // Zooming in on thousands of equal frames must still show some of them.
    if (next === top && !wideEnough.length) wideEnough = firstInOrder(next.children, 100, order);
    if (wideEnough.length < next.children.length) budget--;
    for (const child of firstInOrder(wideEnough, limits.frames, order)) {
      let position = queue.length;
      while (position > 0 && order(queue[position - 1], child) < 0) position--;
      queue.splice(position, 0, child);
    }
  }
}

/** The widest frames under `root` in depth-first order. What is left out is gathered, so that sums hold. */
export function cutTree<Frame extends Branch>(root: Frame, limits = screenLimits): CutFrame<Frame>[] {
  const top: Candidate<Frame> = { branch: root, level: 0 };
  expandWidest(top, limits);

  const frames: CutFrame<Frame>[] = [];
  const pending: ({ parent: number } & ({ kept: Candidate<Frame> } | { leftOut: Frame[] }))[] = [
    { parent: -1, kept: top },
  ];
  for (let next; (next = pending.pop());) {
    if ('leftOut' in next) {
      frames.push(next);
      continue;
    }
    const parent = frames.push({ parent: next.parent, branch: next.kept.branch }) - 1;
    const children = next.kept.children ?? [];
    const leftOut = children.filter((child) => !child.children).map((child) => child.branch);
    if (leftOut.length) pending.push({ parent, leftOut });
    const narrowestFirst = children.filter((child) => child.children).sort((a, b) => widestFirst(b.branch, a.branch));
    for (const kept of narrowestFirst) pending.push({ parent, kept });
  }
  return frames;
}
