import { awaitMetric } from '../../analysis/derive/awaits/follow-awaits.ts';
import { sumColumn, sumOf } from '../../analysis/support/sums.ts';
import { sumCalls } from '../../analysis/views/requests/calls.ts';
import { routesOf } from '../../analysis/views/requests/routes.ts';
import { splitTime } from '../../analysis/views/requests/time-split.ts';
import { shareOf } from '../../contract/format.ts';
import type { Mechanism } from '../../contract/schemas/diagnosis.ts';
import { awaitedFrames, awaitsAnswer, isCallFrame } from '../../dotnet/awaited.ts';
import { Role } from '../../dotnet/frame-roles.ts';
import { findMetric } from '../../model/dataset.ts';
import { none, SpanStatus } from '../../model/spans.ts';
import { newEntry, type Entry, type Family, type TimeLedger } from './entry.ts';

const byAwaited = new Map<string, [Family, Mechanism]>([
  [awaitedFrames.delay, ['sleep', 'sleeping']],
  [awaitedFrames.semaphore, ['lock', 'lock']],
  [awaitedFrames.file, ['io', 'disk']],
  [awaitedFrames.thread, ['wait', 'queue']],
]);

/** Books the time in which a request held no thread. Outside requests, only a call is sure to hold up work. */
export function bookAwaits({ dataset, stacks }: TimeLedger, book: (entry: Entry) => void): void {
  const rows = findMetric(dataset, awaitMetric.id)?.rows;
  if (!rows) return;
  const { all, routeOf, spans, durationMs } = routesOf(dataset);
  const routeAt = (row: number): number => routeOf[rows.request?.[row] ?? none] ?? none;
  // Awaits run in parallel and are recorded in slices, so they only share out what their route is known to have awaited.
  const seenMs = new Float64Array(all.length);
  rows.weight.forEach((weight, row) => routeAt(row) !== none && (seenMs[routeAt(row)] += weight));
  const scales = all.map(({ requests, isStream }, route) => {
    const awaitedMs = splitTime(dataset, requests)?.awaiting ?? 0;
    // An open request that has outlasted all others fits into no slice, and need not await what they did.
    const slowest = requests.findLastIndex((span) => spans.status[span] !== SpanStatus.open);
    const hung = [...requests.subarray(slowest + 1)].filter((span) => !spans.isFollowed[span]);
    const timeOf = (span: number): number => spans.standsFor[span] * durationMs[span];
    const share = shareOf(
      awaitedMs,
      requests.reduce((sum, span) => sum + timeOf(span), 0),
    );
    for (const request of isStream ? [] : hung)
      book({ ...newEntry(0, share * timeOf(request), 'waiting', 'wait', 'awaits'), request, isAwait: true });
    return shareOf(awaitedMs - share * sumOf(hung, timeOf), seenMs[route]);
  });
  const queuedShares = all.map((route) => {
    const calls = sumCalls(dataset, route, route.requests);
    return shareOf(
      sumOf(calls, ({ queued }) => queued),
      sumOf(calls, ({ kind, total }) => (kind === 'http' ? total : 0)),
    );
  });
  const hasRequests = sumColumn(seenMs) > 0;
  rows.node.forEach((node, row) => {
    const [awaited, route] = [dataset.functions.name[dataset.tree.fn[node]], routeAt(row)];
    const isAnswer = isCallFrame(awaited) || awaitsAnswer(dataset.functions.name[stacks.call[node]], awaited);
    const isCall = isAnswer || !!(stacks.roles[node] & (Role.database | Role.http));
    const [family, mechanism] = byAwaited.get(awaited) ?? (isCall ? ['io', 'dependency'] : ['wait', 'waiting']);
    const [lengthMs, request] = [rows.weight[row], rows.request?.[row] ?? none];
    if (request === none ? !stacks.method[node] : all[route].isStream) return;
    const amount = lengthMs * (scales[route] ?? 1 / (dataset.description.awaitsShare ?? 1));
    const queued = awaited.startsWith('[HTTP ') ? amount * (queuedShares[route] ?? 0) : 0;
    const entry: Entry = {
      amount: amount - queued,
      mechanism,
      family,
      state: request !== none || (isAnswer && !hasRequests) ? 'awaits' : 'rests',
      node,
      seenAt: node,
      thread: rows.thread[row],
      request,
      startMs: rows.startMs?.[row] ?? -1,
      lengthMs,
      isAwait: true,
    };
    book(entry);
    if (queued) book({ ...entry, amount: queued, mechanism: 'connection', lengthMs: 0 });
  });
}
