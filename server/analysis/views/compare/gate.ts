import { formatCount, formatShare, formatValue, shareOf } from '../../../contract/format.ts';
import type { GateMeasure, GateResult, Growth } from '../../../contract/gate.ts';
import { isSameNotice } from '../../../contract/notices.ts';
import type { Query } from '../../../contract/query.ts';
import { Role } from '../../../dotnet/frame-roles.ts';
import { FunctionKind, timeRows, type Dataset } from '../../../model/dataset.ts';
import { comparable, hasMeasuredStates } from '../../derive/clocks/apply-clocks.ts';
import { stacklessFrames } from '../../derive/clocks/stackless.ts';
import { describeMethod, type FilteredProfile } from '../../select/filters/filtered-profile.ts';
import { chooseMetric } from '../../select/filters/metric.ts';
import { classifyFrames } from '../../select/methods/roles.ts';
import { hasLostName } from '../../select/methods/unnamed.ts';
import { stateTotals } from '../../derive/states/totals.ts';
import { sumColumn, sumOf } from '../../support/sums.ts';
import { compareMemory } from '../overview/memory.ts';
import { totalsOver, wholeScope } from '../tables/totals.ts';
import { commonMetric, filterProfiles, findMismatches, findSamplerMismatch, findThreadMismatch } from './comparison.ts';
import { matchMethods } from './matching.ts';
import { findSlowerRoutes } from './slower-routes.ts';
import { measureWaitingGrowth } from './waiting-growth.ts';

// docs/compare.md explains these.
const deviations = 3;
const shareThatMatters = 0.05;
const fewestSamples = 200;
const mostUnnamedShare = 0.2;
const assumedPeriodMs = 2;
/** Without a limit, growth in waiting beyond this is still pointed out. */
const noticeablePercent = 25;
const damageCodes = [
  'cut-short',
  'events-lost',
  'no-rundown',
  'lines-skipped',
  'native-aot',
  'gaps-hidden',
  'no-stacks',
  'stacks-lost',
];
/** A side that ignores a time filter measures more than the others. */
const unappliedCodes = ['no-times', 'no-iterations'];

function unnamedShareOf(profile: FilteredProfile): number {
  const unnamed = profile.exclusive.reduce(
    (sum, own, node) => (hasLostName(profile.tree, profile, node) ? sum + own : sum),
    0,
  );
  return shareOf(unnamed, profile.inclusive[0]);
}

const seenOnlyByExact = new Set(['[Garbage collection]', ...Object.values(stacklessFrames)]);

/** The runtime's sampler sees no thread without managed code, and takes no sample during a collection. */
function weightThatBothSee({ tree: { fn, end }, inclusive, methods }: FilteredProfile): number {
  let weight = inclusive[0];
  for (let node = 1; node < fn.length;) {
    const isUnseen = seenOnlyByExact.has(methods.functions.name[fn[node]]);
    if (isUnseen) weight -= inclusive[node];
    node = isUnseen ? end[node] : node + 1;
  }
  return weight;
}

/** The weight of one sample. A format without sample counts is taken to be sampled as slowly as the runtime ever does. */
function periodOf({ metric: { counts, unit }, inclusive, count }: FilteredProfile): number {
  if (counts === 'samples' || counts === 'events') return shareOf(inclusive[0], count?.[0] ?? 0) || 1;
  return unit === 'milliseconds' ? assumedPeriodMs : 1;
}

/** `values` and `periods` hold the new run first, then the base runs. */
function growthOf([after, ...bases]: number[], [afterPeriod, ...basePeriods]: number[], limitPercent: number): Growth {
  const before = sumOf(bases, (value) => value) / bases.length;
  // A count of samples has its own size as variance. Reruns show the spread that sampling does not explain.
  const sampling = bases.reduce((sum, value, run) => sum + value * basePeriods[run], 0) / bases.length;
  const spread = sumOf(bases, (value) => (value - before) ** 2) / Math.max(1, bases.length - 1);
  const noise =
    deviations * Math.sqrt(Math.max(sampling, spread) / bases.length + Math.max(after * afterPeriod, spread));
  return { before, after, noise, isRegression: after - before > Math.max(noise, (before * limitPercent) / 100) };
}

/** A slowdown in native code is no part of running time, so a pass would hide it. */
function findUnknownGrowth(datasets: Dataset[], query: Query, total: Growth): string[] {
  if (query.state !== 'running' || !chooseMetric(datasets[0], query).info.hasStates) return [];
  const [after, ...bases] = datasets.map((dataset) => stateTotals(dataset, query).unknown);
  const before = Math.max(...bases);
  if (after - before <= Math.max(total.noise, (before + total.before) * 0.25)) return [];
  const amount = (value: number): string => formatValue(value, datasets[0].description.timeUnit);
  return [
    `Time in native code that may be work or waiting grew from ${amount(before)} to ${amount(after)}. Record every run with dotflame record to tell which, since it measures each thread's processor time.`,
  ];
}

export interface GateOptions {
  /** Of the snapshots, for messages. */
  names: string[];
  limitPercent?: number;
  failOn?: GateMeasure[];
}

