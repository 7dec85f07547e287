import type { GateResult, Growth } from '../../../contract/gate.ts';
import type { Query } from '../../../contract/query.ts';
import { totalOfStates } from '../../../contract/states.ts';
import { SampleType, timeRows, type Dataset } from '../../../model/dataset.ts';
import { timeMetricId } from '../../../model/time-metric.ts';
import { chargeToUserCode } from '../tables/by-user-code.ts';
import { statesByThread } from '../../derive/states/totals.ts';
import { largestAt, sumOf } from '../../support/sums.ts';
import { durationOf } from '../threads/duration.ts';
import { filterProfiles } from './comparison.ts';
import { type Matching } from './matching.ts';

/** Start-up and scheduling move a run's length by about this much, which one base run cannot show. */
const leastWallClockNoiseMs = 100;

/** `values` holds the new run first, then the base runs. */
function wallClockGrowth([after, ...bases]: number[], limitPercent: number): Growth {
  const before = sumOf(bases, (value) => value) / bases.length;
  const spread = sumOf(bases, (value) => (value - before) ** 2) / Math.max(1, bases.length - 1);
  const noise = Math.max(leastWallClockNoiseMs, 3 * Math.sqrt(spread * (1 + 1 / bases.length)));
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
  matching: Matching,
  query: Query,
  limitPercent: number,
): Pick<GateResult, 'blocked' | 'duration'> {
  const { datasets } = matching;
  if (datasets.some(({ description }) => description.timeUnit !== 'milliseconds')) return {};
  const { profiles, naming } = filterProfiles(matching, { ...query, metric: timeMetricId, state: 'blocked' });
  const blockedMs = profiles.map(({ inclusive }) => inclusive[0]);
  const growth = new Float64Array(naming.methods.count);
  for (const [side, profile] of profiles.entries()) {
    const factor = side === 0 ? 1 : -1 / (profiles.length - 1);
    chargeToUserCode(profile, true).forEach(
      (value, fn) => (growth[matching.sharedOf[side][fn] ?? 0] += value * factor),
    );
  }
  const culprit = largestAt(growth, (fn) => fn > 0);
  return {
    blocked: datasets.every(recordsWaits)
      ? {
          ...wallClockGrowth(blockedMs, limitPercent),
          mostlyIn: culprit < 0 ? undefined : naming.methods.labelOf(culprit),
        }
      : undefined,
    duration: wallClockGrowth(
      datasets.map((dataset) => shownDurationMs(dataset, query)),
      limitPercent,
    ),
  };
}
