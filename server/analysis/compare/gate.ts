import { formatCount, formatShare, shareOf } from '../../contract/format.ts';
import type { GateResult, Growth } from '../../contract/gate.ts';
import { isSameNotice } from '../../contract/notices.ts';
import type { Query } from '../../contract/query.ts';
import { FunctionKind, type Dataset } from '../../model/dataset.ts';
import { describeMethod, type FilteredProfile } from '../filters/filtered-profile.ts';
import { sumOf } from '../support/sums.ts';
import { totalsOver, wholeScope } from '../tables/totals.ts';
import { commonMetric, filterProfiles, findMismatches, findThreadMismatch } from './comparison.ts';
import { matchMethods } from './matching.ts';

// docs/compare.md explains these.
const deviations = 3;
const shareThatMatters = 0.05;
const fewestSamples = 200;
const mostUnnamedShare = 0.2;
const assumedPeriodMs = 2;
const damageCodes = ['cut-short', 'events-lost', 'no-rundown', 'lines-skipped'];
/** A side that ignores a time filter measures more than the others. */
const unappliedCodes = ['no-times', 'no-iterations'];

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

/** Tests whether `profiles[0]` is slower than the base runs that follow it. `names` are for the messages. */
export function runGate(datasets: Dataset[], names: string[], query: Query, limitPercent: number): GateResult {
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

  const total = growthIn(profiles.map(({ inclusive }) => inclusive[0]));
  const ownGrowth = (fn: number): number => {
    const { before, after } = growthIn(totals.map(({ exclusive }) => exclusive[fn]));
    return after - before;
  };
  const matters = (fn: number): boolean =>
    totals.some(
      ({ inclusive }, side) => inclusive[fn] > 0 && inclusive[fn] >= shareThatMatters * profiles[side].inclusive[0],
    );
  const methods = [...kind.keys()]
    .filter((fn) => kind[fn] === FunctionKind.method && matters(fn))
    .sort((a, b) => ownGrowth(b) - ownGrowth(a))
    .map((fn) => ({
      method: describeMethod(naming, fn),
      ...growthIn(totals.map(({ inclusive }) => inclusive[fn])),
    }))
    // A method that is new may only have been renamed, extracted or no longer inlined, so it fails only if the total grew too.
    .map((row) => ({
      ...row,
      isRegression: row.isRegression && (row.before > 0 || total.after - total.before > total.noise),
    }));

  const unnamed = kind.indexOf(FunctionKind.unnamed);
  const damage = datasets.flatMap((dataset, side) => {
    const unnamedShare = shareOf(totals[side].exclusive[unnamed] ?? 0, profiles[side].inclusive[0]);
    return [
      ...dataset.warnings.filter(({ code }) => damageCodes.includes(code)).map(({ message }) => message),
      ...(unnamedShare > mostUnnamedShare
        ? [`${formatShare(unnamedShare)} of the measured time is in unnamed frames.`]
        : []),
      ...(profiles[side].inclusive[0] === 0 ? ['It has nothing to measure.'] : []),
      ...[
        ...profiles[side].notices.filter(({ code }) => unappliedCodes.includes(code)),
        ...findMismatches(dataset, datasets[0]),
        ...findThreadMismatch(matching, side, query),
      ].map(({ message }) => message),
    ].map((text) => `${names[side]}: ${text}`);
  });
  const tooFewSamples = profiles.flatMap((profile, side) => {
    const samples = profile.inclusive[0] / periods[side];
    return samples > 0 && samples < fewestSamples
      ? [`${names[side]}: ${formatCount(samples)} samples count, and ${fewestSamples} are needed: record for longer.`]
      : [];
  });

  // Few samples can still show a large slowdown, since the noise allows for it. Damaged data shows nothing.
  const hasRegression = !damage.length && [total, ...methods].some(({ isRegression }) => isRegression);
  const doubts = [...damage, ...tooFewSamples];
  const notices = profiles[0].notices.filter((notice) =>
    profiles.every((profile) => profile.notices.some((other) => isSameNotice(notice, other))),
  );
  return {
    verdict: hasRegression ? 'fail' : doubts.length ? 'inconclusive' : 'pass',
    unit: metric.unit,
    scale,
    total,
    methods,
    doubts,
    notices,
  };
}
