export const spanKinds = ['request', 'http', 'database', 'activity'] as const;
export const SpanKind = { request: 0, http: 1, database: 2, activity: 3 } as const;

/** An `open` span ends with the recording. An `untimed` one has lost its end, and so ends where it starts. */
export const spanStatuses = ['ok', 'failed', 'open', 'untimed'] as const;
export const SpanStatus = { ok: 0, failed: 1, open: 2, untimed: 3 } as const;

/** In place of the index of a span or an await. */
export const none = -1;

/** Requests, and the calls that the program made, in the order of their starts. */
export interface Spans {
  kind: Uint8Array;
  status: Uint8Array;
  /** An index into the dataset's `spanNames`: a route, an address, a statement without its literals, or an activity. */
  name: Int32Array;
  /** The span of the request that it belongs to, or `none`. A request belongs to itself. */
  request: Int32Array;
  /** Where it started. The node is 0 where the event has no stack. */
  thread: Int32Array;
  node: Int32Array;
  startMs: Float64Array;
  endMs: Float64Array;
  /** Parts of an HTTP call, or else 0: its wait for a connection that others were using, and for a new one. */
  queuedMs: Float64Array;
  connectingMs: Float64Array;
  /** The last part of an HTTP call, from the response's headers on. A streamed body is known once awaits are followed. */
  bodyMs: Float64Array;
  /** The HTTP status of a request or call, or 0 where it is not known. */
  statusCode: Int32Array;
  /** 1 for a request that is meant to stay open, as a WebSocket is. Following awaits finds more of them. */
  isStream: Uint8Array;
  /** Where requests were recorded in slices: how many it counts for. Otherwise 1. */
  standsFor: Float64Array;
  /** 0 for a request of which only start and stop are known, since its calls and awaits were recorded in slices. */
  isFollowed: Uint8Array;
  /** Where exceptions were recorded in slices: how many it counts for by them, or 0 if it ended in a gap. Otherwise 1. */
  exceptionWeight: Float64Array;
  /** Where its own path ends in `spanPaths`. It starts where that of the span before ends. */
  pathEnd: Int32Array;
}

/** The paths of requests as they were asked for, in UTF-8. They are for the local user only. */
export interface SpanPaths {
  bytes: Uint8Array;
}

/** When a thread worked for a request, running or blocked. A thread's turns are in time order and do not overlap. */
export interface Turns {
  thread: Int32Array;
  request: Int32Array;
  startMs: Float64Array;
  endMs: Float64Array;
}

/**
 * A `leaf` awaits a task of which nothing more is known. An `outer` one awaits a task that runs or awaits in its turn.
 * A `queued` task waits for a thread, and so does a method that has `yielded`.
 */
export const AwaitKind = { leaf: 0, outer: 1, queued: 2, yielded: 3 } as const;

/** One row for each level of each await, in the order of their starts. */
export interface Awaits {
  kind: Uint8Array;
  /** The innermost span that it began in, or `none`. */
  span: Int32Array;
  thread: Int32Array;
  node: Int32Array;
  lineFrame: Int32Array;
  /** The stack that completed the task, or else the one on which the await ended; 0 if it never did. */
  endNode: Int32Array;
  startMs: Float64Array;
  endMs: Float64Array;
}

/** When a thread took up work that an await had left. They are in time order. */
export interface Resumes {
  thread: Int32Array;
  timeMs: Float64Array;
  /** `none` where it began before the recording. */
  await: Int32Array;
  /** 0 where the method that awaited goes on. Otherwise it is what was awaited that runs, and this is its stack then. */
  node: Int32Array;
}

/** Once awaits have been followed, these replace them. Only one that has a request is the innermost of its levels. */
export interface InnerAwaits {
  /** Its async stack, which ends in what was awaited where that is known. */
  node: Int32Array;
  request: Int32Array;
  startMs: Float64Array;
  endMs: Float64Array;
}

/** The optional tables of a dataset that hold requests and awaits. */
export interface SpanTables {
  spans?: Spans;
  spanPaths?: SpanPaths;
  turns?: Turns;
  awaits?: Awaits;
  resumes?: Resumes;
}

export const spanTableNames = ['spans', 'spanPaths', 'turns', 'awaits', 'resumes'] as const;
