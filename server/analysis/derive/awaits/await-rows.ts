import { unattributedFrame } from '../../../dotnet/awaited.ts';
import { Role } from '../../../dotnet/frame-roles.ts';
import { defaultQuery } from '../../../contract/query.ts';
import { RowsBuilder } from '../../../model/builders.ts';
import type { Dataset, Samples } from '../../../model/dataset.ts';
import { none, SpanKind, type Awaits, type Spans } from '../../../model/spans.ts';
import { classifyFrames } from '../../select/methods/roles.ts';
import { markUserCode } from '../../select/methods/user-code.ts';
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

class AwaitRows {
  readonly rows = new RowsBuilder();
  readonly requests: number[] = [];
  readonly awaits: number[] = [];

  add(thread: number, node: number, startMs: number, weight: number, request: number, awaitRow: number): void {
    if (weight <= 0) return;
    this.rows.add(thread, node, startMs, weight, Number(awaitRow !== none));
    this.awaits.push(awaitRow);
    this.requests.push(request);
  }
}

const Edge = { turnStart: 0, turnEnd: 1, awaitStart: 2, awaitEnd: 3 } as const;

/**
 * Gives each moment in which a request holds no thread to the innermost awaits that are pending, in equal parts. So the
 * rows add up to the request's awaiting, however many levels and branches await at once.
 */
function addRequest(
  out: AwaitRows,
  facts: AwaitFacts,
  spans: Spans,
  request: number,
  turnRows: Int32Array,
  awaitRows: Int32Array,
): void {
  const {
    dataset: { turns },
    awaits,
    causes,
    stacks,
  } = facts;
  const [startMs, endMs] = [spans.startMs[request], spans.endMs[request]];
  const edges: [timeMs: number, edge: number, row: number][] = [];
  for (const row of turns ? turnRows : [])
    edges.push([turns?.startMs[row] ?? 0, Edge.turnStart, row], [turns?.endMs[row] ?? 0, Edge.turnEnd, row]);
  for (const row of awaitRows)
    edges.push([awaits.startMs[row], Edge.awaitStart, row], [awaits.endMs[row], Edge.awaitEnd, row]);
  edges.push([endMs, Edge.turnStart, none]);
  edges.sort((a, b) => a[0] - b[0]);

  // `shareMs` is what one inner await would have got by now, had it been pending all along.
  let [atMs, turnCount, shareMs, unexplainedMs] = [startMs, 0, 0, 0];
  const inner = new Map<number, number>();
  const outer: number[] = [];
  const outerMs = new Map<number, number>();
  const close = (row: number, weight: number): void =>
    out.add(awaits.thread[row], causes.node[row], Math.max(startMs, awaits.startMs[row]), weight, request, row);

  function innermostOuter(): number {
    while (outer.length && awaits.endMs[outer[outer.length - 1]] <= atMs) outer.pop();
    let best = none;
    for (const row of outer.slice(-mostOuterAwaits)) {
      if (
        awaits.endMs[row] > atMs &&
        (best === none || stacks.depthOf(causes.node[row]) > stacks.depthOf(causes.node[best]))
      )
        best = row;
    }
    return best;
  }

  for (const [timeMs, edge, row] of edges) {
    const gapMs = turnCount > 0 ? 0 : Math.min(timeMs, endMs) - atMs;
    if (gapMs > 0 && inner.size) shareMs += gapMs / inner.size;
    else if (gapMs > 0) {
      const fallback = innermostOuter();
      if (fallback === none) unexplainedMs += gapMs;
      else outerMs.set(fallback, (outerMs.get(fallback) ?? 0) + gapMs);
    }
    atMs = Math.max(atMs, Math.min(timeMs, endMs));
    if (edge <= Edge.turnEnd) turnCount += edge === Edge.turnStart ? 1 : -1;
    else if (causes.isOuter[row]) {
      if (edge === Edge.awaitStart) outer.push(row);
    } else if (edge === Edge.awaitStart) inner.set(row, shareMs);
    else {
      close(row, shareMs - (inner.get(row) as number));
      inner.delete(row);
    }
  }
  for (const [row, weight] of outerMs) close(row, weight);
  if (unexplainedMs > 0)
    out.add(spans.thread[request], stacks.special(0, unattributedFrame), startMs, unexplainedMs, request, none);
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
  if (spans && turns) {
    const [turnsOf, awaitsOf] = [turns.request, requests].map((column) => new Groups(column, spans.kind.length));
    for (let span = 0; span < spans.kind.length; span++)
      if (spans.kind[span] === SpanKind.request && spans.isFollowed[span])
        addRequest(out, facts, spans, span, turnsOf.of(span), awaitsOf.of(span));
  }
  const isUsers = isUsersAwait(facts);
  for (let row = 0; row < requests.length; row++) {
    if (requests[row] !== none || causes.isOuter[row] || !isUsers(causes.node[row])) continue;
    const waitedMs = awaits.endMs[row] - awaits.startMs[row] - facts.stacks.workedMs[row];
    out.add(awaits.thread[row], causes.node[row], awaits.startMs[row], waitedMs, none, row);
  }
  return orderRows({
    ...out.rows.samples(out.rows.size, { times: true, counts: true }),
    request: Int32Array.from(out.requests),
    lineFrame: Int32Array.from(out.awaits, (row) => awaits.lineFrame[row] ?? 0),
    lineJoin: Int32Array.from(out.awaits, (row) => facts.stacks.awaitLineJoins[row] ?? 0),
  });
}
