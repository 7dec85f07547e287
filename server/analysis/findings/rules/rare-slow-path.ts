import { formatCount, formatMs } from '../../../contract/format.ts';
import { keyOfCohort } from '../../../contract/request-keys.ts';
import { awaitedFrames } from '../../../dotnet/awaited.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { latencyMetric } from '../../derive/awaits/follow-awaits.ts';
import { listCauseRows, sumCauses } from '../../views/requests/causes.ts';
import { cohortOf, endedRequests, followedRequests, markSpans, routesOf } from '../../views/requests/routes.ts';
import { gcPausesOf } from '../../derive/states/overlap.ts';
import { sumOf } from '../../support/sums.ts';
import { forEachRoute } from '../routes.ts';

const leastRequests = 40;
const leastExtraMs = 20;
const timesTypical = 10;

interface Share {
  total: number;
  /** Without the time that a busy machine or a short thread pool added. */
  own: number;
}

/** For each of the user's methods, the requests that spent most of their time in it, and at least `leastMs` by its doing. */
function findDominated(dataset: Dataset, slow: Int32Array, leastMs: number): Map<number, number[]> {
  const { durationMs } = routesOf(dataset);
  const { causes, cause, request, weight, isPreempted } = listCauseRows(dataset);
  const isSlow = markSpans(routesOf(dataset), slow);
  const threadFrame = dataset.functions.name.indexOf(awaitedFrames.thread);
  const shares = new Map(Array.from(slow, (span) => [span, new Map<number, Share>()]));
  for (let row = 0; row < cause.length; row++) {
    if (!isSlow[request[row]]) continue;
    const { caller, awaited } = causes[cause[row]];
    const byCaller = shares.get(request[row]) as Map<number, Share>;
    const { total, own } = byCaller.get(caller) ?? { total: 0, own: 0 };
    byCaller.set(caller, {
      total: total + weight[row],
      own: own + (isPreempted[row] || awaited === threadFrame ? 0 : weight[row]),
    });
  }
  const dominated = new Map<number, number[]>();
  for (const [span, byCaller] of shares) {
    const [caller] = [...byCaller].find(([, { total, own }]) => total > durationMs[span] / 2 && own >= leastMs) ?? [];
    if (caller) (dominated.get(caller) ?? (dominated.set(caller, []).get(caller) as number[])).push(span);
  }
  return dominated;
}

export const rareSlowPath = forEachRoute(
  ({ dataset, running: { methods } }, { requests, latencies: { name, p50, max } }) => {
    const leastMs = Math.max(leastExtraMs, timesTypical * (p50 ?? 0));
    if (p50 === null || (max ?? 0) < leastMs) return undefined;
    const routes = routesOf(dataset);
    const { spans, durationMs } = routes;
    const ended = followedRequests(routes, endedRequests(routes, requests));
    if (ended.length < leastRequests) return undefined;
    // A route's first requests compile its code, and a collection stops whatever runs.
    const warmMs = spans.endMs[ended.reduce((first, span) => Math.min(first, span))];
    const slowest = cohortOf(ended, 'slowest');
    const slow = slowest.filter(
      (span) =>
        spans.startMs[span] >= warmMs &&
        gcPausesOf(dataset).within(spans.startMs[span], durationMs[span]) < durationMs[span] / 2,
    );
    const [caller, found] = [...findDominated(dataset, slow, leastMs)]
      .sort((a, b) => b[1].length - a[1].length)
      .at(0) ?? [0, []];
    if (found.length < Math.max(2, slowest.length / 2)) return undefined;

    // Where typical requests go there too, it is no other path. One that they await is then a dependency with a long tail.
    const usual = sumCauses(dataset, cohortOf(ended, 'typical')).filter((each) => each.caller === caller);
    if (usual.length) return undefined;
    const totalMs = sumOf(found, (span) => durationMs[span]);
    return {
      kind: 'rare-slow-path',
      title: `Rare slow path: ${formatCount(found.length)} of the ${formatCount(ended.length)} requests of ${name} take ${formatMs(totalMs / found.length)} each, mostly in ${methods.labelOf(caller)}, against a median of ${formatMs(p50)}`,
      advice:
        'Typical requests spend no measurable time there. Move that work out of the request, or do it in smaller steps.',
      subject: caller,
      link: { metric: latencyMetric.id, request: keyOfCohort(name, 'slowest'), selected: methods.keyOf(caller) },
      explainsMs: totalMs,
    };
  },
);
