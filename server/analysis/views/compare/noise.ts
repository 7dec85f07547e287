import type { Change } from '../../../contract/format-change.ts';
import { shareOf } from '../../../contract/format.ts';
import { hasMeasuredStates } from '../../derive/clocks/apply-clocks.ts';
import type { FilteredProfile } from '../../select/filters/filtered-profile.ts';
import { sumOf } from '../../support/sums.ts';
import { meansOf, type Run } from './runs.ts';

// docs/reference.md says what noise consists of.
const deviations = 3;
const assumedPeriodMs = 2;

/** How an amount varies between two runs of one build, as a share of itself. */
export interface Variation {
  /** In either direction, and for each method on its own. */
  scatter: number;
  /** The machine's speed, which moves all methods together: what it may have taken away, and what it may have added. */
  drift?: [down: number, up: number];
}

/** The weight of one sample. A format without sample counts is taken to be sampled as slowly as the runtime ever does. */
export function periodOf({ metric: { counts, unit }, inclusive, count }: FilteredProfile): number {
  if (counts === 'samples' || counts === 'events') return shareOf(inclusive[0], count?.[0] ?? 0) || 1;
  return unit === 'milliseconds' ? assumedPeriodMs : 1;
}

/** A count of samples has its own size as variance. Where a clock gives the total, only its split is left to chance. */
export function samplingVariance({ dataset, profile, factor }: Run, value: number): number {
  const share =
    hasMeasuredStates(dataset) && profile.metric.hasStates ? shareOf(value, factor * profile.inclusive[0]) : 0;
  return value * factor * periodOf(profile) * Math.max(0, 1 - share);
}

/** The two sides of a value that each run has, and the change in that direction which chance could produce. */
export function measureChange<Each extends Pick<Run, 'isAfter'>>(
  runs: Each[],
  values: ArrayLike<number>,
  { scatter, drift = [0, 0] }: Variation,
  varianceOf: (run: Each, value: number) => number = () => 0,
): Change {
  const { before, after } = meansOf(runs, values);
  const afterCount = sumOf(runs, ({ isAfter }) => Number(isAfter));
  const countOf = ({ isAfter }: Each): number => (isAfter ? afterCount : runs.length - afterCount);
  let [sampling, squares] = [0, 0];
  runs.forEach((run, index) => {
    sampling += varianceOf(run, Math.abs(values[index])) / countOf(run) ** 2;
    squares += (values[index] - (run.isAfter ? after : before)) ** 2;
  });
  const [reruns, ofMeans] = [runs.length - 2, 1 / afterCount + 1 / (runs.length - afterCount)];
  const assumed = (scatter * Math.max(0, Math.min(before, after))) ** 2 * (ofMeans / 2);
  const expected = Math.sqrt(deviations ** 2 * sampling + assumed) + drift[Number(after > before)] * before;
  const seen = deviations * Math.sqrt((squares / Math.max(1, reruns)) * ofMeans);
  // A few reruns can agree by luck, so their spread only ever raises what is assumed.
  return { before, after, noise: Math.max(seen, expected) };
}
