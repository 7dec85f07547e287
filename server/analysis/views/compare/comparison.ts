import { DotflameError } from '../../../contract/errors.ts';
import { formatMs, shareOf } from '../../../contract/format.ts';
import { notice, type Notice } from '../../../contract/notices.ts';
import { filterNames, keyOfQuery, type Query } from '../../../contract/query.ts';
import type { MetricInfo } from '../../../contract/schemas/basics.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { isBiased, isExact } from '../../../model/sampler.ts';
import { comparable, cpuMetric, runQueueMetric } from '../../derive/clocks/apply-clocks.ts';
import { filterProfile, type FilteredProfile, type Naming } from '../../select/filters/filtered-profile.ts';
import { chooseMetric } from '../../select/filters/metric.ts';
import { noSuchMethod } from '../../select/filters/stacks/plan.ts';
import { findHeapMismatches } from '../heap/mismatches.ts';
import { collectWarnings } from '../overview/warnings.ts';
import { countRequests } from '../requests/routes.ts';
import { recentResults } from '../../support/memo.ts';
import { durationOf } from '../threads/duration.ts';
import { rootOf } from '../../select/tree/drill-down.ts';
import { ChangeBranch, type Side } from './change-branch.ts';
import { matchPair, queryForSide, resolveShared, threadsForSide, type Matching } from './matching.ts';

export interface Comparison extends Naming {
  before: Side;
  after: Side;
  matching: Matching;
  metric: MetricInfo;
  scale: Query['scale'];
  notices: Notice[];
  root: ChangeBranch;
}

/** Reasons why two datasets' values cannot be compared as they are. */
export function findMismatches(before: Dataset, after: Dataset): Notice[] {
  const [was, is] = [before.description, after.description];
  if (was.timeUnit !== is.timeUnit) {
    const message = `One side counts ${was.timeUnit} and the other ${is.timeUnit}, so only their shares can be compared.`;
    return [notice('units-differ', message, { before: was.timeUnit, after: is.timeUnit })];
  }
  if ((was.payloadType === 'tracing') === (is.payloadType === 'tracing')) return [];
  const message =
    'One side was traced and the other sampled, and tracing inflates small methods: record both the same way.';
  return [notice('kinds-differ', message)];
}

/** The two kinds of sampler split the same time differently between methods. Counted events are alike under both. */
export function findSamplerMismatch(datasets: Dataset[], { id, hasStates }: MetricInfo): Notice[] {
  const isSampled = hasStates || [cpuMetric.id, runQueueMetric.id].includes(id);
  if (!isSampled || !datasets.some(isBiased) || !datasets.some(isExact)) return [];
  const message =
    "The runtime's sampler, which is biased, recorded one side and an exact sampler the other, so changes by method may be false: record both the same way.";
  return [notice('samplers-differ', message)];
}

/** Threads are matched by name, and many can have one name. */
export function findThreadMismatch(matching: Matching, side: number, query: Query): Notice[] {
  const [chosen, matched] = [query.thread.length, threadsForSide(matching, side, query.thread).length];
  if (matched <= chosen) return [];
  const message = `The base has ${matched} threads with the names of the ${chosen} chosen, and all of them count: choose every thread of a name.`;
  return [notice('more-threads', message, { chosen, matched })];
}

function findLengthMismatch(before: Dataset, after: Dataset): Notice[] {
  const [beforeMs, afterMs] = [durationOf(before), durationOf(after)];
  if (!Math.min(beforeMs, afterMs) || Math.max(beforeMs, afterMs) <= 2 * Math.min(beforeMs, afterMs)) return [];
  const message = `The recordings differ in length, ${formatMs(beforeMs)} against ${formatMs(afterMs)}: keep Absolute if both did the same work, and choose Shares if both sampled the same load for different times.`;
  return [notice('lengths-differ', message, { beforeMs, afterMs })];
}

/** The side that loses its clocks shows other figures than on its own page, which must not pass unsaid. */
function findClocksSetAside({ datasets }: Matching, given: Dataset[]): Notice[] {
  const side = ['later', 'earlier'][given.findIndex((dataset, index) => dataset !== datasets[index])];
  if (!side) return [];
  const message = `Only the ${side} side has measured thread states, so this comparison infers them for both. Its own page, time strip and list of threads show the measured ones, which differ. Record both sides with dotflame to compare those.`;
  return [notice('states-inferred', message, { measuredSide: side })];
}

