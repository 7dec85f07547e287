import type { FilteredProfile } from '../../analysis/select/filters/filtered-profile.ts';
import { hasLostName } from '../../analysis/select/methods/unnamed.ts';
import { sumColumn, sumOf } from '../../analysis/support/sums.ts';
import type { Comparison } from '../../analysis/views/compare/comparison.ts';
import { findMismatches, findThreadMismatch } from '../../analysis/views/compare/mismatches.ts';
import { measureChange, periodOf } from '../../analysis/views/compare/noise.ts';
import { meansOf } from '../../analysis/views/compare/runs.ts';
import { measureRoutes } from '../../analysis/views/requests/route-table.ts';
import { durationOf } from '../../analysis/views/threads/duration.ts';
import type { Change } from '../../contract/format-change.ts';
import { formatCount, formatMs, formatShare, formatValue, shareOf } from '../../contract/format.ts';
import type { Query } from '../../contract/query.ts';
import { timeRows } from '../../model/dataset.ts';
import { changes } from '../thresholds.ts';
import type { Basis } from './basis.ts';
import type { Booked } from './book.ts';
import { commonMix } from './route-mix.ts';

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
const unappliedCodes = ['no-times', 'no-iterations', 'no-metric', 'no-route'];

function unnamedShareOf(profile: FilteredProfile): number {
  const unnamed = profile.exclusive.reduce(
    (sum, own, node) => (hasLostName(profile.tree, profile, node) ? sum + own : sum),
    0,
  );
  return shareOf(unnamed, profile.inclusive[0]);
}

/** Data like this shows nothing, however large the change seems. With `isOfProfile`, the filters must leave something. */
export const findDamage = ({ runs, matching }: Comparison, query: Query, isOfProfile: boolean): string[] =>
  runs.flatMap(({ dataset, profile, name }, run) => {
    const unnamedShare = unnamedShareOf(profile);
    const problems = [
      ...dataset.warnings.filter(({ code }) => damageCodes.includes(code)),
      ...profile.notices.filter(({ code }) => unappliedCodes.includes(code)),
      ...findMismatches(dataset, runs[0].dataset),
      ...findThreadMismatch(matching, run, query),
    ];
    return [
      ...problems.map(({ message }) => message),
      unnamedShare > changes.mostUnnamedShare &&
        `${formatShare(unnamedShare)} of the measured time is in unnamed frames.`,
      (isOfProfile ? profile.inclusive[0] : sumColumn(timeRows(dataset).weight)) === 0 && 'It has nothing to measure.',
    ].flatMap((text) => (text ? `${name}: ${text}` : []));
  });

/** Few samples can still show a large change, since the noise allows for them, but not that there is none. */
export const findThinRuns = (
  { runs }: Comparison,
  amounts = runs.map(({ profile }) => profile.inclusive[0]),
): string[] =>
  runs.flatMap(({ name, profile }, run) => {
    const samples = amounts[run] / periodOf(profile);
    return samples > 0 && samples < changes.fewestSamples
      ? `${name}: ${formatCount(samples)} samples count, and ${changes.fewestSamples} are needed: record for longer.`
      : [];
  });

export function findFailures({ runs }: Comparison, query: Query): string[] {
  const failed = runs.map(({ dataset }) => {
    const routes = measureRoutes(dataset, query.range).measured.map(({ latencies }) => latencies);
    return shareOf(
      sumOf(routes, ({ errors }) => errors),
      sumOf(routes, ({ count }) => count),
    );
  });
  const { before, after } = meansOf(runs, failed);
  return Math.abs(after - before) > changes.failingShare
    ? [
        `${formatShare(before)} of the requests failed before and ${formatShare(after)} after, and a failure does other work.`,
      ]
    : [];
}

const recordWork = 'Record whole runs of the same work, or a service with --requests.';

/** Why a change may be one in the amount or the kind of work, and not in its speed. */
export function findUnlikeWork(
  comparison: Comparison,
  query: Query,
  { work }: Basis,
  ledgers: Booked[],
  hasChanged: boolean,
): string[] {
  const { runs, scale, variation } = comparison;
  if (scale === 'per-request') {
    const alike = query.request ? 1 : sumOf([...commonMix(runs).values()], (share) => share);
    return alike < changes.alikeShare
      ? [
          `Only ${formatShare(alike)} of the requests went to the same routes: choose one route, or record under one load.`,
        ]
      : findFailures(comparison, query);
  }
  if (work === 'counted' || query.scale === 'absolute') return [];
  if (runs.some(({ dataset }) => dataset.measuredMs?.length))
    return [
      'BenchmarkDotNet chooses how many operations to run, and not every file here says how many: compare its .nettrace files.',
    ];
  const idle = runs.filter(({ dataset }) => !measureRoutes(dataset, query.range).measured.length);
  if (idle.length && idle.length < runs.length)
    return idle.map(
      ({ name }) => `${name}: It has no requests, unlike the others: record with --requests, while the load runs.`,
    );
  if (variation.commonFactor && !runs.every(({ dataset }) => dataset.description.isWholeRun))
    return [
      `Nearly all code took ${variation.commonFactor.toFixed(2)} times as long, as with another amount of work or another machine. ${recordWork}`,
    ];
  if (work === 'same' || !hasChanged) return [];
  const { before, after } = meansOf(
    runs,
    runs.map(({ dataset }) => durationOf(dataset)),
  );
  if (!query.range && Math.abs(after - before) > changes.sameLength * before)
    return [
      `The recordings are ${formatMs(before)} and ${formatMs(after)} of a longer run, so their amounts of work differ. ${recordWork}`,
    ];
  return ledgers.some(({ load }) => load >= changes.fullLoad)
    ? [
        `The program was busy throughout a fixed time, so a faster build did more work, and only the split can be compared. ${recordWork}`,
      ]
    : [];
}

/** Without times, a wait outside any request or work item may be a pause in the work, or a wait for more. */
export function findGrownRest({ runs, metric }: Comparison, ledgers: Booked[], total: Change): string[] {
  const { before, after, noise } = measureChange(
    runs,
    ledgers.map(({ resting }) => resting),
    { scatter: changes.waitScatter },
  );
  if (after - before <= Math.max(noise, changes.restShare * total.before, total.before - total.after)) return [];
  const [was, is] = [before, after].map((value) => formatValue(value, metric.unit));
  return [`Waiting that may be rest grew from ${was} to ${is}. Record whole runs with dotflame record to tell.`];
}

/** A request that waits for a thread has not begun, so a build that blocks its pool looks faster than it is. */
export function findUnseenQueue({ runs }: Comparison, ledgers: Booked[], isSlower: boolean): string[] {
  const { before, after } = meansOf(
    runs,
    ledgers.map(({ fillsPool }) => Number(!!fillsPool)),
  );
  return (isSlower ? before - after : after - before) > 1 / 2
    ? [
        `The ${isSlower ? 'earlier' : 'later'} build blocked its pool's threads, and a request's wait for a thread is in no recording: compare the client's timings.`,
      ]
    : [];
}
