import type { Change, Scale } from '../../../contract/format-change.ts';
import { shareOf } from '../../../contract/format.ts';
import { splitMerged } from '../../../contract/merged.ts';
import { isOfHeap } from '../../../contract/metric-labels.ts';
import { notice, type Notice } from '../../../contract/notices.ts';
import { defaultQuery, filterNames, keyOfQuery, type Query } from '../../../contract/query.ts';
import type { MetricInfo } from '../../../contract/schemas/basics.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { comparable, cpuMetric } from '../../derive/clocks/apply-clocks.ts';
import { filterProfile, type FilteredProfile, type Naming } from '../../select/filters/filtered-profile.ts';
import { chooseMetric } from '../../select/filters/metric.ts';
import { rootOf } from '../../select/tree/drill-down.ts';
import { memoize, recentResults } from '../../support/memo.ts';
import { findHeapMismatches } from '../heap/mismatches.ts';
import { collectWarnings } from '../overview/warnings.ts';
import { ChangeBranch } from './change-branch.ts';
import { estimateDrift, measurePaces, type Drift } from './drift.ts';
import { matchMethods, queryForSide, type Matching } from './matching.ts';
import { findClocksSetAside, findLengthMismatch, findMismatches, findSamplerMismatch } from './mismatches.ts';
import { findThreadMismatch, nameMissingMethods } from './mismatches.ts';
import { measureChange, samplingVariance } from './noise.ts';
import { meansOf, requireComparable, type Run, type Runs } from './runs.ts';
import { countWork, driftOfMix, withMeasured } from './work.ts';

/** How much an amount varies between two runs of one build, as a share of itself. */
const scatters = { waiting: 0.15, other: 0.08 };
/** A smaller share of the whole counts as noise. */
const slightShares = { heap: 0.0005, other: 0.005 };

export interface Comparison extends Naming {
  runs: Run[];
  matching: Matching;
  metric: MetricInfo;
  scale: Scale['scale'];
  /** Of running time. */
  variation: Drift;
  /** The same, for values that were not weighed to one mix of routes, as those of the graph are not. */
  unweighed: Drift;
  /** Of values that were summed from each run's profile and scaled. */
  changeIn(values: ArrayLike<number>): Change;
  notices: Notice[];
  root: ChangeBranch;
}

function collectNotices({ matching, runs, scale, metric }: Omit<Comparison, 'notices'>, query: Query): Notice[] {
  const [after, before] = [runs[0].dataset, runs[runs.length - 1].dataset];
  const ofRun = ({ name, isAfter, dataset, profile }: Run): Notice[] =>
    [
      ...nameMissingMethods(matching, profile.notices),
      ...collectWarnings(dataset).map(({ code, message }) => notice(code, message)),
    ].map(({ code, values, message }) => {
      const side = isAfter ? 'After' : 'Before';
      return notice(code, `${runs.length > 2 ? name : side}: ${message}`, { ...values, side });
    });
  return [
    ...findMismatches(before, after),
    ...findSamplerMismatch(matching.datasets, metric),
    ...findHeapMismatches(before, after),
    ...findThreadMismatch(matching, runs.length - 1, query),
    ...(scale.startsWith('per-') || runs.every(({ dataset }) => dataset.description.isWholeRun)
      ? []
      : findLengthMismatch(before, after)),
    ...runs.toReversed().flatMap(ofRun),
  ];
}

