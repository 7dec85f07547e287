import { formatMs, plural } from '../../../contract/format.ts';
import { noticeFields } from '../../../contract/notices.ts';
import type { Query } from '../../../contract/query.ts';
import { keyOfCohort, keyOfRequest, parseRequestKey, type Cohort } from '../../../contract/request-keys.ts';
import type { RequestRow, RouteDetails } from '../../../contract/schemas/requests.ts';
import type { Page } from '../../../contract/schemas/views.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { spanStatuses } from '../../../model/spans.ts';
import { countUpTo } from '../../support/groups.ts';
import { sumOf } from '../../support/sums.ts';
import { describeCaller } from './callers.ts';
import { sumCauses, type Cause } from './causes.ts';
import { findFailures } from './failures.ts';
import { describeRoute, measureLatencies } from './route-table.ts';
import {
  chooseRequests,
  cohortOf,
  endedRequests,
  followedRequests,
  markSpans,
  requestsInRange,
  routesOf,
  type Route,
} from './routes.ts';
import { splitTime } from './time-split.ts';

const limits = { bars: 40, causes: 20, calls: 200, failures: 20 };
const leastSampledShare = 0.9;
const noticeableRecordingShare = 0.1;
const shortestBarMs = 0.001;

export function describeRequest(dataset: Dataset, route: Route, span: number): RequestRow {
  const { spans, durationMs } = routesOf(dataset);
  const path = dataset.spanPaths?.bytes.subarray(spans.pathEnd[span - 1] ?? 0, spans.pathEnd[span]);
  return {
    key: keyOfRequest(route.name, spans.startMs[span]),
    path: path?.length ? new TextDecoder().decode(path) : undefined,
    status: spanStatuses[spans.status[span]],
    statusCode: spans.statusCode[span] || undefined,
    isStream: route.isStream || undefined,
    startMs: spans.startMs[span],
    durationMs: durationMs[span],
    time: splitTime(dataset, [span]),
  };
}

/** Latencies span powers of ten, so the bars do too. */
function buildHistogram(ended: Int32Array, durationMs: Float64Array): RouteDetails['histogram'] {
  if (!ended.length) return [];
  const [fastestMs, slowestMs] = [durationMs[ended[0]], durationMs[ended[ended.length - 1]]];
  const fromMs = Math.max(shortestBarMs, fastestMs);
  const count = slowestMs > fromMs ? Math.min(limits.bars, Math.max(8, Math.ceil(2 * Math.sqrt(ended.length)))) : 1;
  const boundOf = (bar: number): number => (bar === count ? slowestMs : fromMs * (slowestMs / fromMs) ** (bar / count));
  const countBefore = (bar: number): number => (bar ? countUpTo(ended, durationMs, boundOf(bar)) : 0);
  return Array.from({ length: count }, (_, bar) => ({
    fromMs: bar ? boundOf(bar) : fastestMs,
    toMs: boundOf(bar + 1),
    count: countBefore(bar + 1) - countBefore(bar),
  }));
}

function noteSlices(followed: number, all: number): string | undefined {
  if (followed === all) return undefined;
  return followed
    ? `Estimated from the ${plural(followed, 'request')} that fitted into a slice of calls and awaits. Only those are listed.`
    : 'None of these requests fitted into a slice of calls and awaits: record for longer, or with --every-event.';
}

function qualifyCauses(causes: Cause[], totalMs: number): string | undefined {
  const sampledMs = sumOf(causes, ({ total }) => total);
  const recordingMs = sumOf(causes, ({ total, isRecording }) => (isRecording ? total : 0));
  const notes = [
    causes.length > 0 &&
      sampledMs < leastSampledShare * totalMs &&
      `These add up to ${formatMs(sampledMs)} of ${formatMs(totalMs)}. No sample fell into the rest, which is short turns on a thread.`,
    recordingMs > noticeableRecordingShare * totalMs &&
      'The recording slows these requests noticeably, since each await writes several events.',
  ];
  return notes.filter(Boolean).join(' ') || undefined;
}

/** The route that the filter `request` names, or its slowest or typical requests. For one request, it is its route. */
export function buildRouteDetails(dataset: Dataset, query: Query, { offset, limit }: Page): RouteDetails {
  const { route, requests: chosen, notices } = chooseRequests(dataset, query);
  if (!route)
    return {
      ...noticeFields(notices),
      histogram: [],
      causeCount: 0,
      causes: [],
      failureCount: 0,
      failures: [],
      requestCount: 0,
      requests: [],
    };
  const routes = routesOf(dataset);
  const inRange = requestsInRange(routes, route, query.range);
  const requests = parseRequestKey(query.request).cohort ? chosen : inRange;
  const isChosen = markSpans(routes, requests);
  const ended = endedRequests(routes, inRange);
  const followed = followedRequests(routes, ended);
  const describeCohort = (cohort: Cohort): NonNullable<RouteDetails['cohorts']>[Cohort] => {
    const members = cohortOf(followed, cohort);
    const [fromMs, toMs] = [members[0], members[members.length - 1]].map((span) => routes.durationMs[span]);
    return { key: keyOfCohort(route.name, cohort), count: members.length, fromMs, toMs };
  };
  const explained = followedRequests(routes, requests);
  const listed = explained.length ? explained : requests;
  const pageEnd = Math.max(0, listed.length - offset);
  const latencies = measureLatencies(routes, route, requests);
  const row = describeRoute(dataset, { route, requests, latencies }, limits.calls, isChosen);
  const causes = sumCauses(dataset, requests);
  const failures = findFailures(dataset, { requests });
  return {
    ...noticeFields(notices),
    route: row,
    histogram: buildHistogram(requests === inRange ? ended : requests, routes.durationMs),
    causeCount: causes.length,
    causes: causes.slice(0, limits.causes).map(({ state, caller, awaited, isRecording, total }) => ({
      state,
      method: describeCaller(dataset, caller),
      awaited: awaited ? dataset.functions.name[awaited] : undefined,
      isRecording: isRecording || undefined,
      total,
    })),
    causesNote: noteSlices(explained.length, requests.length) ?? qualifyCauses(causes, row.total),
    failureCount: failures.length,
    failures: failures
      .slice(0, limits.failures)
      .map(({ exception, fn, count }) => ({ exception, method: describeCaller(dataset, fn), count })),
    cohorts:
      followed.length > 1 && !route.isStream
        ? { slowest: describeCohort('slowest'), typical: describeCohort('typical') }
        : undefined,
    requestCount: listed.length,
    requests: Array.from(listed.subarray(Math.max(0, pageEnd - limit), pageEnd), (span) =>
      describeRequest(dataset, route, span),
    ).reverse(),
  };
}
