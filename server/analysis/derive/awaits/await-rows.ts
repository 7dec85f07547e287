import { unattributedFrame } from '../../../dotnet/awaited.ts';
import { Role } from '../../../dotnet/frame-roles.ts';
import { defaultQuery } from '../../../contract/query.ts';
import { RowsBuilder, withRoomFor } from '../../../model/builders.ts';
import type { Dataset, Samples } from '../../../model/dataset.ts';
import { none, SpanKind, type Awaits, type Spans, type Turns } from '../../../model/spans.ts';
import { classifyFrames } from '../../select/methods/roles.ts';
import { markUserCode } from '../../select/methods/user-code.ts';
import { makeColumn, orderOf } from '../../support/columns.ts';
import { Groups } from '../../support/groups.ts';
import type { AsyncStacks } from './async-stacks.ts';
import type { Causes } from './causes.ts';
import { orderRows } from './order-rows.ts';

export interface AwaitFacts {
  dataset: Dataset;
  awaits: Awaits;
  /** By await. */
  requests: Int32Array;
  causes: Causes;
  stacks: AsyncStacks;
}

/** Bounds the search for the innermost of a request's outer awaits, of which a fan-out can have thousands. */
const mostOuterAwaits = 64;
/** So few edges are sorted quickest by insertion. */
const mostInserted = 128;

class AwaitRows {
  readonly rows = new RowsBuilder();
  requests = new Int32Array(256);
  awaits = new Int32Array(256);

  add(thread: number, node: number, startMs: number, weight: number, request: number, awaitRow: number): void {
    if (weight <= 0) return;
    const row = this.rows.size;
    this.rows.add(thread, node, startMs, weight, Number(awaitRow !== none));
    (this.awaits = withRoomFor(this.awaits, row))[row] = awaitRow;
    (this.requests = withRoomFor(this.requests, row))[row] = request;
  }
}

const Edge = { turnStart: 0, turnEnd: 1, awaitStart: 2, awaitEnd: 3 } as const;

/** The moments at which one request's turns and awaits begin and end. It is reused, since there may be millions of requests. */
class Edges {
  size = 0;
  timeMs = new Float64Array(256);
  kind = new Uint8Array(256);
  row = new Int32Array(256);
  private readonly order: number[] = [];

  add(timeMs: number, kind: number, row: number): void {
    const edge = this.size++;
    (this.timeMs = withRoomFor(this.timeMs, edge))[edge] = timeMs;
    (this.kind = withRoomFor(this.kind, edge))[edge] = kind;
    (this.row = withRoomFor(this.row, edge))[edge] = row;
  }

  /** Its first `size` places hold the edges in order of time. */
  sort(): ArrayLike<number> {
    const { size, timeMs, order } = this;
    if (size > mostInserted) return orderOf(timeMs.subarray(0, size));
    for (let edge = 0; edge < size; edge++) {
      let at = edge;
      for (; at > 0 && timeMs[order[at - 1]] > timeMs[edge]; at--) order[at] = order[at - 1];
      order[at] = edge;
    }
    return order;
  }
}

/**
 * Gives each moment in which a request holds no thread to the innermost awaits that are pending, in equal parts. So the
 * rows add up to the request's awaiting, however many levels and branches await at once.
 */
