import { formatCount, formatShare, shareOf, type Unit } from '../../contract/format.ts';
import type { Query } from '../../contract/query.ts';
import type { Method } from '../../contract/schemas/basics.ts';
import { FunctionKind, type Profile } from '../../profile/profile.ts';
import { totalsOver, wholeScope } from '../function-totals.ts';
import { sumOf } from '../sums.ts';
import { describeMethod, type View } from '../view.ts';
import { mismatchesOf, threadMismatchOf, viewsOf } from './comparison.ts';
import { matchMethods } from './matching.ts';

// docs/compare.md explains these.
const deviations = 3;
const shareThatMatters = 0.05;
const fewestSamples = 200;
const mostUnnamedShare = 0.2;
const assumedPeriodMs = 2;
const damageCodes = ['cut-short', 'events-lost', 'no-rundown', 'lines-skipped'];

export interface Growth {
  before: number;
  after: number;
  /** The growth that chance alone could produce. */
  noise: number;
  isRegression: boolean;
}

export interface GateResult {
  verdict: 'pass' | 'fail' | 'inconclusive';
  unit: Unit;
  /** Shares, where the runs' units differ. */
  scale: Query['scale'];
  total: Growth;
  /** Those that matter, by inclusive value; the one whose own value grew most comes first. */
  methods: (Growth & { method: Method })[];
  /** Why the data cannot settle the question. */
  doubts: string[];
  /** Filters that apply to no side. */
  notices: string[];
}

/** The weight of one sample. A format without sample counts is taken to be sampled as slowly as the runtime ever does. */
function periodOf({ counts, unit, inclusive, count }: View): number {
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
export function runGate(profiles: Profile[], names: string[], query: Query, limitPercent: number): GateResult {
  const matching = matchMethods(profiles);
  const { views, naming } = viewsOf(matching, query);
  const { kind } = naming.methods.functions;
  const totals = views.map((view, side) =>
    totalsOver(view.tree, wholeScope(view), kind.length, matching.sharedOf[side]),
  );
  const periods = views.map(periodOf);

  const scale = views.every(({ unit }) => unit === views[0].unit) ? 'absolute' : 'shares';
  const scaled = (values: number[]): number[] =>
    scale === 'shares' ? values.map((value, side) => shareOf(value, views[side].inclusive[0])) : values;
  const growthIn = (values: number[]): Growth => growthOf(scaled(values), scaled(periods), limitPercent);

  const total = growthIn(views.map(({ inclusive }) => inclusive[0]));
  const ownGrowth = (fn: number): number => {
    const { before, after } = growthIn(totals.map(({ exclusive }) => exclusive[fn]));
    return after - before;
  };
  const matters = (fn: number): boolean =>
    totals.some(
      ({ inclusive }, side) => inclusive[fn] > 0 && inclusive[fn] >= shareThatMatters * views[side].inclusive[0],
    );
  const methods = [...kind.keys()]
    .filter((fn) => kind[fn] === FunctionKind.method && matters(fn))
    .sort((a, b) => ownGrowth(b) - ownGrowth(a))
    .map((fn) => ({
      method: describeMethod(naming, fn),
      ...growthIn(totals.map(({ inclusive }) => inclusive[fn])),
    }))
    // A method that is new may only have been renamed, extracted or no longer inlined, so it needs the total to bear it out.
    .map((row) => ({
      ...row,
      isRegression: row.isRegression && (row.before > 0 || total.after - total.before > total.noise),
    }));

  const unnamed = kind.indexOf(FunctionKind.unnamed);
  const damage = profiles.flatMap((profile, side) => {
    const unnamedShare = shareOf(totals[side].exclusive[unnamed] ?? 0, views[side].inclusive[0]);
    return [
      ...profile.warnings.filter(({ code }) => damageCodes.includes(code)).map(({ message }) => message),
      ...(unnamedShare > mostUnnamedShare
        ? [`${formatShare(unnamedShare)} of the measured time is in unnamed frames.`]
        : []),
      ...(views[side].inclusive[0] === 0 ? ['It has nothing to measure.'] : []),
      ...(query.range && !profile.metrics.time.startMs ? ['It has no times, so the range cannot apply.'] : []),
      ...(query.measured && !profile.measuredMs?.length ? ['It has no measured iterations.'] : []),
      ...mismatchesOf(profile, profiles[0]),
      ...threadMismatchOf(matching, side, query),
    ].map((text) => `${names[side]}: ${text}`);
  });
  const thinness = views.flatMap((view, side) => {
    const samples = view.inclusive[0] / periods[side];
    return samples > 0 && samples < fewestSamples
      ? [`${names[side]}: ${formatCount(samples)} samples count, and ${fewestSamples} are needed: record for longer.`]
      : [];
  });

  // Thin data can still show a large slowdown, since the noise allows for it. Damaged data shows nothing.
  const hasRegression = !damage.length && [total, ...methods].some(({ isRegression }) => isRegression);
  const doubts = [...damage, ...thinness];
  const notices = views[0].notices.filter((notice) => views.every((view) => view.notices.includes(notice)));
  return {
    verdict: hasRegression ? 'fail' : doubts.length ? 'inconclusive' : 'pass',
    unit: views[0].unit,
    scale,
    total,
    methods,
    doubts,
    notices,
  };
}
