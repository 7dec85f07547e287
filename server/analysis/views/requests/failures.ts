import { shareOf } from '../../../contract/format.ts';
import { findMetric, type Dataset } from '../../../model/dataset.ts';
import { none, SpanStatus } from '../../../model/spans.ts';
import { memoize } from '../../support/memo.ts';
import { sumOf } from '../../support/sums.ts';
import { callersOf } from './callers.ts';
import { countErrors, followedRequests, routesOf, type Route } from './routes.ts';

export interface Failure {
  /** Its type. */
  exception: string;
  /** The function index of the user's method nearest to the throw, or 0. */
  fn: number;
  /** Of failed requests. */
  count: number;
}

type Thrown = Omit<Failure, 'count'>;
type Part = Thrown & { share: number };

/** What ASP.NET Core answers to an exception that nothing caught. */
const internalError = 500;

const keyOf = ({ fn, exception }: Thrown): string => `${fn} ${exception}`;

/**
 * By request, its last exception. Earlier ones were caught, or are wrapped in that one. A library can fail a task without
 * throwing, and then the exception first shows as the rethrow of an await.
 */
const lastExceptions = memoize((dataset: Dataset): Map<number, Thrown> => {
  const callers = callersOf(dataset);
  const throws: (Thrown & { request: number; atMs: number; isNew: boolean })[] = [];
  for (const isNew of [true, false]) {
    const rows = findMetric(dataset, isNew ? 'exceptions' : 'rethrows')?.rows;
    rows?.request?.forEach((request, row) => {
      if (request === none) return;
      const exception = dataset.functions.name[dataset.tree.fn[rows.node[row]]];
      const fn = callers[(rows.asyncNode ?? rows.node)[row]];
      throws.push({ exception, fn, request, atMs: rows.startMs?.[row] ?? 0, isNew });
    });
  }
  const [last, origins] = [new Map<number, Thrown>(), new Map<string, Thrown>()];
  for (const thrown of throws.sort((a, b) => a.atMs - b.atMs)) {
    const key = `${thrown.request} ${thrown.exception}`;
    const origin = thrown.isNew ? thrown : (origins.get(key) ?? thrown);
    origins.set(key, origin);
    last.set(thrown.request, origin);
  }
  return last;
});

/** The exceptions behind a route's failed requests, commonest first. A request that failed without one is in none. */
export function findFailures(dataset: Dataset, { requests }: Pick<Route, 'requests'>): Failure[] {
  const routes = routesOf(dataset);
  const { status, statusCode, exceptionWeight } = routes.spans;
  const followed = [...followedRequests(routes, requests)];
  const [failed, succeeded] = [SpanStatus.failed, SpanStatus.ok].map((wanted) =>
    followed.filter((span) => status[span] === wanted),
  );
  if (!failed.length) return [];
  const last = lastExceptions(dataset);
  // Exceptions have slices of their own, so the requests that ended in one stand for the others.
  const shareByKind = (spans: number[], thrownIn: (span: number) => Thrown | undefined): Map<string, Part> => {
    const [shares, all] = [new Map<string, Part>(), sumOf(spans, (span) => exceptionWeight[span])];
    for (const span of spans) {
      const thrown = thrownIn(span);
      if (!thrown) continue;
      const share = shareOf(exceptionWeight[span], all) + (shares.get(keyOf(thrown))?.share ?? 0);
      shares.set(keyOf(thrown), { ...thrown, share });
    }
    return shares;
  };
  const survived = shareByKind(succeeded, (span) => last.get(span));
  // What most good requests throw too does not explain a status that the program chose itself.
  const behind = (span: number, thrown = last.get(span)): Thrown | undefined =>
    thrown && statusCode[span] > internalError && (survived.get(keyOf(thrown))?.share ?? 0) > 0.5 ? undefined : thrown;
  const errors = countErrors(routes, requests);
  return [...shareByKind(failed, behind).values()]
    .map(({ exception, fn, share }) => ({ exception, fn, count: Math.round(errors * share) }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count);
}
