import { none, SpanKind, SpanStatus, type Awaits, type Spans } from '../../../model/spans.ts';

/** Bounds the search in a request that makes thousands of calls. */
const mostOpenBodies = 64;

/**
 * HttpClient ends a call at the response's headers if the caller reads the body, and no event says when that is done. So
 * such a call is made to last until the last read that was awaited.
 */
export class StreamedBodies {
  readonly endMs: Float64Array;
  readonly bodyMs: Float64Array;
  /** By request: the calls that left their body to it. */
  private readonly calls = new Map<number, number[]>();
  private nextSpan = 0;

  constructor(
    private readonly spans: Spans,
    private readonly awaits: Awaits,
  ) {
    [this.endMs, this.bodyMs] = [spans.endMs.slice(), spans.bodyMs.slice()];
  }

  /** Takes the reads in the order of their starts. Each is of the call that was last heard of, unless that is being read. */
  addRead(row: number): number {
    const { spans, awaits, endMs } = this;
    const [request, startMs] = [spans.request[awaits.span[row]] ?? none, awaits.startMs[row]];
    this.takeCallsUntil(startMs);
    let call = none;
    for (const each of this.calls.get(request) ?? [])
      if (endMs[each] <= startMs && (call === none || endMs[each] > endMs[call])) call = each;
    if (call === none) return none;
    // A read that the request abandoned may never end.
    endMs[call] = Math.max(endMs[call], Math.min(awaits.endMs[row], spans.endMs[request]));
    this.bodyMs[call] = endMs[call] - spans.endMs[call];
    return call;
  }

  private takeCallsUntil(timeMs: number): void {
    const { kind, request, startMs, status, bodyMs } = this.spans;
    for (; startMs[this.nextSpan] <= timeMs; this.nextSpan++) {
      const span = this.nextSpan;
      if (kind[span] !== SpanKind.http || request[span] === none || bodyMs[span] || status[span] >= SpanStatus.open)
        continue;
      this.calls.set(request[span], [...(this.calls.get(request[span]) ?? []).slice(1 - mostOpenBodies), span]);
    }
  }
}
