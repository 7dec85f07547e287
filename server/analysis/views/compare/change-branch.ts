import type { FilteredProfile } from '../../select/filters/filtered-profile.ts';
import { memoize } from '../../support/memo.ts';
import { sumOf } from '../../support/sums.ts';
import { gathered, type Branch, type Scope } from '../../select/tree/branch.ts';

export interface Side {
  profile: FilteredProfile;
  sharedOf: Int32Array;
  /** Turns the profile's values into those that are compared. */
  factor: number;
}

const sideNames = ['before', 'after'] as const;
type Parts = Record<(typeof sideNames)[number], Branch[]>;

/** What all branches of one comparison share. */
export interface Pair {
  before: Side;
  after: Side;
  /** Scratch space to add up a width for each shared method. It is all zeros between uses. */
  widths: Float64Array;
}

export const scopeOfSide = ({ profile }: Side, parts: Branch[]): Scope =>
  parts[0]?.scope(parts) ?? { weights: profile, tops: [] };

/** Marks on shared methods, as marks on one side's functions. */
const marksOfSide = memoize(({ sharedOf }: Side) =>
  memoize((marked: Uint8Array) => Uint8Array.from(sharedOf, (shared) => marked[shared])),
);

const inclusiveOf = (part: Branch): number => part.inclusive;

// The loops over all children are functions of their own: compiling them inside `children` took longer than running them.

function addWidths(widths: Float64Array, { sharedOf, factor }: Side, children: Branch[]): void {
  for (let at = 0; at < children.length; at++) widths[sharedOf[children[at].fn]] += children[at].inclusive * factor;
}

/** Returns the children whose shared method is wide enough, and adds the others to `narrow`. */
function takeWide(
  widths: Float64Array,
  sharedOf: Int32Array,
  children: Branch[],
  narrowest: number,
  narrow: Branch[],
): Branch[] {
  const wide: Branch[] = [];
  for (let at = 0; at < children.length; at++)
    (widths[sharedOf[children[at].fn]] < narrowest ? narrow : wide).push(children[at]);
  return wide;
}

function clearWidths(widths: Float64Array, sharedOf: Int32Array, children: Branch[]): void {
  for (let at = 0; at < children.length; at++) widths[sharedOf[children[at].fn]] = 0;
}

/** A path that either side has. It is as wide as both together, so one that has vanished is still drawn. */
export class ChangeBranch implements Branch {
  readonly before: number;
  readonly after: number;
  readonly inclusive: number;
  readonly exclusive = 0;
  readonly count = 0;

  /** A side has several parts where matching merges methods, such as two lambdas of one method. */
  constructor(
    private readonly pair: Pair,
    readonly fn: number,
    readonly parts: Parts,
  ) {
    this.before = sumOf(parts.before, inclusiveOf) * pair.before.factor;
    this.after = sumOf(parts.after, inclusiveOf) * pair.after.factor;
    this.inclusive = this.before + this.after;
  }

  children(narrowest = 0): ChangeBranch[] {
    const { pair, parts } = this;
    const below = { before: childrenOfAll(parts.before), after: childrenOfAll(parts.after) };
    for (const side of sideNames) addWidths(pair.widths, pair[side], below[side]);
    const groups = new Map<number, Parts>();
    const narrow: Parts = { before: [], after: [] };
    for (const side of sideNames) {
      const { sharedOf } = pair[side];
      for (const child of takeWide(pair.widths, sharedOf, below[side], narrowest, narrow[side])) {
        const fn = sharedOf[child.fn];
        if (!groups.has(fn)) groups.set(fn, { before: [], after: [] });
        groups.get(fn)?.[side].push(child);
      }
    }
    for (const side of sideNames) clearWidths(pair.widths, pair[side].sharedOf, below[side]);
    if (narrow.before.length || narrow.after.length) groups.set(gathered, narrow);
    return [...groups].map(([fn, each]) => new ChangeBranch(pair, fn, each));
  }

  holds(marked: Uint8Array): boolean {
    return sideNames.some((side) => this.parts[side].some((part) => part.holds(marksOfSide(this.pair[side])(marked))));
  }

  /** The later side's samples. */
  scope(only: ChangeBranch[] = [this]): Scope {
    return scopeOfSide(
      this.pair.after,
      only.flatMap(({ parts }) => parts.after),
    );
  }
}

const childrenOfAll = (parts: Branch[]): Branch[] =>
  parts.length === 1 ? parts[0].children() : parts.flatMap((part) => part.children());