/** A key says nothing to a reader, and only another side knows its name. */
export const nameMissingMethods = (matching: Matching, notices: Notice[]): Notice[] =>
  notices.map((each) => {
    const [fn] = each.code === 'no-method' ? resolveShared(matching, String(each.values.method)) : [];
    return fn === undefined ? each : noSuchMethod(matching.methods.labelOf(fn));
  });

function collectNotices(matching: Matching, query: Query, sides: Pick<Comparison, 'before' | 'after'>): Notice[] {
  const [after, before] = matching.datasets;
  const ofSide = (side: string, dataset: Dataset, { profile }: Side): Notice[] =>
    [
      ...nameMissingMethods(matching, profile.notices),
      ...collectWarnings(dataset).map(({ code, message }) => notice(code, message)),
    ].map(({ code, values, message }) => notice(code, `${side}: ${message}`, { ...values, side }));
  return [
    ...findMismatches(before, after),
    ...findSamplerMismatch([before, after], sides.after.profile.metric),
    ...findHeapMismatches(before, after),
    ...findThreadMismatch(matching, 1, query),
    ...(query.scale === 'per-request' ? [] : findLengthMismatch(before, after)),
    ...ofSide('Before', before, sides.before),
    ...ofSide('After', after, sides.after),
  ];
}

/** The metric as the datasets that have it describe it, and whether they agree on its unit. */
export function commonMetric(profiles: FilteredProfile[]): { metric: MetricInfo; hasOneUnit: boolean } {
  const known = profiles.filter(({ notices }) => !notices.some(({ code }) => code === 'no-metric'));
  const { metric } = known[0] ?? profiles[0];
  return { metric, hasOneUnit: known.every((profile) => profile.metric.unit === metric.unit) };
}

/** Each dataset under the same filters, and which shared methods are the user's. */
export function filterProfiles(matching: Matching, query: Query): { profiles: FilteredProfile[]; naming: Naming } {
  const { id, alias: metric = id } = chooseMetric(matching.datasets[0], query).info;
  const profiles = matching.datasets.map((dataset, side) => {
    const own = queryForSide(matching, side, query);
    return filterProfile(
      dataset,
      id === metric && chooseMetric(dataset, query).info.id === id ? own : { ...own, metric },
    );
  });
  const isUser = new Uint8Array(matching.methods.count);
  for (const [side, sharedOf] of matching.sharedOf.entries()) {
    const isOwn = profiles[side].isUser;
    for (let fn = 0; fn < sharedOf.length; fn++) isUser[sharedOf[fn]] |= isOwn[fn];
  }
  return { profiles, naming: { methods: matching.methods, isUser } };
}

function compare(matching: Matching, given: Dataset[], query: Query): Comparison {
  const { profiles, naming } = filterProfiles(matching, query);
  const { metric, hasOneUnit } = commonMetric(profiles);
  const requestCounts = matching.datasets.map((dataset, side) =>
    countRequests(dataset, queryForSide(matching, side, query), !!metric.overlaps),
  );
  const lacksRequests = query.scale === 'per-request' && requestCounts.every((count) => count === 0);
  const scale = !hasOneUnit ? 'shares' : lacksRequests ? 'absolute' : query.scale;
  const divisorOf = (side: number): number =>
    ({ absolute: 1, shares: profiles[side].inclusive[0], 'per-request': requestCounts[side] })[scale];
  const [after, before] = profiles.map((profile, side) => ({
    profile,
    sharedOf: matching.sharedOf[side],
    factor: shareOf(1, divisorOf(side)),
  }));
  const root = new ChangeBranch({ before, after, widths: new Float64Array(naming.methods.count) }, 0, {
    before: [rootOf(before.profile, query)],
    after: [rootOf(after.profile, query)],
  });
  return {
    ...naming,
    before,
    after,
    matching,
    metric,
    scale,
    root,
    notices: [...findClocksSetAside(matching, given), ...collectNotices(matching, query, { before, after })],
  };
}

const recentComparisons = recentResults<Matching, Comparison>(1);

export function compareDatasets(before: Dataset, after: Dataset, query: Query): Comparison {
  const sides = [before, after];
  if (sides.some(({ description }) => description.payloadType === 'heap') && sides.some(({ heap }) => !heap))
    throw new DotflameError('usage', 'Only one side holds a heap: compare two heap snapshots, or two recordings.');
  const matching = matchPair(...(comparable([after, before], query) as [Dataset, Dataset]));
  return recentComparisons(matching, keyOfQuery(query, [...filterNames, 'direction', 'baseRequest', 'scale']), () =>
    compare(matching, [after, before], query),
  );
}
