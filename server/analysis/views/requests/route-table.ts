import { shareOf } from '../../../contract/format.ts';
import { noticeFields } from '../../../contract/notices.ts';
import { defaultQuery, splitSort, type Query, type RouteColumn } from '../../../contract/query.ts';
import type { Problem } from '../../../contract/schemas/basics.ts';
import type { Requests, RouteRow } from '../../../contract/schemas/requests.ts';
import type { Page } from '../../../contract/schemas/views.ts';
import { unattributedFrame } from '../../../dotnet/awaited.ts';
import { timeRows, type Dataset } from '../../../model/dataset.ts';
import { none, SpanStatus } from '../../../model/spans.ts';
import { classifyThreads, State } from '../../derive/states/states.ts';
import { compareText, firstInOrder } from '../../support/first-in-order.ts';
import { memoize, recentResults } from '../../support/memo.ts';
import { sumOf } from '../../support/sums.ts';
import { describeCall, sumCalls } from './calls.ts';
import { sumCauses } from './causes.ts';
import { countErrors, endedRequests, requestsInRange, routesOf, type Route, type Routes } from './routes.ts';
import { countStatusCodes } from './status-codes.ts';
import { estimateThreadWait } from './thread-wait.ts';
import { splitTime } from './time-split.ts';

export type Latencies = Omit<RouteRow, 'time' | 'calls' | 'callCount' | 'statusCodes' | 'queued'>;

/** The requests are in the order of their latency. A percentile is the nearest rank, and so a latency that occurred. */
export function measureLatencies(routes: Routes, { name, isStream }: Route, requests: Int32Array): Latencies {
  const {
    spans: { status, standsFor },
    durationMs,
  } = routes;
  const counts = new Float64Array(Object.keys(SpanStatus).length);
  let total = 0;
  for (let index = 0; index < requests.length; index++) {
    const span = requests[index];
    counts[status[span]] += standsFor[span];
    total += standsFor[span] * durationMs[span];
  }
  const [open, untimed] = [counts[SpanStatus.open], counts[SpanStatus.untimed]].map(Math.round);
  const ended = endedRequests(routes, requests);
  const [p50, p95, p99, max] = [50, 95, 99, 100].map((percent) =>
    ended.length ? durationMs[ended[Math.ceil((percent * ended.length) / 100) - 1]] : null,
  );
  return {
    name,
    isStream,
    count: Math.round(counts.reduce((sum, count) => sum + count)) - open,
    errors: countErrors(routes, requests),
    open,
    untimed,
    p50,
    p95,
    p99,
    max,
    total,
  };
}

export interface MeasuredRoute {
  route: Route;
  requests: Int32Array;
  latencies: Latencies;
}

const recentMeasures = recentResults<Dataset, { measured: MeasuredRoute[]; isInRange?: Uint8Array }>(2);

/** The routes that have a request in the range. */
export const measureRoutes = (dataset: Dataset, range: Query['range']): ReturnType<typeof recentMeasures> =>
  recentMeasures(dataset, String(range), () => {
    const routes = routesOf(dataset);
    const measured = routes.all.flatMap((route) => {
      const requests = requestsInRange(routes, route, range);
      return requests.length ? { route, requests, latencies: measureLatencies(routes, route, requests) } : [];
    });
    if (!range) return { measured };
    const isInRange = new Uint8Array(routes.durationMs.length);
    for (const { requests } of measured)
      for (let index = 0; index < requests.length; index++) isInRange[requests[index]] = 1;
    return { measured, isInRange };
  });

export function describeRoute(
  dataset: Dataset,
  { route, requests, latencies }: MeasuredRoute,
  callLimit: number,
  isChosen?: Uint8Array,
): RouteRow {
  const calls = sumCalls(dataset, route, requests, isChosen);
  return {
    ...latencies,
    queued: estimateThreadWait(dataset, requests),
    statusCodes: countStatusCodes(dataset, requests),
    time: splitTime(dataset, requests),
    callCount: calls.length,
    calls: calls.slice(0, callLimit).map((call) => describeCall(dataset, call)),
  };
}

const measureUnattributed = memoize((dataset: Dataset): Requests['unattributed'] => {
  const { weight, request } = timeRows(dataset);
  const { all, spans } = routesOf(dataset);
  // Between slices, no sample has a request.
  if (!request || !all.length || spans.isFollowed.includes(0)) return undefined;
  const states = classifyThreads(dataset, defaultQuery);
  let [runningMs, outsideMs] = [0, 0];
  for (let row = 0; row < weight.length; row++) {
    if (states[row] !== State.running) continue;
    runningMs += weight[row];
    if (request[row] === none) outsideMs += weight[row];
  }
  const awaits = sumCauses(dataset, Int32Array.from(all.flatMap(({ requests }) => [...requests]))).filter(
    ({ state }) => state === 'awaiting',
  );
  const unexplained = awaits.filter(({ awaited }) => dataset.functions.name[awaited] === unattributedFrame);
  const [unexplainedMs, awaitingMs] = [unexplained, awaits].map((causes) => sumOf(causes, ({ total }) => total));
  return { running: shareOf(outsideMs, runningMs), awaiting: shareOf(unexplainedMs, awaitingMs) };
});

function listMissing(dataset: Dataset): Problem[] {
  const gaps = dataset.spanGaps ?? [];
  const remedy = 'record with dotflame record --requests.';
  if (!routesOf(dataset).all.length)
    return gaps.length ? gaps : [{ code: 'no-requests', message: `The snapshot has no requests: ${remedy}` }];
  if (!dataset.turns || timeRows(dataset).node.length) return gaps;
  return [
    ...gaps,
    { code: 'no-samples', message: `The recording has no samples, so blocked time counts as running: ${remedy}` },
  ];
}

const callsInTable = 10;

export function listRoutes(dataset: Dataset, query: Query, { offset, limit }: Page): Requests {
  const { measured, isInRange } = measureRoutes(dataset, query.range);
  const wanted = query.routeFilter.trim().toLowerCase();
  const shown = measured.filter(({ route }) => route.name.toLowerCase().includes(wanted));
  const { column, descending } = splitSort<RouteColumn>(query.routeSort);
  // A stream is never among the slowest.
  const isByTime = !['name', 'count', 'errors'].includes(column);
  const order = ({ latencies: a }: MeasuredRoute, { latencies: b }: MeasuredRoute): number =>
    (isByTime ? Number(a.isStream) - Number(b.isStream) : 0) ||
    (descending ? -1 : 1) * (column === 'name' ? compareText(a.name, b.name) : (a[column] ?? -1) - (b[column] ?? -1)) ||
    compareText(a.name, b.name);
  return {
    ...noticeFields([]),
    missing: listMissing(dataset),
    unattributed: measureUnattributed(dataset),
    routeCount: shown.length,
    routes: firstInOrder(shown, offset + limit, order)
      .slice(offset)
      .map((each) => describeRoute(dataset, each, callsInTable, isInRange)),
  };
}
