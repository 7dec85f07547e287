import { formatMs, formatShare, plural } from '../../../contract/format.ts';
import { awaitedFrames } from '../../../dotnet/awaited.ts';
import { SpanStatus } from '../../../model/spans.ts';
import { sumCauses } from '../../views/requests/causes.ts';
import { routesOf } from '../../views/requests/routes.ts';
import { forEachRoute, inMethod, wasPoolStarved } from '../routes.ts';

const leastQueueMs = 10;
const leastPendingMs = 2000;
const slowAwaitMs = 100;
/** Calls, semaphores and a starved pool have rules of their own. */
const { delay, channel, completionSource, socket, file } = awaitedFrames;
const otherAwaited: string[] = [delay, channel, completionSource, socket, file];

export const asyncLockQueue = forEachRoute((evidence, { requests, latencies: { name, total, count, open } }) => {
  const begun = count + open;
  const { dataset, durationMs } = evidence;
  const semaphore = dataset.functions.name.indexOf(awaitedFrames.semaphore);
  if (semaphore < 0 || total / begun < leastQueueMs) return undefined;
  const cause = sumCauses(dataset, requests).find(({ awaited }) => awaited === semaphore);
  if (!cause || cause.total < Math.max(0.3 * total, leastQueueMs * begun, durationMs / 10)) return undefined;
  return {
    kind: 'async-lock',
    title: `Queue at an async lock: ${name} awaits a SemaphoreSlim${inMethod(evidence, 'in', cause.caller)} for ${formatMs(cause.total / begun)} per request, ${formatShare(cause.total / total)} of its latency`,
    advice:
      'Hold it for less time, above all not across other awaits, or let more in at once, or use one for each key.',
    explainsMs: cause.total,
  };
});

export const slowAwait = forEachRoute((evidence, { requests, latencies: { name, total, count, open } }) => {
  const begun = count + open;
  if (count < 3 || total / begun < slowAwaitMs) return undefined;
  const { dataset } = evidence;
  const cause = sumCauses(dataset, requests).at(0);
  const awaited = dataset.functions.name[cause?.awaited ?? 0];
  if (!cause || !otherAwaited.includes(awaited) || cause.total < Math.max(total / 2, slowAwaitMs * begun))
    return undefined;
  return {
    kind: 'slow-await',
    title: `Slow await: ${name} awaits ${awaited}${inMethod(evidence, 'in', cause.caller)} for ${formatMs(cause.total / begun)} per request, ${formatShare(Math.min(1, cause.total / total))} of its latency`,
    advice: wasPoolStarved(dataset)
      ? 'The thread pool was starved, so it may have been waiting for a thread to go on with.'
      : 'That may be meant, as in a long poll, an upload or a back-off. If not, this is what makes the route slow.',
    isUncertain: true,
    explainsMs: cause.total,
  };
});

export const pendingRequests = forEachRoute((evidence, { requests, latencies: { name, open, max } }) => {
  if (!open) return undefined;
  const { dataset } = evidence;
  const routes = routesOf(dataset);
  const leastMs = Math.max(leastPendingMs, 5 * (max ?? 0));
  const pending = requests.filter(
    (span) => routes.spans.status[span] === SpanStatus.open && routes.durationMs[span] >= leastMs,
  );
  if (!pending.length) return undefined;
  const cause = sumCauses(dataset, pending).at(0);
  const place = cause?.caller ? `, ${cause.state}${inMethod(evidence, 'in', cause.caller)}` : '';
  return {
    kind: 'pending-requests',
    title: `No answer: ${plural(pending.length, 'request')} of ${name} had been open for up to ${formatMs(routes.durationMs[pending[pending.length - 1]])} at the end${place}`,
    advice: 'That is normal for a stream, a WebSocket or a long poll.',
    isUncertain: true,
    explainsMs: 0,
  };
});