function addRequests(
  out: AwaitRows,
  { awaits, requests, causes, stacks }: AwaitFacts,
  spans: Spans,
  turns: Turns,
): void {
  const [turnsOf, awaitsOf] = [turns.request, requests].map((column) => new Groups(column, spans.kind.length));
  const edges = new Edges();
  let shareAtStart = new Float64Array(256);
  const outer: number[] = [];
  const outerMs = new Map<number, number>();
  const close = (request: number, row: number, weight: number): void =>
    out.add(
      awaits.thread[row],
      causes.node[row],
      Math.max(spans.startMs[request], awaits.startMs[row]),
      weight,
      request,
      row,
    );

  function innermostOuter(atMs: number): number {
    while (outer.length && awaits.endMs[outer[outer.length - 1]] <= atMs) outer.pop();
    let best = none;
    for (let index = Math.max(0, outer.length - mostOuterAwaits); index < outer.length; index++) {
      const row = outer[index];
      if (
        awaits.endMs[row] > atMs &&
        (best === none || stacks.depthOf(causes.node[row]) > stacks.depthOf(causes.node[best]))
      )
        best = row;
    }
    return best;
  }

  function addRequest(request: number): void {
    const endMs = spans.endMs[request];
    edges.size = outer.length = 0;
    for (const row of turnsOf.of(request)) {
      edges.add(turns.startMs[row], Edge.turnStart, row);
      edges.add(turns.endMs[row], Edge.turnEnd, row);
    }
    for (const row of awaitsOf.of(request)) {
      edges.add(awaits.startMs[row], Edge.awaitStart, row);
      edges.add(awaits.endMs[row], Edge.awaitEnd, row);
    }
    edges.add(endMs, Edge.turnStart, none);
    if (shareAtStart.length < edges.size) shareAtStart = new Float64Array(2 * edges.size);

    let atMs = spans.startMs[request];
    let turnCount = 0;
    let innerCount = 0;
    let unexplainedMs = 0;
    // What one inner await would have got by now, had it been pending all along.
    let shareMs = 0;
    const order = edges.sort();
    for (let index = 0; index < edges.size; index++) {
      const edge = order[index];
      const kind = edges.kind[edge];
      const row = edges.row[edge];
      const timeMs = Math.min(edges.timeMs[edge], endMs);
      const gapMs = turnCount > 0 ? 0 : timeMs - atMs;
      if (gapMs > 0 && innerCount) shareMs += gapMs / innerCount;
      else if (gapMs > 0) {
        const fallback = innermostOuter(atMs);
        if (fallback === none) unexplainedMs += gapMs;
        else outerMs.set(fallback, (outerMs.get(fallback) ?? 0) + gapMs);
      }
      atMs = Math.max(atMs, timeMs);
      if (kind <= Edge.turnEnd) turnCount += kind === Edge.turnStart ? 1 : -1;
      else if (causes.isOuter[row]) {
        if (kind === Edge.awaitStart) outer.push(row);
      } else if (kind === Edge.awaitStart) {
        shareAtStart[edge] = shareMs;
        innerCount++;
      } else {
        close(request, row, shareMs - shareAtStart[edge - 1]);
        innerCount--;
      }
    }
    for (const [row, weight] of outerMs) close(request, row, weight);
    if (outerMs.size) outerMs.clear();
    if (unexplainedMs > 0)
      out.add(
        spans.thread[request],
        stacks.special(0, unattributedFrame),
        spans.startMs[request],
        unexplainedMs,
        request,
        none,
      );
  }

  for (let span = 0; span < spans.kind.length; span++)
    if (spans.kind[span] === SpanKind.request && spans.isFollowed[span]) addRequest(span);
}

/** The framework's own loops await work, and a host awaits its end. Neither holds anything up. */
function isUsersAwait({ dataset, stacks: { builder } }: AwaitFacts): (node: number) => boolean {
  const [isUser, roles] = [markUserCode(dataset, defaultQuery), classifyFrames(dataset)];
  const recordedCount = dataset.functions.name.length;
  const known = new Map<number, boolean>();
  return (node) => {
    if (!known.has(node)) {
      let each = node;
      const decides = (fn: number): boolean =>
        fn < recordedCount && (isUser[fn] === 1 || (roles[fn] & (Role.idles | Role.servesRequests)) !== 0);
      while (each > 0 && !decides(builder.functionOf(each))) each = builder.parentOf(each);
      known.set(node, each > 0 && !(roles[builder.functionOf(each)] & (Role.idles | Role.servesRequests)));
    }
    return known.get(node) as boolean;
  };
}

/** The rows of the metric `await`, in which each wait counts once. */
export function listAwaitRows(facts: AwaitFacts): Samples {
  const {
    dataset: { spans, turns },
    awaits,
    requests,
    causes,
  } = facts;
  const out = new AwaitRows();
  if (spans && turns) addRequests(out, facts, spans, turns);
  const isUsers = isUsersAwait(facts);
  for (let row = 0; row < requests.length; row++) {
    if (requests[row] !== none || causes.isOuter[row] || !isUsers(causes.node[row])) continue;
    const waitedMs = awaits.endMs[row] - awaits.startMs[row] - facts.stacks.workedMs[row];
    out.add(awaits.thread[row], causes.node[row], awaits.startMs[row], waitedMs, none, row);
  }
  const { size } = out.rows;
  const byAwait = (column: Int32Array): Int32Array =>
    makeColumn(size, (row) => (out.awaits[row] === none ? 0 : column[out.awaits[row]]));
  return orderRows({
    ...out.rows.samples(size, { times: true, counts: true }),
    request: out.requests.subarray(0, size),
    lineFrame: byAwait(awaits.lineFrame),
    lineJoin: byAwait(facts.stacks.awaitLineJoins),
  });
}
