import { formatMs, formatShare } from '../../../contract/format.ts';
import { formatPerRequest } from '../../../contract/route-cells.ts';
import { sumCalls, type CallTotals } from '../../views/requests/calls.ts';
import type { MeasuredRoute } from '../../views/requests/route-table.ts';
import { splitTime } from '../../views/requests/time-split.ts';
import type { Evidence } from '../evidence.ts';
import { busiestRoutes, forEachRoute, inMethod, wasPoolStarved } from '../routes.ts';

const slowCallMs = 75;
const manyPerRequest = 10;
const longestName = 80;

const listCalls = ({ dataset }: Evidence, { route, requests }: MeasuredRoute): CallTotals[] =>
  sumCalls(dataset, route, requests).filter(({ kind }) => kind !== 'activity');

const nameOf = ({ name }: CallTotals): string =>
  `"${name.length > longestName ? `${name.slice(0, longestName)}…` : name}"`;

/** In a starved pool an answer waits for a thread, so every await looks slow. A quick route that awaits rules that out. */
function mayBeStarved({ dataset }: Evidence, { requests }: MeasuredRoute, eachMs: number): boolean {
  const awaitsMostly = (some: Int32Array): boolean => {
    const time = splitTime(dataset, some);
    return !time || time.awaiting > time.blocked + time.running;
  };
  return (
    wasPoolStarved(dataset) &&
    awaitsMostly(requests) &&
    !busiestRoutes(dataset).some(
      (other) => (other.latencies.p50 ?? Infinity) < eachMs / 4 && awaitsMostly(other.requests),
    )
  );
}

export const slowDependency = forEachRoute((evidence, route) => {
  const { name, total, p50 } = route.latencies;
  const call = listCalls(evidence, route).at(0);
  const eachMs = call?.each ?? 0;
  if (!call || call.count < 3 || call.total < total / 2 || Math.min(p50 ?? 0, eachMs) < slowCallMs) return undefined;
  const isUncertain = mayBeStarved(evidence, route, eachMs);
  const advice =
    call.kind === 'http'
      ? 'The time is spent outside this program: cache the answer, ask earlier or in parallel, or profile that service.'
      : "Look at the statement's plan and its locks in the database.";
  return {
    kind: 'slow-dependency',
    title: `Slow dependency: ${name} waits ${formatMs(eachMs)} for each ${nameOf(call)}${inMethod(evidence, 'in', call.caller)}, ${formatShare(Math.min(1, call.total / total))} of its latency`,
    advice: isUncertain ? 'The thread pool was starved, so the answers may have been waiting for a thread.' : advice,
    isUncertain,
    explainsMs: Math.min(call.total, total),
  };
});

export const repeatedCalls = forEachRoute((evidence, route) => {
  const { name, total, count, p50 } = route.latencies;
  const call = listCalls(evidence, route).find(({ perRequest }) => perRequest >= manyPerRequest);
  if (!call || count < 2 || p50 === null) return undefined;
  const isQuery = call.kind === 'database';
  return {
    kind: 'repeated-calls',
    title: `Repeated ${isQuery ? 'query' : 'call'}: ${name} makes ${formatPerRequest(call.perRequest)} per request${inMethod(evidence, 'from', call.caller)}, each ${nameOf(call)}; its median is ${formatMs(p50)}`,
    advice: isQuery
      ? 'Do it in one statement: a join, Include, IN with all the keys, or a batch.'
      : 'Ask for all of them in one call, or cache the answers.',
    subject: call.caller || undefined,
    explainsMs: Math.min(call.total, total),
  };
});
