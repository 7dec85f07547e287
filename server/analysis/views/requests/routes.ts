import { notice, type Notice } from '../../../contract/notices.ts';
import type { Query } from '../../../contract/query.ts';
import { keyOfRequest, parseRequestKey, type Cohort } from '../../../contract/request-keys.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { none, SpanKind, SpanStatus, type Spans } from '../../../model/spans.ts';
import { makeColumn, orderOf } from '../../support/columns.ts';
import { Groups } from '../../support/groups.ts';
import { memoize } from '../../support/memo.ts';
import { sumOf } from '../../support/sums.ts';

export interface Route {
  name: string;
  /** Its requests are meant to stay open, so their durations are no latencies. */
  isStream: boolean;
  /** Its spans, fastest first. */
  requests: Int32Array;
}

export interface Routes {
  spans: Spans;
  all: Route[];
  /** By span: its own duration, and the index in `all` of its request's route, or `none`. */
  durationMs: Float64Array;
  routeOf: Int32Array;
}

const [noBytes, noIndexes, noTimes] = [new Uint8Array(), new Int32Array(), new Float64Array()];
const noSpans: Spans = {
  ...{ kind: noBytes, status: noBytes, isFollowed: noBytes, startMs: noTimes, endMs: noTimes, standsFor: noTimes },
  ...{ name: noIndexes, request: noIndexes, thread: noIndexes, node: noIndexes, pathEnd: noIndexes },
  ...{ queuedMs: noTimes, connectingMs: noTimes, bodyMs: noTimes, statusCode: noIndexes, isStream: noBytes },
  exceptionWeight: noTimes,
};

function sortedBy(rows: Int32Array, values: Float64Array): Int32Array {
  const own = new Float64Array(rows.length);
  for (let index = 0; index < rows.length; index++) own[index] = values[rows[index]];
  const order = orderOf(own);
  return makeColumn(rows.length, (index) => rows[order[index]]);
}

export const routesOf = memoize(({ spans = noSpans, spanNames = [] }: Dataset): Routes => {
  const durationMs = spans.endMs.map((endMs, span) => endMs - spans.startMs[span]);
  // Where a route has streams among other requests, those are a route of their own.
  const groupOf = spans.name.map((name, span) =>
    spans.kind[span] === SpanKind.request ? 2 * name + spans.isStream[span] : none,
  );
  const groups = new Groups(groupOf, 2 * spanNames.length);
  const all: Route[] = [];
  const indexes = Array.from({ length: 2 * spanNames.length }, (_, group) => {
    const [requests, isStream] = [groups.of(group), group % 2 === 1];
    if (!requests.length) return none;
    const name = spanNames[group >> 1] + (isStream && groups.of(group - 1).length ? ' (streams)' : '');
    return all.push({ name, isStream, requests: sortedBy(requests, durationMs) }) - 1;
  });
  const routeOf = spans.request.map((request) => (request === none ? none : indexes[groupOf[request]]));
  return { spans, all, durationMs, routeOf };
});

/** A request is in a range if it began there. */
export const requestsInRange = (
  { spans: { startMs } }: Routes,
  { requests }: Pick<Route, 'requests'>,
  range: Query['range'],
): Int32Array => (range ? keep(requests, (span) => startMs[span] >= range[0] && startMs[span] < range[1]) : requests);

/** Those whose latency is known. */
export const endedRequests = ({ spans: { status } }: Routes, requests: Int32Array): Int32Array =>
  keep(requests, (span) => status[span] < SpanStatus.open);

/** Those whose calls and awaits are known. */
export const followedRequests = ({ spans: { isFollowed } }: Routes, requests: Int32Array): Int32Array =>
  keep(requests, (span) => isFollowed[span] === 1);

/** Takes what is known of the followed ones among some requests to all of them. Both are 1 unless there were slices. */
export interface Scale {
  count: number;
  time: number;
}

/** Undefined if none of them was followed. Time goes by latency, so that its parts add up to that of all. */
export function scaleOf(
  { spans: { standsFor, isFollowed }, durationMs }: Routes,
  requests: ArrayLike<number>,
): Scale | undefined {
  let [count, timeMs, followed, followedMs] = [0, 0, 0, 0];
  for (let index = 0; index < requests.length; index++) {
    const span = requests[index];
    count += standsFor[span];
    timeMs += standsFor[span] * durationMs[span];
    followed += isFollowed[span];
    followedMs += isFollowed[span] * durationMs[span];
  }
  if (requests.length && !followed) return undefined;
  return requests.length > 1
    ? { count: count / followed, time: followedMs ? timeMs / followedMs : 1 }
    : { count: 1, time: 1 };
}

