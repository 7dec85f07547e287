import type { Scale } from '../../../contract/format-change.ts';
import { shareOf } from '../../../contract/format.ts';
import type { Query } from '../../../contract/query.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { sumOf } from '../../support/sums.ts';
import { measureRoutes } from '../requests/route-table.ts';
import { countRequests } from '../requests/routes.ts';
import { meansOf, type Run } from './runs.ts';

/** A rarer route's share varies by chance. */
const leastRouteShare = 0.03;

type Counted = { dataset: Dataset; query: Query };

/** Those of an iteration that a range cuts count in proportion. */
function countOperations({ dataset: { measuredMs = [] }, query: { range } }: Counted): number {
  const [fromMs, toMs] = range ?? [0, Infinity];
  return sumOf(
    measuredMs,
    ([startMs, endMs, operations = 0]) =>
      (operations * Math.max(0, Math.min(endMs, toMs) - Math.max(startMs, fromMs))) / (endMs - startMs),
  );
}

/** Unless the query says otherwise, benchmarks are compared by their measured iterations. */
export const withMeasured = (datasets: Dataset[], query: Query): Query =>
  query.scale !== 'absolute' && datasets.every(({ measuredMs }) => measuredMs?.length)
    ? { ...query, measured: true }
    : query;

/** The units of work in each run, where all of them have some. */
export function countWork(runs: Counted[], isOfRequests: boolean): { scale: Scale['scale']; counts: number[] } {
  const operations = runs.map((run) => (run.query.measured ? countOperations(run) : 0));
  if (operations.every(Boolean)) return { scale: 'per-operation', counts: operations };
  const requests = runs.map(({ dataset, query }) => countRequests(dataset, query, isOfRequests));
  // A route that one side lacks is still shown per request.
  const isKnown = runs[0].query.request ? requests.some(Boolean) : requests.every(Boolean);
  return isKnown ? { scale: 'per-request', counts: requests } : { scale: 'absolute', counts: runs.map(() => 1) };
}

/** Each route's share of a run's requests. */
export function mixOf({ dataset, query }: Counted): Map<string, number> {
  const routes = measureRoutes(dataset, query.range).measured.map(({ latencies }) => latencies);
  const total = sumOf(routes, ({ count, open }) => count + open);
  return new Map(routes.map(({ name, count, open }) => [name, shareOf(count + open, total)]));
}

/** How far a value per request can fall and rise merely because the routes were asked in other proportions. */
export function driftOfMix(runs: Run[]): [down: number, up: number] {
  const mixes = runs.map(mixOf);
  const ratios = [...mixes[0].keys()]
    .map((name) =>
      meansOf(
        runs,
        mixes.map((mix) => mix.get(name) ?? 0),
      ),
    )
    .flatMap(({ before, after }) => (Math.min(before, after) >= leastRouteShare ? after / before : []));
  return [1 - Math.min(1, ...ratios), Math.max(1, ...ratios) - 1];
}
