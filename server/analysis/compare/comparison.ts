import { formatMs, shareOf } from '../../contract/format.ts';
import { filterNames, keyOfQuery, type Query } from '../../contract/query.ts';
import type { Profile } from '../../profile/profile.ts';
import type { Branch, Scope } from '../branch.ts';
import { rootOf } from '../drill-down.ts';
import { recentResults } from '../memo.ts';
import { metricOf } from '../selection.ts';
import { sumOf } from '../sums.ts';
import { durationOf } from '../timeline.ts';
import { warningsOf } from '../trust.ts';
import { viewOf, type Naming, type View } from '../view.ts';
import { matchingOf, queryForSide, type Matching } from './matching.ts';

export interface Side {
  view: View;
  sharedOf: Int32Array;
  /** Turns the view's values into those that are compared. */
  factor: number;
}

export interface Comparison extends Naming {
  before: Side;
  after: Side;
  scale: Query['scale'];
  notices: string[];
  root: ChangeBranch;
}

/** A path that either side has. It is as wide as both together, so one that has vanished is still drawn. */
export class ChangeBranch implements Branch {
  readonly before: number;
  readonly after: number;
  readonly inclusive: number;
  readonly exclusive = 0;
  readonly count = 0;

  /** Several branches of one side fall together where methods do, as two lambdas of one method will. */
  constructor(
    private readonly sides: Pick<Comparison, 'before' | 'after'>,
    readonly fn: number,
    readonly parts: Record<'before' | 'after', Branch[]>,
  ) {
    this.before = sumOf(parts.before, (part) => part.inclusive) * sides.before.factor;
    this.after = sumOf(parts.after, (part) => part.inclusive) * sides.after.factor;
    this.inclusive = this.before + this.after;
  }

  children(): ChangeBranch[] {
    const groups = new Map<number, ChangeBranch['parts']>();
    for (const side of ['before', 'after'] as const) {
      for (const child of this.parts[side].flatMap((part) => part.children())) {
        const fn = this.sides[side].sharedOf[child.fn];
        if (!groups.has(fn)) groups.set(fn, { before: [], after: [] });
        groups.get(fn)?.[side].push(child);
      }
    }
    return [...groups].map(([fn, parts]) => new ChangeBranch(this.sides, fn, parts));
  }

  holds(marked: Uint8Array): boolean {
    return marked[this.fn] === 1;
  }

  /** The later side's samples. */
  scope(only: ChangeBranch[] = [this]): Scope {
    return scopeOfSide(
      this.sides.after,
      only.flatMap(({ parts }) => parts.after),
    );
  }
}

export const scopeOfSide = ({ view }: Side, parts: Branch[]): Scope =>
  parts[0]?.scope(parts) ?? { weights: view, tops: [] };

/** Reasons why two profiles' values cannot be set side by side as they are. */
export function mismatchesOf(before: Profile, after: Profile): string[] {
  const [was, is] = [before.description, after.description];
  if (was.timeUnit !== is.timeUnit)
    return [`One side counts ${was.timeUnit} and the other ${is.timeUnit}, so only their shares can be compared.`];
  if ((was.payloadType === 'tracing') === (is.payloadType === 'tracing')) return [];
  return ['One side was traced and the other sampled, and tracing inflates small methods: record both the same way.'];
}

function noticesOf(before: Profile, after: Profile, sides: Pick<Comparison, 'before' | 'after'>): string[] {
  const [wasMs, isMs] = [durationOf(before), durationOf(after)];
  const differInLength = Math.min(wasMs, isMs) > 0 && Math.max(wasMs, isMs) > 2 * Math.min(wasMs, isMs);
  const ofSide = (label: string, profile: Profile, { view }: Side): string[] =>
    [...view.notices, ...warningsOf(profile).map(({ message }) => message)].map((text) => `${label}: ${text}`);
  return [
    ...mismatchesOf(before, after),
    ...(differInLength
      ? [
          `The recordings differ in length, ${formatMs(wasMs)} against ${formatMs(isMs)}: keep Absolute if both did the same work, and choose Shares if they are longer and shorter looks at one load.`,
        ]
      : []),
    ...ofSide('Before', before, sides.before),
    ...ofSide('After', after, sides.after),
  ];
}

/** Each profile's view under the same filters, and which shared methods are the user's. */
export function viewsOf(matching: Matching, query: Query): { views: View[]; naming: Naming } {
  const metric = metricOf(matching.profiles[0], query);
  const views = matching.profiles.map((profile, side) => {
    const own = queryForSide(matching, side, query);
    return viewOf(profile, metricOf(profile, query) === metric ? own : { ...own, metric });
  });
  const isUser = new Uint8Array(matching.methods.count);
  views.forEach((view, side) => matching.sharedOf[side].forEach((shared, fn) => (isUser[shared] |= view.isUser[fn])));
  return { views, naming: { methods: matching.methods, isUser } };
}

function compare(matching: Matching, query: Query): Comparison {
  const { views, naming } = viewsOf(matching, query);
  const scale = views[0].unit === views[1].unit ? query.scale : 'shares';
  const [after, before] = views.map((view, side) => ({
    view,
    sharedOf: matching.sharedOf[side],
    factor: scale === 'shares' ? shareOf(1, view.inclusive[0]) : 1,
  }));
  const root = new ChangeBranch({ before, after }, 0, {
    before: [rootOf(before.view, query)],
    after: [rootOf(after.view, query)],
  });
  return {
    ...naming,
    before,
    after,
    scale,
    root,
    notices: noticesOf(matching.profiles[1], matching.profiles[0], { before, after }),
  };
}

const recentComparisons = recentResults<Matching, Comparison>(1);

export function comparisonOf(before: Profile, after: Profile, query: Query): Comparison {
  const matching = matchingOf(after, before);
  return recentComparisons(matching, keyOfQuery(query, [...filterNames, 'direction', 'scale']), () =>
    compare(matching, query),
  );
}
