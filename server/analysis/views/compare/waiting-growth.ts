import type { GateResult, Growth } from '../../../contract/gate.ts';
import type { Query } from '../../../contract/query.ts';
import { totalOfStates } from '../../../contract/states.ts';
import { SampleType, timeRows, type Dataset } from '../../../model/dataset.ts';
import { timeMetricId } from '../../../model/time-metric.ts';
import { chargeToUserCode } from '../tables/by-user-code.ts';
import { statesByThread } from '../../derive/states/totals.ts';
import { largestAt, sumOf } from '../../support/sums.ts';
import { durationOf } from '../threads/duration.ts';
import { filterProfiles, type Comparison } from './comparison.ts';
import { measureChange } from './noise.ts';
import type { Run } from './runs.ts';

/** Start-up and scheduling move a run's length by about this much, which one base run cannot show. */
const leastWallClockNoiseMs = 100;

function wallClockGrowth(runs: Run[], values: number[], limitPercent: number): Growth {
  const { before, after, noise: spread } = measureChange(runs, values, { scatter: 0 });
  const noise = Math.max(leastWallClockNoiseMs, spread);
  return { before, after, noise, isRegression: after - before > Math.max(noise, (before * limitPercent) / 100) };
}

function shownDurationMs(dataset: Dataset, query: Query): number {
  if (query.measured && dataset.measuredMs) return sumOf(dataset.measuredMs, ([start, end]) => end - start);
  const longestThread = statesByThread(dataset, query).reduce((most, each) => Math.max(most, totalOfStates(each)), 0);
  return query.range ? longestThread : durationOf(dataset) || longestThread;
}

/** A profile of processor time alone says nothing of waiting, and least of all that there was none. */
const recordsWaits = (dataset: Dataset): boolean =>
  !!dataset.metrics[0].info.hasStates &&
  (!!dataset.clocks || !timeRows(dataset).sampleType?.every((type) => type === SampleType.onCpu));

/** How blocked time and the length of the run changed. Undefined where a snapshot is not in milliseconds. */
export function measureWaitingGrowth(
  { matching, runs }: Comparison,
  limitPercent: number,
): Pick<GateResult, 'blocked' | 'duration'> {
  const [{ datasets }, { query }] = [matching, runs[0]];
  if (datasets.some(({ description }) => description.timeUnit !== 'milliseconds')) return {};
  const { profiles, naming } = filterProfiles(matching, { ...query, metric: timeMetricId, state: 'blocked' });
  const blockedMs = profiles.map(({ inclusive }) => inclusive[0]);
  const growth = new Float64Array(naming.methods.count);
  for (const [side, profile] of profiles.entries()) {
    const factor = (runs[side].isAfter ? 1 : -1) / runs.filter(({ isAfter }) => isAfter === runs[side].isAfter).length;
    chargeToUserCode(profile, true).forEach(
      (value, fn) => (growth[matching.sharedOf[side][fn] ?? 0] += value * factor),
    );
  }
  const culprit = largestAt(growth, (fn) => fn > 0);
  return {
    blocked: datasets.every(recordsWaits)
      ? {
          ...wallClockGrowth(runs, blockedMs, limitPercent),
          mostlyIn: culprit < 0 ? undefined : naming.methods.labelOf(culprit),
        }
      : undefined,
    duration: wallClockGrowth(
      runs,
      datasets.map((dataset) => shownDurationMs(dataset, query)),
      limitPercent,
    ),
  };
}
