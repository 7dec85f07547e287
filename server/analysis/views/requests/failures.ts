import { findMetric, type Dataset } from '../../../model/dataset.ts';
import { none, SpanStatus } from '../../../model/spans.ts';
import { memoize } from '../../support/memo.ts';
import { callersOf } from './callers.ts';
import { routesOf, scaleOf, type Route } from './routes.ts';

export interface Failure {
  /** Its type. */
  exception: string;
  /** The function index of the user's method nearest to the throw, or 0. */
  fn: number;
  /** Of failed requests. */
  count: number;
}

/** By failed request, the last new exception in it. Earlier ones were caught, or are wrapped in that one. */
const lastExceptions = memoize((dataset: Dataset): Map<number, Failure> => {
  const last = new Map<number, Failure & { atMs: number }>();
  const rows = findMetric(dataset, 'exceptions')?.rows;
  if (!rows?.request) return last;
  const [{ status }, callers] = [routesOf(dataset).spans, callersOf(dataset)];
  rows.request.forEach((request, row) => {
    const atMs = rows.startMs?.[row] ?? 0;
    if (request === none || status[request] !== SpanStatus.failed || atMs < (last.get(request)?.atMs ?? 0)) return;
    const exception = dataset.functions.name[dataset.tree.fn[rows.node[row]]];
    // Where exceptions were recorded in slices, one stands for several.
    last.set(request, { exception, fn: callers[(rows.asyncNode ?? rows.node)[row]], count: rows.weight[row], atMs });
  });
  return last;
});

/** The exceptions behind a route's failed requests, commonest first. A request that failed without one is in none. */
export function findFailures(dataset: Dataset, { requests }: Pick<Route, 'requests'>): Failure[] {
  const [routes, last] = [routesOf(dataset), lastExceptions(dataset)];
  const { status, isFollowed } = routes.spans;
  const failures = new Map<string, Failure>();
  let [failed, explained] = [0, 0];
  for (const span of requests) {
    if (status[span] === SpanStatus.failed) failed += isFollowed[span];
    const found = last.get(span);
    if (!found) continue;
    const { exception, fn, count } = found;
    const key = `${fn} ${exception}`;
    failures.set(key, { exception, fn, count: count + (failures.get(key)?.count ?? 0) });
    explained += count;
  }
  const scale = (scaleOf(routes, requests)?.count ?? 0) * Math.min(1, failed / explained);
  return [...failures.values()]
    .map((failure) => ({ ...failure, count: Math.round(scale * failure.count) }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count);
}