/** Tests whether `datasets[0]` is slower than the base runs that follow it. */
export function runGate(
  runs: Dataset[],
  query: Query,
  { names, limitPercent = Infinity, failOn = ['running'] }: GateOptions,
): GateResult {
  const datasets = comparable(runs, query);
  const matching = matchMethods(datasets);
  const { profiles, naming } = filterProfiles(matching, query);
  const { kind } = naming.methods.functions;
  const totals = profiles.map((profile, side) =>
    totalsOver(profile.tree, wholeScope(profile), kind.length, matching.sharedOf[side]),
  );
  const periods = profiles.map(periodOf);

  const { metric, hasOneUnit } = commonMetric(profiles);
  const scale = hasOneUnit ? 'absolute' : 'shares';
  const scaled = (values: number[]): number[] =>
    scale === 'shares' ? values.map((value, side) => shareOf(value, profiles[side].inclusive[0])) : values;
  const growthIn = (values: number[]): Growth => growthOf(scaled(values), scaled(periods), limitPercent);

  const samplerMismatch = findSamplerMismatch(datasets, metric).at(0);
  const total = growthIn(profiles.map(({ inclusive }) => inclusive[0]));
  if (samplerMismatch) total.isRegression &&= growthIn(profiles.map(weightThatBothSee)).isRegression;
  // A fix often moves work into another method.
  const isFaster = scale === 'absolute' && total.before - total.after > Math.max(total.noise, total.before / 4);
  const ownGrowth = (fn: number): number => {
    const { before, after } = growthIn(totals.map(({ exclusive }) => exclusive[fn]));
    return after - before;
  };
  const matters = (fn: number): boolean =>
    totals.some(
      ({ inclusive }, side) => inclusive[fn] > 0 && inclusive[fn] >= shareThatMatters * profiles[side].inclusive[0],
    );
  // The recording's own counters cost more the longer it lasts, which is no fault of the program's.
  const isProfiler = new Uint8Array(kind.length);
  datasets.forEach((dataset, side) =>
    classifyFrames(dataset).forEach(
      (roles, fn) => roles & Role.profiles && (isProfiler[matching.sharedOf[side][fn]] = 1),
    ),
  );
  const methods = [...kind.keys()]
    .filter((fn) => kind[fn] === FunctionKind.method && !isProfiler[fn] && matters(fn))
    .sort((a, b) => ownGrowth(b) - ownGrowth(a))
    .map((fn) => ({
      method: describeMethod(naming, fn),
      ...growthIn(totals.map(({ inclusive }) => inclusive[fn])),
    }))
    // A method that is new may only have been renamed, extracted or no longer inlined, so it fails only if the total grew too.
    .map((row) => ({
      ...row,
      isRegression:
        !samplerMismatch &&
        !isFaster &&
        row.isRegression &&
        (row.before > 0 || total.after - total.before > total.noise),
    }));

  const gatesRunning = failOn.includes('running');
  const alertPercent = Number.isFinite(limitPercent) ? limitPercent : noticeablePercent;
  const waiting = measureWaitingGrowth(matching, query, alertPercent);
  const slowerRoutes = findSlowerRoutes(runs, query, alertPercent);
  const damage = datasets.flatMap((dataset, side) => {
    const unnamedShare = unnamedShareOf(profiles[side]);
    return [
      ...dataset.warnings.filter(({ code }) => damageCodes.includes(code)).map(({ message }) => message),
      ...(unnamedShare > mostUnnamedShare
        ? [`${formatShare(unnamedShare)} of the measured time is in unnamed frames.`]
        : []),
      ...((gatesRunning ? profiles[side].inclusive[0] : sumColumn(timeRows(dataset).weight)) === 0
        ? ['It has nothing to measure.']
        : []),
      ...[
        ...profiles[side].notices.filter(({ code }) => unappliedCodes.includes(code)),
        ...findMismatches(dataset, datasets[0]),
        ...findThreadMismatch(matching, side, query),
      ].map(({ message }) => message),
    ].map((text) => `${names[side]}: ${text}`);
  });
  const tooFewSamples = profiles.flatMap((profile, side) => {
    const samples = profile.inclusive[0] / periods[side];
    return gatesRunning && samples > 0 && samples < fewestSamples
      ? [`${names[side]}: ${formatCount(samples)} samples count, and ${fewestSamples} are needed: record for longer.`]
      : [];
  });

  // Few samples can still show a large slowdown, since the noise allows for it. Damaged data shows nothing.
  const gated = failOn.flatMap((measure) =>
    measure === 'running'
      ? [total, ...methods]
      : measure === 'latency'
        ? [{ isRegression: !!slowerRoutes?.length }]
        : [waiting[measure]],
  );
  const hasRegression = !damage.length && gated.some((growth) => growth?.isRegression);
  const untimed = gated.includes(undefined)
    ? ['Blocked time and duration need snapshots in milliseconds that record waiting too.']
    : [];
  const doubts = [
    ...damage,
    ...tooFewSamples,
    ...untimed,
    ...(failOn.includes('latency') && !slowerRoutes
      ? ['No route has five requests in every run: record with --requests, under load.']
      : []),
    ...(gatesRunning ? findUnknownGrowth(datasets, query, total) : []),
  ];
  const notices = profiles[0].notices.filter((notice) =>
    profiles.every((profile) => profile.notices.some((other) => isSameNotice(notice, other))),
  );
  return {
    verdict: hasRegression ? 'fail' : doubts.length ? 'inconclusive' : 'pass',
    unit: metric.unit,
    scale,
    stateSource: datasets.every(hasMeasuredStates) ? 'measured' : 'inferred',
    total,
    ...waiting,
    slowerRoutes,
    methods,
    whyMethodsAreUngated: samplerMismatch?.message,
    memoryChange: compareMemory(runs[1], runs[0]),
    doubts,
    notices,
  };
}