/** An exception shows in every request, but a status code only in a followed one. */
export function countErrors(routes: Routes, requests: Int32Array): number {
  const { status, standsFor, isFollowed } = routes.spans;
  let [seen, followed] = [0, 0];
  for (const span of keep(requests, (each) => status[each] === SpanStatus.failed)) {
    seen += standsFor[span];
    followed += isFollowed[span];
  }
  return Math.round(Math.max(seen, followed * (scaleOf(routes, requests)?.count ?? 0)));
}

/** A typed array's own `filter` is ten times as slow. */
function keep(spans: Int32Array, test: (span: number) => boolean): Int32Array {
  const kept = new Int32Array(spans.length);
  let count = 0;
  for (let index = 0; index < spans.length; index++) if (test(spans[index])) kept[count++] = spans[index];
  return kept.subarray(0, count);
}

/** Of ended requests, fastest first: the slowest hundredth, but a few where there are enough, and the middle half. */
export function cohortOf(ended: Int32Array, cohort: Cohort): Int32Array {
  const { length } = ended;
  const slowCount = Math.max(1, Math.floor(length / 100), Math.min(3, Math.floor(length / 20)));
  if (cohort === 'slowest') return ended.subarray(Math.max(0, length - slowCount));
  return ended.subarray(Math.floor(length / 4), Math.min(length - slowCount, Math.ceil((3 * length) / 4)));
}

export interface ChosenRequests {
  route?: Route;
  /** Fastest first. */
  requests: Int32Array;
  notices: Notice[];
}

/** The route of that name, or else the only one with that path. */
function findRoute({ all }: Routes, asWritten: string): Route | undefined {
  // A template in the source may have constraints, as in {id:int}.
  const name = all.some((route) => route.name === asWritten) ? asWritten : asWritten.replace(/(?<=\{\w+):[^}]*/g, '');
  const withPath = all.filter((route) => route.name.endsWith(` ${name}`));
  return all.find((route) => route.name === name) ?? (withPath.length === 1 ? withPath[0] : undefined);
}

/** The requests that the filter `request` names. A range decides only which are the slowest and the typical ones. */
export function chooseRequests(
  dataset: Dataset,
  { request: key, range }: Pick<Query, 'request' | 'range'>,
): ChosenRequests {
  const routes = routesOf(dataset);
  const whole = findRoute(routes, key);
  if (whole) return { route: whole, requests: whole.requests, notices: [] };
  const { route: name, cohort, startMs } = parseRequestKey(key);
  const route = findRoute(routes, name);
  if (!route) {
    const message = routes.all.length
      ? `This snapshot has no route "${name}": dotflame requests lists them.`
      : 'This snapshot has no requests: record with --requests.';
    return { requests: noIndexes, notices: [notice('no-route', message, { route: name })] };
  }
  if (cohort)
    return {
      route,
      requests: cohortOf(
        followedRequests(routes, endedRequests(routes, requestsInRange(routes, route, range))),
        cohort,
      ),
      notices: [],
    };
  const [starts, wanted] = [routes.spans.startMs, Number(startMs)];
  const requests = keep(
    route.requests,
    (span) => Math.abs(starts[span] - wanted) < 1e-5 && keyOfRequest(name, starts[span]) === keyOfRequest(name, wanted),
  );
  const missing = notice('no-request', `This snapshot has no such request of ${route.name}.`, { request: key });
  return { route, requests, notices: requests.length ? [] : [missing] };
}

/** 1 for each of these spans. */
export function markSpans({ durationMs }: Routes, chosen: Int32Array): Uint8Array {
  const marks = new Uint8Array(durationMs.length);
  for (let index = 0; index < chosen.length; index++) marks[chosen[index]] = 1;
  return marks;
}

/** How many requests a query's values are of: those that it names, or else all, as far as they began in its range. */
export function countRequests(dataset: Dataset, query: Query, isOfRequests: boolean): number {
  const routes = routesOf(dataset);
  const chosen: Pick<Route, 'requests'>[] = query.request ? [chooseRequests(dataset, query)] : routes.all;
  // Only followed requests have samples and awaits of their own.
  const counted = query.request || isOfRequests ? routes.spans.isFollowed : routes.spans.standsFor;
  return sumOf(chosen, (route) =>
    requestsInRange(routes, route, query.range).reduce((sum, span) => sum + counted[span], 0),
  );
}
