import { memoize } from '../../support/memo.ts';
import { sumOf } from '../../support/sums.ts';
import { gathered, type Branch, type Scope } from '../../select/tree/branch.ts';
import { meansOf, type Run } from './runs.ts';

/** What all branches of one comparison share. */
interface Shared {
  runs: Run[];
  /** Scratch space to add up a width for each shared method. It is all zeros between uses. */
  widths: Float64Array;
}

export const scopeOfRun = ({ profile }: Run, parts: Branch[]): Scope =>
  parts[0]?.scope(parts) ?? { weights: profile, tops: [] };

/** Marks on shared methods, as marks on one run's functions. */
const marksOfRun = memoize(({ sharedOf }: Run) =>
  memoize((marked: Uint8Array) => Uint8Array.from(sharedOf, (shared) => marked[shared])),
);

const inclusiveOf = (part: Branch): number => part.inclusive;

// The loops over all children are functions of their own: compiling them inside `children` took longer than running them.

function addWidths(widths: Float64Array, { sharedOf, factor }: Run, children: Branch[]): void {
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

/** A path that any run has. It is as wide as both sides together, so one that has vanished is still drawn. */
export class ChangeBranch implements Branch {
  /** By run. */
  readonly values: number[];
  readonly before: number;
  readonly after: number;
  readonly inclusive: number;
  readonly exclusive = 0;
  readonly count = 0;

  /** A run has several parts where matching merges methods, such as two lambdas of one method. */
  constructor(
    private readonly shared: Shared,
    readonly fn: number,
    readonly parts: Branch[][],
  ) {
    this.values = shared.runs.map(({ factor }, run) => sumOf(parts[run], inclusiveOf) * factor);
    ({ before: this.before, after: this.after } = meansOf(shared.runs, this.values));
    this.inclusive = this.before + this.after;
  }

  children(narrowest = 0): ChangeBranch[] {
    const { runs, widths } = this.shared;
    const below = this.parts.map(childrenOfAll);
    runs.forEach((run, index) => addWidths(widths, run, below[index]));
    const groups = new Map<number, Branch[][]>();
    const narrow = runs.map((): Branch[] => []);
    runs.forEach(({ sharedOf }, index) => {
      for (const child of takeWide(widths, sharedOf, below[index], narrowest, narrow[index])) {
        const fn = sharedOf[child.fn];
        if (!groups.has(fn))
          groups.set(
            fn,
            runs.map(() => []),
          );
        groups.get(fn)?.[index].push(child);
      }
    });
    runs.forEach(({ sharedOf }, index) => clearWidths(widths, sharedOf, below[index]));
    if (narrow.some(({ length }) => length)) groups.set(gathered, narrow);
    return [...groups].map(([fn, each]) => new ChangeBranch(this.shared, fn, each));
  }

  holds(marked: Uint8Array): boolean {
    return this.shared.runs.some((run, index) => this.parts[index].some((part) => part.holds(marksOfRun(run)(marked))));
  }

  /** The samples of the first later run. */
  scope(only: ChangeBranch[] = [this]): Scope {
    return scopeOfRun(
      this.shared.runs[0],
      only.flatMap(({ parts }) => parts[0]),
    );
  }
}

const childrenOfAll = (parts: Branch[]): Branch[] =>
  parts.length === 1 ? parts[0].children() : parts.flatMap((part) => part.children());
