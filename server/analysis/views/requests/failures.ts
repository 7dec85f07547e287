import { findMetric, type Dataset } from '../../../model/dataset.ts';
import { none, SpanStatus } from '../../../model/spans.ts';
import { memoize } from '../../support/memo.ts';
import { callersOf } from './callers.ts';
import { followedRequests, routesOf, scaleOf, type Route } from './routes.ts';

export interface Failure {
  /** Its type. */
  exception: string;
  /** The function index of the user's method nearest to the throw, or 0. */
  fn: number;
  /** Of failed requests. */
  count: number;
}

/** What ASP.NET Core answers to an exception that nothing caught. */
const internalError = 500;

const keyOf = ({ fn, exception }: Failure): string => `${fn} ${exception}`;

/** By request, the last new exception in it. Earlier ones were caught, or are wrapped in that one. */
const lastExceptions = memoize((dataset: Dataset): Map<number, Failure> => {
  const last = new Map<number, Failure & { atMs: number }>();
  const rows = findMetric(dataset, 'exceptions')?.rows;
  const callers = callersOf(dataset);
  rows?.request?.forEach((request, row) => {
    const atMs = rows.startMs?.[row] ?? 0;
    if (request === none || atMs < (last.get(request)?.atMs ?? 0)) return;
    const exception = dataset.functions.name[dataset.tree.fn[rows.node[row]]];
    // Where exceptions were recorded in slices, one stands for several.
    last.set(request, { exception, fn: callers[(rows.asyncNode ?? rows.node)[row]], count: rows.weight[row], atMs });
  });
  return last;
});

function sumByKind(thrown: (Failure | undefined)[]): Map<string, Failure> {
  const sums = new Map<string, Failure>();
  for (const each of thrown) {
    if (!each) continue;
    const { exception, fn, count } = each;
    sums.set(keyOf(each), { exception, fn, count: count + (sums.get(keyOf(each))?.count ?? 0) });
  }
  return sums;
}

/** The exceptions behind a route's failed requests, commonest first. A request that failed without one is in none. */
export function findFailures(dataset: Dataset, { requests }: Pick<Route, 'requests'>): Failure[] {
  const routes = routesOf(dataset);
  const { status, statusCode } = routes.spans;
  const followed = [...followedRequests(routes, requests)];
  const [failed, succeeded] = [SpanStatus.failed, SpanStatus.ok].map((wanted) =>
    followed.filter((span) => status[span] === wanted),
  );
  if (!failed.length) return [];
  const last = lastExceptions(dataset);
  const survived = sumByKind(succeeded.map((span) => last.get(span)));
  // What most good requests throw too does not explain a status that the program chose itself.
  const behind = (span: number, thrown = last.get(span)): Failure | undefined =>
    thrown && statusCode[span] > internalError && (survived.get(keyOf(thrown))?.count ?? 0) > succeeded.length / 2
      ? undefined
      : thrown;
  const failures = [...sumByKind(failed.map((span) => behind(span))).values()];
  const explained = failures.reduce((sum, { count }) => sum + count, 0);
  const scale = (scaleOf(routes, requests)?.count ?? 0) * Math.min(1, failed.length / explained);
  return failures
    .map((failure) => ({ ...failure, count: Math.round(scale * failure.count) }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count);
}
