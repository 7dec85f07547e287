import type { Query } from '../../../contract/query.ts';
import type { RouteChanges } from '../../../contract/schemas/requests.ts';
import type { Page } from '../../../contract/schemas/views.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { sumCalls } from '../requests/calls.ts';
import { measureRoutes } from '../requests/route-table.ts';
import { chooseRequests } from '../requests/routes.ts';
import { compareText, firstInOrder } from '../../support/first-in-order.ts';
import { sumColumn, sumOf } from '../../support/sums.ts';
import { measureChange } from './noise.ts';
import type { Runs } from './runs.ts';
import { measureMedians } from './slower-routes.ts';

const medianScatter = 0.15;

type Change = RouteChanges['routes'][number];

function measureSide(dataset: Dataset, query: Query): Map<string, Change['before']> {
  const { measured, isInRange } = measureRoutes(dataset, query.range);
  const chosen = query.request ? chooseRequests(dataset, query).route : undefined;
  return new Map(
    measured
      .filter(({ route }) => (query.request ? route === chosen : !route.isStream))
      .map(({ route, requests, latencies: { count, errors, open, p50, p95, p99, max } }) => {
        const calls = sumCalls(dataset, route, requests, isInRange).filter(({ kind }) => kind !== 'activity');
        return [
          route.name,
          { count, errors, open, p50, p95, p99, max, callsPerRequest: sumOf(calls, ({ perRequest }) => perRequest) },
        ];
      }),
  );
}

/** The mean of the runs that have the route. */
function meanOf(figures: Change['before'][]): Change['before'] {
  const known = figures.filter((each) => each !== undefined);
  if (known.length < 2) return known[0];
  const entries = (Object.keys(known[0]) as (keyof (typeof known)[0])[]).map((name) => {
    const values = known.flatMap((each) => each[name] ?? []);
    return [name, values.length ? sumColumn(values) / values.length : null];
  });
  return Object.fromEntries(entries) as Change['before'];
}

/** Routes are matched by name. A route that only one side has comes last. Streams have no latency to compare. */
export function compareRoutes({ before, after }: Runs, query: Query, { offset, limit }: Page): RouteChanges {
  const [was, is] = [before, after].map((side) => side.map((dataset) => measureSide(dataset, query)));
  const runs = [...after, ...before].map((dataset, run) => ({
    isAfter: run < after.length,
    medians: measureMedians(dataset, query),
  }));
  function noiseOf(name: string): number | undefined {
    const medians = runs.flatMap((run) => run.medians.get(name) ?? []);
    if (medians.length < runs.length) return undefined;
    const ofRanks = sumOf(medians, ({ lowMs, highMs }) => highMs - lowMs) / medians.length;
    return Math.hypot(
      ofRanks,
      measureChange(
        runs,
        medians.map(({ ms }) => ms),
        { scatter: medianScatter },
      ).noise,
    );
  }
  const changes = [...new Set([...was, ...is].flatMap((each) => [...each.keys()]))].map((name): Change => ({
    name,
    before: meanOf(was.map((each) => each.get(name))),
    after: meanOf(is.map((each) => each.get(name))),
    noise: noiseOf(name),
  }));
  const sizeOf = (change: Change): number => {
    const size = Math.abs((change.after?.p50 ?? NaN) - (change.before?.p50 ?? NaN));
    return Number.isNaN(size) ? -1 : size;
  };
  const order = (a: Change, b: Change): number => sizeOf(b) - sizeOf(a) || compareText(a.name, b.name);
  return { routeCount: changes.length, routes: firstInOrder(changes, offset + limit, order).slice(offset) };
}
