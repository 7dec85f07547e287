import type { SlowerRoute } from '../../../contract/gate.ts';
import type { Query } from '../../../contract/query.ts';
import { describeCause } from '../../../contract/route-cells.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { buildRouteDetails } from '../requests/route-details.ts';
import { measureRoutes } from '../requests/route-table.ts';
import { chooseRequests, endedRequests, routesOf } from '../requests/routes.ts';
import type { Runs } from './runs.ts';

// A route is slower only with so many requests in every run, and a median that grew by this much.
const fewestRequests = 5;
const leastGrowthMs = 2;
const mostRoutes = 20;

/** A median, and the latencies whose ranks lie three standard deviations to either side of it. */
type Median = Record<'lowMs' | 'ms' | 'highMs', number>;

export function measureMedians(dataset: Dataset, query: Query): Map<string, Median> {
  const routes = routesOf(dataset);
  const chosen = query.request ? chooseRequests(dataset, query).route : undefined;
  const medians = new Map<string, Median>();
  for (const { route, requests, latencies } of measureRoutes(dataset, query.range).measured) {
    const ended = endedRequests(routes, requests);
    if (route.isStream || ended.length < fewestRequests || (query.request && route !== chosen)) continue;
    const below = Math.max(0, Math.floor(ended.length / 2 - 1.5 * Math.sqrt(ended.length)));
    const [lowMs, highMs] = [ended[below], ended[ended.length - 1 - below]].map((span) => routes.durationMs[span]);
    medians.set(route.name, { lowMs, ms: latencies.p50 as number, highMs });
  }
  return medians;
}

/** The cause that grew most for each request, if it explains half of the growth. */
function findGrownCause(pair: Dataset[], query: Query, growthMs: number): string | undefined {
  const growths = new Map<string, number>();
  pair.forEach((dataset, side) => {
    const { causes, requestCount } = buildRouteDetails(dataset, query, { offset: 0, limit: 0 });
    for (const cause of causes) {
      const text = describeCause(cause);
      growths.set(text, (growths.get(text) ?? 0) + ((side ? -1 : 1) * cause.total) / requestCount);
    }
  });
  const [text, ms = 0] = [...growths].sort((a, b) => b[1] - a[1]).at(0) ?? [];
  return ms >= growthMs / 2 ? text : undefined;
}

/** The routes whose median in every later run is above that of every base. Undefined if no route has enough requests in all. */
export function findSlowerRoutes(runs: Runs, query: Query, limitPercent: number): SlowerRoute[] | undefined {
  const [laters, bases] = [runs.after, runs.before].map((side) => side.map((each) => measureMedians(each, query)));
  const common = [...laters[0].keys()].filter((name) => [...laters, ...bases].every((each) => each.has(name)));
  if (!common.length) return undefined;
  return common
    .flatMap((name) => {
      const [{ lowMs, ms: after }] = laters.map((each) => each.get(name) as Median).sort((a, b) => a.ms - b.ms);
      const earlier = bases.map((base) => base.get(name) as Median);
      const before = Math.max(...earlier.map(({ ms }) => ms));
      const isBeyondNoise = earlier.every(({ highMs }) => lowMs > highMs);
      const isOver = after - before > Math.max(leastGrowthMs, (before * limitPercent) / 100);
      return isBeyondNoise && isOver ? [{ name, before, after }] : [];
    })
    .sort((a, b) => b.after - b.before - (a.after - a.before))
    .slice(0, mostRoutes)
    .map((route) => ({
      ...route,
      mostly: findGrownCause(
        [runs.after[0], runs.before[0]],
        { ...query, request: route.name },
        route.after - route.before,
      ),
    }));
}
