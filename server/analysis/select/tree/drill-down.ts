import { smallerCalls } from '../../../contract/frame-label.ts';
import { notice, type Notice } from '../../../contract/notices.ts';
import { keyOfQuery, type Query } from '../../../contract/query.ts';
import type { Crumb } from '../../../contract/schemas/views.ts';
import { hashText, keyOfHash } from '../../../model/keys.ts';
import { describeMethod, type FilteredProfile, type Naming } from '../filters/filtered-profile.ts';
import type { Methods } from '../methods/methods.ts';
import { recentResults } from '../../support/memo.ts';
import { sumOf } from '../../support/sums.ts';
import { bottomUpRoot } from './bottom-up.ts';
import { TopDownBranch, widestFirst, type Branch } from './branch.ts';

// A drill-down path is a list of steps, and a step is usually a method's key. Thousands would not fit in a URL,
// so a long path starts with a jump: `1500~k` is the frame 1,500 levels down whose chain of keys hashes to k.
// A last step of `-3` is the "smaller calls" of the frame before it: all of its children except the three widest.
// `_k` is a frame with the key k anywhere below, by the widest way, for a path that was made under other filters.
const mostFramesSearched = 20_000;
const maxStepsWithoutJump = 100;
const stepsAfterJump = 50;

export interface DrillDown<Frame extends Branch = Branch> {
  branch: Frame;
  /** The functions from below the root down to `branch`. */
  trail: number[];
  /** False if a step was not found; `branch` is then the last frame that was. */
  isWhole: boolean;
  /** Set if the path ends in "smaller calls": the children that are shown, and how many wider ones are skipped. */
  rest?: { children: Frame[]; passedOver: number };
}

export const chainKey = (above: string, methods: Methods, fn: number): string =>
  keyOfHash(hashText(above, methods.keyOf(fn)));

function jump<Frame extends Branch>(from: Frame, methods: Methods, levels: number, key: string): Frame[] {
  const route: Frame[] = [];
  const pending = [{ branch: from, level: 0, chain: '' }];
  for (let next; (next = pending.pop());) {
    if (next.level > 0) route.splice(next.level - 1, Infinity, next.branch);
    if (next.level === levels && next.chain === key) return route;
    if (next.level === levels) continue;
    // The widest is tried first, since a link mostly leads along frames that were wide enough to click.
    for (const child of [...(next.branch.children() as Frame[])].sort(widestFirst).reverse()) {
      pending.push({ branch: child, level: next.level + 1, chain: chainKey(next.chain, methods, child.fn) });
    }
  }
  return [];
}

/** The frames down to one with this key, by the widest way. */
function findBelow<Frame extends Branch>(from: Frame, methods: Methods, key: string): Frame[] {
  const marked = new Uint8Array(methods.count);
  marked[methods.find(key)] = 1;
  const route: Frame[] = [];
  for (let branch = from; route.length < mostFramesSearched;) {
    const children = (branch.children() as Frame[]).sort(widestFirst);
    const next = children.find(({ fn }) => marked[fn]) ?? children.find((child) => child.holds(marked));
    if (!next) return [];
    route.push((branch = next));
    if (marked[next.fn]) break;
  }
  return route;
}

function followStep<Frame extends Branch>(from: Frame, methods: Methods, step: string): Frame[] {
  if (step.startsWith('_')) return findBelow(from, methods, step.slice(1));
  const [levels, key] = step.split('~');
  if (key) return jump(from, methods, Number(levels), key);
  return (from.children() as Frame[]).filter((child) => methods.keyOf(child.fn) === step);
}

export function followPath<Frame extends Branch>(root: Frame, methods: Methods, path: string[]): DrillDown<Frame> {
  const trail: number[] = [];
  let branch = root;
  let passedOver = -1;
  for (const [index, step] of path.entries()) {
    if (/^-\d+$/.test(step)) {
      passedOver = Math.max(0, passedOver) - Number(step);
      continue;
    }
    passedOver = -1;
    const route = followStep(branch, methods, step);
    // The other filters may have shown a frame that these fold.
    if (!route.length && step.startsWith('_') && index < path.length - 1) continue;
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

/** The frame at the top of the graph. For "smaller calls" it is their caller, with only those children. */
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

export const rootOf = (profile: FilteredProfile, { direction }: Query): Branch =>
  direction === 'bottom-up' ? bottomUpRoot(profile) : new TopDownBranch(profile);

const recentDrillDowns = recentResults<FilteredProfile, DrillDown>(4);

export function drillDown(profile: FilteredProfile, query: Query): DrillDown {
  return recentDrillDowns(profile, keyOfQuery(query, ['direction', 'path']), () =>
    followPath(rootOf(profile, query), profile.methods, query.path),
  );
}

/** The breadcrumb. Its steps form a path to the same frame, which starts with a jump if the path is long. */
export function breadcrumbOf(profile: Naming, { trail, rest }: DrillDown): Crumb[] {
  const levels = trail.length > maxStepsWithoutJump ? trail.length - stepsAfterJump : 0;
  const crumbs = trail
    .slice(levels)
    .map((fn) => ({ step: profile.methods.keyOf(fn), skipped: 0, method: describeMethod(profile, fn) }));
  if (rest) {
    const method = { ...describeMethod(profile, 0), label: smallerCalls, displayName: smallerCalls };
    crumbs.push({ step: `-${rest.passedOver}`, skipped: 0, method });
  }
  if (!levels) return crumbs;
  const chain = trail.slice(0, levels).reduce((above, fn) => chainKey(above, profile.methods, fn), '');
  return [
    { step: `${levels}~${chain}`, skipped: levels - 1, method: describeMethod(profile, trail[levels - 1]) },
    ...crumbs,
  ];
}

export function drillDownNotices(
  profile: Naming & Pick<FilteredProfile, 'notices'>,
  { isWhole, branch, trail }: DrillDown,
): Notice[] {
  if (isWhole) return profile.notices;
  const shown = trail.length ? `its nearest ancestor, ${profile.methods.labelOf(branch.fn)}` : 'the whole profile';
  return [
    ...profile.notices,
    notice('no-path', `The drill-down path does not exist in the filtered profile, so this is ${shown}.`),
  ];
}

/** The drill-down in words, for the heading of an export. */
export function drillDownPhrases({ methods }: Naming, { trail, rest }: DrillDown, { direction }: Query): string[] {
  const labels = trail.slice(-3).map((fn) => methods.labelOf(fn));
  const path = [...(trail.length > labels.length ? ['…'] : []), ...labels, ...(rest ? [smallerCalls] : [])];
  if (!path.length) return [];
  return [direction === 'bottom-up' ? `Stacks that end in ${path.join(' ← ')}` : `Under ${path.join(' → ')}`];
}