/** The metric as the datasets that have it describe it, and whether they agree on its unit. */
function commonMetric(profiles: FilteredProfile[]): { metric: MetricInfo; hasOneUnit: boolean } {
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

function compare(matching: Matching, given: Runs, query: Query): Comparison {
  const { profiles, naming } = filterProfiles(matching, query);
  const { metric, hasOneUnit } = commonMetric(profiles);
  const names = [query.snapshot, query.base].flatMap(splitMerged);
  const counted = matching.datasets.map((dataset, run) => ({ dataset, query: queryForSide(matching, run, query) }));
  const work = countWork(counted, !!metric.overlaps);
  const isPlain = query.scale === 'absolute' || isOfHeap(metric);
  const scale = !hasOneUnit || query.scale === 'shares' ? 'shares' : isPlain ? 'absolute' : work.scale;
  const isRunning = metric.hasStates ? query.state === 'running' : metric.id === cpuMetric.id;
  const paces = isRunning && scale !== 'shares' ? measurePaces(matching.datasets, given.after.length) : [];
  const runs = profiles.map((profile, run): Run => {
    const isAfter = run < given.after.length;
    return {
      ...counted[run],
      isAfter,
      name: (names.length === profiles.length && names[run]) || (isAfter ? 'After' : 'Before'),
      profile,
      sharedOf: matching.sharedOf[run],
      factor: shareOf(1, scale === 'shares' ? profile.inclusive[0] : isPlain ? 1 : work.counts[run]),
      pace: paces[run] ?? 1,
    };
  });
  const root = new ChangeBranch(
    { runs, widths: new Float64Array(naming.methods.count) },
    0,
    profiles.map((profile) => [rootOf(profile, query)]),
  );

  // Under a focus on the method that changed, that change would pass for the machine's.
  const unfocused = (run: Run): Run =>
    query.focus ? { ...run, profile: filterProfile(run.dataset, { ...run.query, focus: defaultQuery.focus }) } : run;
  const drift = isRunning && scale !== 'shares' ? estimateDrift(runs.map(unfocused), naming.methods.count) : undefined;
  const variation: Drift = drift ?? {
    drift: [0, 0],
    scatter: scatters[metric.unit === 'milliseconds' && !isRunning ? 'waiting' : 'other'],
  };
  const ofMix = scale === 'per-request' && !query.request ? driftOfMix(runs) : [0, 0];
  const unweighed: Drift = { ...variation, drift: [variation.drift[0] + ofMix[0], variation.drift[1] + ofMix[1]] };
  // Neither a heap nor two groups of one recording's requests are samples of runs.
  const isExact = isOfHeap(metric) || !!query.baseRequest;
  function changeIn(values: ArrayLike<number>): Change {
    const [{ before, after }, paced] = [meansOf(runs, values), runs.map(({ pace }, run) => pace * values[run])];
    const real = isExact
      ? measureChange(runs, paced, { scatter: 0 })
      : measureChange(runs, paced, unweighed, samplingVariance);
    const ofMachine = Math.max(0, Math.sign(after - before) * (after - before - real.after + real.before));
    return {
      before,
      after,
      noise:
        ofMachine +
        Math.max(real.noise, slightShares[isOfHeap(metric) ? 'heap' : 'other'] * Math.max(root.before, root.after)),
    };
  }

  const comparison = { ...naming, runs, matching, metric, scale, variation, unweighed, changeIn, root };
  const clocks = findClocksSetAside(matching, [...given.after, ...given.before], given.after.length);
  return { ...comparison, notices: [...clocks, ...collectNotices(comparison, query)] };
}

/** Who awaited a method is known only within slices, whose share differs between recordings and would look like a change. */
const withoutAsyncStacks = memoize((dataset: Dataset): Dataset => {
  const [first, ...others] = dataset.metrics.map(({ info, rows }) => ({
    info,
    rows: info.overlaps ? rows : { ...rows, asyncNode: undefined },
  }));
  return { ...dataset, metrics: [first, ...others] };
});

const recentComparisons = recentResults<Matching, Comparison>(2);

export function compareRuns(given: Runs, asked: Query): Comparison {
  const datasets = [...given.after, ...given.before];
  requireComparable(datasets);
  const query = withMeasured(datasets, asked);
  const isSliced = !query.request && datasets.some(({ spans }) => spans?.isFollowed.includes(0));
  const matching = matchMethods(
    ...comparable(datasets, query).map((each) => (isSliced ? withoutAsyncStacks(each) : each)),
  );
  const key = keyOfQuery(query, [...filterNames, 'direction', 'base', 'baseRequest', 'scale']);
  return recentComparisons(matching, `${given.after.length} ${key}`, () => compare(matching, given, query));
}
