import { smallerCalls } from '../contract/frame-label.ts';
import { keyOfQuery, type Query } from '../contract/query.ts';
import type { Crumb } from '../contract/schemas/views.ts';
import { hashText, keyOfHash } from '../profile/keys.ts';
import { bottomUpRoot } from './bottom-up.ts';
import { TopDownBranch, widestFirst, type Branch } from './branch.ts';
import { recentResults } from './memo.ts';
import type { Methods } from './methods.ts';
import { sumOf } from './sums.ts';
import { describeMethod, type Naming, type View } from './view.ts';

// A step is a method's key. Thousands of them would not fit in a URL, so the top of a long path is one leap:
// `1500~k` is the frame 1,500 levels down whose chain of keys hashes to k.
// A last step of `-3` is the "smaller calls" of the frame before it: its children but the three widest.
const longestPlainPath = 100;
const stepsAfterLeap = 50;

export interface DrillDown<Frame extends Branch = Branch> {
  branch: Frame;
  /** The functions from below the root down to `branch`. */
  trail: number[];
  /** False when the path ended early, at its nearest ancestor that exists. */
  isWhole: boolean;
  /** Where the path ends in "smaller calls": the children that are shown, and how many wider ones are not. */
  rest?: { children: Frame[]; passedOver: number };
}

export const chainKey = (above: string, methods: Methods, fn: number): string =>
  keyOfHash(hashText(above, methods.keyOf(fn)));

function leap<Frame extends Branch>(from: Frame, methods: Methods, levels: number, key: string): Frame[] {
  const route: Frame[] = [];
  const pending = [{ branch: from, level: 0, chain: '' }];
  for (let next; (next = pending.pop());) {
    if (next.level > 0) route.splice(next.level - 1, Infinity, next.branch);
    if (next.level === levels && next.chain === key) return route;
    if (next.level === levels) continue;
    for (const child of next.branch.children() as Frame[]) {
      pending.push({ branch: child, level: next.level + 1, chain: chainKey(next.chain, methods, child.fn) });
    }
  }
  return [];
}

export function followPath<Frame extends Branch>(root: Frame, methods: Methods, path: string[]): DrillDown<Frame> {
  const trail: number[] = [];
  let branch = root;
  let passedOver = -1;
  for (const step of path) {
    if (/^-\d+$/.test(step)) {
      passedOver = Math.max(0, passedOver) - Number(step);
      continue;
    }
    passedOver = -1;
    const [levels, key] = step.split('~');
    const route = key
      ? leap(branch, methods, Number(levels), key)
      : (branch.children() as Frame[]).filter((child) => methods.keyOf(child.fn) === step);
    if (!route.length) return { branch, trail, isWhole: false };
    for (const passed of route) trail.push(passed.fn);
    branch = route[route.length - 1];
  }
  if (passedOver < 0) return { branch, trail, isWhole: true };
  const children = (branch.children() as Frame[]).sort(widestFirst).slice(passedOver);
  return children.length
    ? { branch, trail, isWhole: true, rest: { children, passedOver } }
    : { branch, trail, isWhole: false };
}

/** The frame on top of the graph. For "smaller calls" it is their caller, narrowed to them. */
export function shownBranch({ branch, rest }: DrillDown): Branch {
  if (!rest) return branch;
  const { children } = rest;
  return {
    fn: branch.fn,
    inclusive: sumOf(children, (child) => child.inclusive),
    exclusive: 0,
    count: 0,
    children: () => children,
    holds: (marked) => children.some((child) => child.holds(marked)),
    scope: () => branch.scope(children),
  };
}

export const rootOf = (view: View, { direction }: Query): Branch =>
  direction === 'bottom-up' ? bottomUpRoot(view) : new TopDownBranch(view);

const recentDrillDowns = recentResults<View, DrillDown>(4);

export function drillDown(view: View, query: Query): DrillDown {
  return recentDrillDowns(view, keyOfQuery(query, ['direction', 'path']), () =>
    followPath(rootOf(view, query), view.methods, query.path),
  );
}

/** The crumbs' steps are the shortest path to the same frame. */
export function breadcrumbOf(view: Naming, { trail, rest }: DrillDown): Crumb[] {
  const levels = trail.length > longestPlainPath ? trail.length - stepsAfterLeap : 0;
  const crumbs = trail
    .slice(levels)
    .map((fn) => ({ step: view.methods.keyOf(fn), skipped: 0, method: describeMethod(view, fn) }));
  if (rest) {
    const method = { ...describeMethod(view, 0), label: smallerCalls, displayName: smallerCalls };
    crumbs.push({ step: `-${rest.passedOver}`, skipped: 0, method });
  }
  if (!levels) return crumbs;
  const chain = trail.slice(0, levels).reduce((above, fn) => chainKey(above, view.methods, fn), '');
  return [
    { step: `${levels}~${chain}`, skipped: levels - 1, method: describeMethod(view, trail[levels - 1]) },
    ...crumbs,
  ];
}

export function drillDownNotices(
  view: Naming & Pick<View, 'notices'>,
  { isWhole, branch, trail }: DrillDown,
): string[] {
  if (isWhole) return view.notices;
  const shown = trail.length ? `its nearest ancestor, ${view.methods.labelOf(branch.fn)}` : 'the whole profile';
  return [...view.notices, `The drill-down path does not exist in this view, so this is ${shown}.`];
}
