import type { Query } from '../../../contract/query.ts';
import type { RouteChanges } from '../../../contract/schemas/requests.ts';
import type { Page } from '../../../contract/schemas/views.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { sumCalls } from '../requests/calls.ts';
import { measureRoutes } from '../requests/route-table.ts';
import { chooseRequests } from '../requests/routes.ts';
import { compareText, firstInOrder } from '../../support/first-in-order.ts';
import { sumOf } from '../../support/sums.ts';

type Change = RouteChanges['routes'][number];

function measureSide(dataset: Dataset, query: Query): Map<string, Change['before']> {
  const { measured, isInRange } = measureRoutes(dataset, query.range);
  const chosen = query.request ? chooseRequests(dataset, query).route : undefined;
  return new Map(
    measured
      .filter(({ route }) => (query.request ? route === chosen : !route.isStream))
      .map(({ route, requests, latencies: { count, errors, p50, p95, p99, max } }) => {
        const calls = sumCalls(dataset, route, requests, isInRange).filter(({ kind }) => kind !== 'activity');
        return [
          route.name,
          { count, errors, p50, p95, p99, max, callsPerRequest: sumOf(calls, ({ perRequest }) => perRequest) },
        ];
      }),
  );
}

/** Routes are matched by name. A route that only one side has comes last. Streams have no latency to compare. */
export function compareRoutes(before: Dataset, after: Dataset, query: Query, { offset, limit }: Page): RouteChanges {
  const [was, is] = [before, after].map((dataset) => measureSide(dataset, query));
  const changes = [...new Set([...was.keys(), ...is.keys()])].map((name): Change => ({
    name,
    before: was.get(name),
    after: is.get(name),
  }));
  const sizeOf = (change: Change): number => {
    const size = Math.abs((change.after?.p50 ?? NaN) - (change.before?.p50 ?? NaN));
    return Number.isNaN(size) ? -1 : size;
  };
  const order = (a: Change, b: Change): number => sizeOf(b) - sizeOf(a) || compareText(a.name, b.name);
  return { routeCount: changes.length, routes: firstInOrder(changes, offset + limit, order).slice(offset) };
}
