import { noticeFields } from '../../../contract/notices.ts';
import type { Query } from '../../../contract/query.ts';
import type { Waterfall } from '../../../contract/schemas/requests.ts';
import type { Page } from '../../../contract/schemas/views.ts';
import { isCallFrame } from '../../../dotnet/awaited.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { spanKinds, spanStatuses } from '../../../model/spans.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import { Groups } from '../../support/groups.ts';
import { memoize } from '../../support/memo.ts';
import { awaitedAt, callersOf, describeCaller } from './callers.ts';
import { describeRequest } from './route-details.ts';
import { chooseRequests, routesOf } from './routes.ts';
import { turnsByRequest } from './time-split.ts';

type Row = Waterfall['rows'][number];

interface Bar extends Pick<Row, 'kind' | 'name' | 'status' | 'startMs' | 'queued' | 'connecting' | 'body'> {
  endMs: number;
  caller: number;
}

/** Shorter turns are the hand-overs between awaits, and would be most of the rows. */
const leastShareOfTurn = 0.01;

const partsByRequest = memoize((dataset: Dataset) => {
  const { request } = routesOf(dataset).spans;
  return [request, dataset.innerAwaits?.request ?? new Int32Array()].map(
    (column) => new Groups(column, request.length),
  );
});

function listBars(dataset: Dataset, request: number): Bar[] {
  const { spans, durationMs } = routesOf(dataset);
  const { innerAwaits, turns, spanNames = [], functions, tree, threads } = dataset;
  const [callsOf, awaitsOf] = partsByRequest(dataset);
  const callers = callersOf(dataset);
  const bars: Bar[] = [];
  for (const span of callsOf.of(request)) {
    if (span === request) continue;
    const [kind, status] = [spanKinds[spans.kind[span]] as Row['kind'], spanStatuses[spans.status[span]]];
    bars.push({
      kind,
      status,
      name: spanNames[spans.name[span]],
      startMs: spans.startMs[span],
      endMs: spans.endMs[span],
      queued: spans.queuedMs[span] || undefined,
      connecting: spans.connectingMs[span] || undefined,
      body: spans.bodyMs[span] || undefined,
      caller: callers[spans.node[span]],
    });
  }
  for (const row of awaitsOf.of(request)) {
    if (!innerAwaits) break;
    const [node, startMs, endMs] = [innerAwaits.node[row], innerAwaits.startMs[row], innerAwaits.endMs[row]];
    const awaited = awaitedAt(dataset, node);
    // The call's own bar covers it.
    if (isCallFrame(functions.name[awaited])) continue;
    const name = awaited ? functions.name[awaited] : `in ${methodsOf(dataset).labelOf(tree.fn[node])}`;
    const status = endMs >= spans.endMs[request] && spanStatuses[spans.status[request]] === 'open' ? 'open' : 'ok';
    bars.push({
      kind: 'await',
      status,
      name,
      startMs,
      endMs: Math.min(endMs, spans.endMs[request]),
      caller: callers[node],
    });
  }
  for (const turn of turnsByRequest(dataset).of(request)) {
    if (!turns || turns.endMs[turn] - turns.startMs[turn] < leastShareOfTurn * durationMs[request]) continue;
    const name = `Thread ${threads[turns.thread[turn]].id}`;
    bars.push({
      kind: 'thread',
      status: 'ok',
      name,
      startMs: turns.startMs[turn],
      endMs: turns.endMs[turn],
      caller: 0,
    });
  }
  return bars.filter(({ startMs }) => startMs <= spans.endMs[request]).sort((a, b) => a.startMs - b.startMs);
}

/** The request that the filter `request` names. Of several, it is the slowest. */
export function buildWaterfall(dataset: Dataset, query: Query, { offset, limit }: Page): Waterfall {
  const { route, requests, notices } = chooseRequests(dataset, query);
  const span = requests.at(-1);
  if (!route || span === undefined) return { ...noticeFields(notices), rowCount: 0, rows: [] };
  const request = describeRequest(dataset, route, span);
  const bars = listBars(dataset, span);
  return {
    ...noticeFields(notices),
    request,
    rowCount: bars.length,
    rows: bars.slice(offset, offset + limit).map(({ caller, startMs, endMs, ...bar }) => ({
      ...bar,
      method: describeCaller(dataset, caller),
      startMs: Math.max(0, startMs - request.startMs),
      durationMs: endMs - startMs,
    })),
  };
}
