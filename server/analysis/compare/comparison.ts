import { formatMs, shareOf } from '../../contract/format.ts';
import { filterNames, keyOfQuery, type Query } from '../../contract/query.ts';
import type { Profile } from '../../profile/profile.ts';
import { rootOf } from '../drill-down.ts';
import { recentResults } from '../memo.ts';
import { metricOf } from '../selection.ts';
import { durationOf } from '../timeline.ts';
import { warningsOf } from '../trust.ts';
import { viewOf, type Naming, type View } from '../view.ts';
import { ChangeBranch, type Side } from './change-branch.ts';
import { matchingOf, queryForSide, resolveShared, threadsForSide, type Matching } from './matching.ts';

export interface Comparison extends Naming {
  before: Side;
  after: Side;
  scale: Query['scale'];
  notices: string[];
  root: ChangeBranch;
}

/** Reasons why two profiles' values cannot be set side by side as they are. */
export function mismatchesOf(before: Profile, after: Profile): string[] {
  const [was, is] = [before.description, after.description];
  if (was.timeUnit !== is.timeUnit)
    return [`One side counts ${was.timeUnit} and the other ${is.timeUnit}, so only their shares can be compared.`];
  if ((was.payloadType === 'tracing') === (is.payloadType === 'tracing')) return [];
  return ['One side was traced and the other sampled, and tracing inflates small methods: record both the same way.'];
}

/** Threads are matched by name, and many can have one name. */
export function threadMismatchOf(matching: Matching, side: number, query: Query): string[] {
  const [chosen, matched] = [query.thread.length, threadsForSide(matching, side, query.thread).length];
  return matched > chosen
    ? [
        `The base has ${matched} threads with the names of the ${chosen} chosen, and all of them count: choose every thread of a name.`,
      ]
    : [];
}

function noticesOf(matching: Matching, query: Query, sides: Pick<Comparison, 'before' | 'after'>): string[] {
  const [after, before] = matching.profiles;
  // A key says nothing to a reader, and only the other side knows its name.
  const withNames = (notice: string): string =>
    notice.replace(
      /(?<=no method ")[^"]+/,
      (key) => resolveShared(matching, key).map((fn) => matching.methods.labelOf(fn))[0] ?? key,
    );
  const [wasMs, isMs] = [durationOf(before), durationOf(after)];
  const differInLength = Math.min(wasMs, isMs) > 0 && Math.max(wasMs, isMs) > 2 * Math.min(wasMs, isMs);
  const ofSide = (label: string, profile: Profile, { view }: Side): string[] =>
    [...view.notices.map(withNames), ...warningsOf(profile).map(({ message }) => message)].map(
      (text) => `${label}: ${text}`,
    );
  return [
    ...mismatchesOf(before, after),
    ...threadMismatchOf(matching, 1, query),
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
  for (const [side, sharedOf] of matching.sharedOf.entries()) {
    const isOwn = views[side].isUser;
    for (let fn = 0; fn < sharedOf.length; fn++) isUser[sharedOf[fn]] |= isOwn[fn];
  }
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
  const root = new ChangeBranch({ before, after, widths: new Float64Array(naming.methods.count) }, 0, {
    before: [rootOf(before.view, query)],
    after: [rootOf(after.view, query)],
  });
  return {
    ...naming,
    before,
    after,
    scale,
    root,
    notices: noticesOf(matching, query, { before, after }),
  };
}

const recentComparisons = recentResults<Matching, Comparison>(1);

export function comparisonOf(before: Profile, after: Profile, query: Query): Comparison {
  const matching = matchingOf(after, before);
  return recentComparisons(matching, keyOfQuery(query, [...filterNames, 'direction', 'scale']), () =>
    compare(matching, query),
  );
}
