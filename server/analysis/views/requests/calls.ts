import { shareOf } from '../../../contract/format.ts';
import type { CallRow } from '../../../contract/schemas/requests.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { none, SpanKind, spanKinds, SpanStatus } from '../../../model/spans.ts';
import { Groups } from '../../support/groups.ts';
import { memoize } from '../../support/memo.ts';
import { callersOf, describeCaller } from './callers.ts';
import { endedRequests, followedRequests, markSpans, routesOf, scaleOf, type Route } from './routes.ts';

/** The calls of one route that have one name. */
interface CallGroup {
  kind: CallRow['kind'];
  name: string;
  /** The method that made most of them. */
  caller: number;
  spans: Int32Array;
}

export interface CallTotals extends Omit<CallRow, 'method'> {
  caller: number;
}

function commonestCaller(dataset: Dataset, calls: Int32Array): number {
  const [callers, { node }] = [callersOf(dataset), routesOf(dataset).spans];
  const counts = new Map<number, number>();
  for (const span of calls)
    if (callers[node[span]]) counts.set(callers[node[span]], (counts.get(callers[node[span]]) ?? 0) + 1);
  return [...counts].reduce((best, each) => (each[1] > best[1] ? each : best), [0, 0])[0];
}

const groupCalls = memoize((dataset: Dataset): Map<Route, CallGroup[]> => {
  const { spans, all, routeOf } = routesOf(dataset);
  const { spanNames = [] } = dataset;
  const numbers = new Map<number, number>();
  const groupOf = routeOf.map((route, span) => {
    if (route === none || spans.kind[span] === SpanKind.request) return none;
    const key = route * spanNames.length + spans.name[span];
    return numbers.get(key) ?? numbers.set(key, numbers.size).size - 1;
  });
  const groups = new Groups(groupOf, numbers.size);
  const byRoute = new Map(all.map((route): [Route, CallGroup[]] => [route, []]));
  for (let group = 0; group < numbers.size; group++) {
    const calls = groups.of(group);
    byRoute.get(all[routeOf[calls[0]]])?.push({
      kind: spanKinds[spans.kind[calls[0]]] as CallRow['kind'],
      name: spanNames[spans.name[calls[0]]],
      caller: commonestCaller(dataset, calls),
      spans: calls,
    });
  }
  return byRoute;
});

/** A pooled EF Core context asks only once a second whether anybody listens (its LoggingCacheTime). */
const silenceMs = 1000;
const leastSettled = 5;

/** 1 for each followed request that began this long after the recording or its slice did. */
const markSettled = memoize((dataset: Dataset): Uint8Array => {
  const { kind, isFollowed, startMs } = routesOf(dataset).spans;
  let sinceMs = Infinity;
  return kind.map((each, span) => {
    if (each !== SpanKind.request) return 0;
    sinceMs = isFollowed[span] ? Math.min(sinceMs, startMs[span]) : Infinity;
    return Number(startMs[span] >= sinceMs + silenceMs);
  });
});

/** 1 for each request that has a statement. */
const markAsking = memoize((dataset: Dataset): Uint8Array => {
  const { kind, request } = routesOf(dataset).spans;
  const asks = new Uint8Array(kind.length);
  for (let span = 0; span < kind.length; span++)
    if (kind[span] === SpanKind.database && request[span] !== none) asks[request[span]] = 1;
  return asks;
});

/** The share of a route's statements that were recorded. It is below 1 where the early requests evidently lack theirs. */
function recordedShareOf(dataset: Dataset, requests: Int32Array): number {
  const [{ isFollowed }, isSettled, asks] = [routesOf(dataset).spans, markSettled(dataset), markAsking(dataset)];
  let [settled, followed, asking] = [0, 0, 0];
  for (let index = 0; index < requests.length; index++) {
    const span = requests[index];
    if (isSettled[span] && !asks[span]) return 1;
    settled += isSettled[span];
    followed += isFollowed[span];
    asking += isFollowed[span] * asks[span];
  }
  return settled >= leastSettled ? asking / followed : 1;
}

/** What these requests of a route call, longest in total first. `isChosen` marks them, unless they are all of its. */
export function sumCalls(dataset: Dataset, route: Route, requests: Int32Array, isChosen?: Uint8Array): CallTotals[] {
  const routes = routesOf(dataset);
  const {
    spans: { request, status, isFollowed, queuedMs, connectingMs, bodyMs },
    durationMs,
  } = routes;
  const marks = requests.length === route.requests.length ? undefined : (isChosen ?? markSpans(routes, requests));
  const scale = scaleOf(routes, requests) ?? { count: 0, time: 0 };
  const followed = requests.reduce((sum, span) => sum + isFollowed[span], 0);
  const ended = followedRequests(routes, endedRequests(routes, requests)).length;
  const recorded = recordedShareOf(dataset, requests);
  return (groupCalls(dataset).get(route) ?? [])
    .map(({ kind, name, caller, spans }): CallTotals => {
      let [count, ofEnded, errors, untimed, total, queued, connecting, body] = [0, 0, 0, 0, 0, 0, 0, 0];
      let [answered, answeredMs] = [0, 0];
      for (let index = 0; index < spans.length; index++) {
        const span = spans[index];
        if (!isFollowed[request[span]] || (marks && !marks[request[span]])) continue;
        count++;
        if (status[request[span]] < SpanStatus.open) ofEnded++;
        total += durationMs[span];
        if (status[span] < SpanStatus.open) {
          answered++;
          answeredMs += durationMs[span];
        }
        queued += queuedMs[span];
        connecting += connectingMs[span];
        body += bodyMs[span];
        if (status[span] === SpanStatus.failed) errors++;
        else if (status[span] === SpanStatus.untimed) untimed++;
      }
      // A call that is still open has not taken all of its time, so it can only raise the mean.
      const each = count > untimed ? Math.max(total / (count - untimed), shareOf(answeredMs, answered)) : null;
      const share = kind === 'database' ? recorded : 1;
      // A request that is still open has not made all of its calls, so it can only raise the mean.
      const perRequest = Math.max(shareOf(ofEnded, share * ended), shareOf(count, share * followed));
      [count, errors, untimed] = [count, errors, untimed].map((seen) => Math.round((scale.count * seen) / share));
      [total, queued, connecting, body] = [total, queued, connecting, body].map(
        (seenMs) => (scale.time * seenMs) / share,
      );
      return { kind, name, count, perRequest, errors, total, queued, connecting, body, untimed, each, caller };
    })
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.total - a.total);
}

export const describeCall = (dataset: Dataset, { caller, ...call }: CallTotals): CallRow => ({
  ...call,
  method: describeCaller(dataset, caller),
});
