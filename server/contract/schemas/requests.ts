import type { Static } from 'typebox';
import * as Type from 'typebox';
import { Method, noticeSchemas, Problem } from './basics.ts';

// All times are in milliseconds.

const Latency = Type.Union([Type.Number(), Type.Null()], {
  description: 'Of the requests that ended; null if none did',
});
const Status = Type.Enum(['ok', 'failed', 'open', 'untimed']);
const Caller = Type.Optional(Method);

export const TimeSplit = Type.Object(
  {
    running: Type.Number({ description: 'A thread ran it, or was ready to' }),
    blocked: Type.Number({ description: 'It held threads, and all of them waited' }),
    awaiting: Type.Number({ description: 'It held no thread' }),
    preempted: Type.Number({ description: 'The part of `running` that waited for a core, or was paused' }),
    unknown: Type.Number({ description: 'The part of `blocked` that may be work in native code' }),
  },
  { description: 'The first three add up to the latency. Absent where the recording cannot tell them apart' },
);
export type TimeSplit = Static<typeof TimeSplit>;

const callParts = {
  queued: Type.Number({ description: 'The part of an HTTP call that waited for a connection which others were using' }),
  connecting: Type.Number({ description: 'The part that waited for a new connection' }),
  body: Type.Number({ description: "The part from the response's headers to the end of its body" }),
};

export const CallRow = Type.Object({
  kind: Type.Enum(['http', 'database', 'activity']),
  name: Type.String({ description: 'An address, a statement without its literals, or an activity' }),
  count: Type.Number(),
  perRequest: Type.Number(),
  errors: Type.Number(),
  total: Type.Number({ description: 'Calls in parallel each count in full' }),
  ...callParts,
  untimed: Type.Number({ description: 'Calls without a known end, which are not in the total' }),
  each: Type.Union([Type.Number(), Type.Null()], { description: 'The mean of those with one' }),
  method: Caller,
});
export type CallRow = Static<typeof CallRow>;

export const RouteRow = Type.Object({
  name: Type.String({ description: 'It is also the value of the filter `request`' }),
  isStream: Type.Boolean({
    description: 'WebSockets or streams: its percentiles and total say how long they were open, which is no latency',
  }),
  count: Type.Number({ description: 'Without those that were still open at the end' }),
  errors: Type.Number(),
  open: Type.Number(),
  untimed: Type.Number({ description: 'Those of `count` whose end is not in the recording' }),
  p50: Latency,
  p95: Latency,
  p99: Latency,
  max: Latency,
  total: Type.Number({ description: 'The latency of all, and of the open ones so far' }),
  queued: Type.Optional(
    Type.Number({
      description:
        'An estimate of how long all of them waited for a pool thread before they began, which is not in `total`. Absent unless the pool had a standing queue',
    }),
  ),
  statusCodes: Type.Array(Type.Object({ code: Type.Number(), count: Type.Number() })),
  time: Type.Optional(TimeSplit),
  callCount: Type.Number({ description: 'How many different calls it makes' }),
  calls: Type.Array(CallRow, { description: 'The longest in total' }),
});
export type RouteRow = Static<typeof RouteRow>;

export const Requests = Type.Object({
  ...noticeSchemas,
  missing: Type.Array(Problem, { description: 'What the recording lacks, and how to record it' }),
  unattributed: Type.Optional(
    Type.Object(
      {
        running: Type.Number({ description: "The share of the process's running time that is in no request" }),
        awaiting: Type.Number({ description: "The share of the requests' awaiting for which no await is known" }),
      },
      { description: 'Of the whole recording, from 0 to 1' },
    ),
  ),
  routeCount: Type.Number(),
  routes: Type.Array(RouteRow),
});
export type Requests = Static<typeof Requests>;

export const RequestRow = Type.Object({
  key: Type.String({ description: 'The value of the filter `request` for this one' }),
  path: Type.Optional(Type.String({ description: 'For the local user only' })),
  status: Status,
  statusCode: Type.Optional(Type.Number()),
  isStream: Type.Optional(Type.Boolean()),
  startMs: Type.Number(),
  durationMs: Type.Number(),
  time: Type.Optional(TimeSplit),
});
export type RequestRow = Static<typeof RequestRow>;

const CohortRow = Type.Object({ key: Type.String(), count: Type.Number(), fromMs: Type.Number(), toMs: Type.Number() });

export const RouteDetails = Type.Object({
  ...noticeSchemas,
  route: Type.Optional(RouteRow),
  histogram: Type.Array(Type.Object({ fromMs: Type.Number(), toMs: Type.Number(), count: Type.Number() }), {
    description: 'Of the requests that ended. The bounds grow by a constant factor',
  }),
  causeCount: Type.Number(),
  causes: Type.Array(
    Type.Object({
      state: Type.Enum(['running', 'preempted', 'blocked', 'unknown', 'awaiting']),
      method: Caller,
      awaited: Type.Optional(Type.String()),
      isRecording: Type.Optional(Type.Boolean({ description: "Spent on writing the recording's own events" })),
      total: Type.Number(),
    }),
    {
      description:
        "Where its time goes, by the user's nearest method, longest first. Samples share out its time on threads",
    },
  ),
  causesNote: Type.Optional(
    Type.String({
      description: 'Set where the causes add up to much less than the total, or the recording is a large one',
    }),
  ),
  failureCount: Type.Number(),
  failures: Type.Array(
    Type.Object({ exception: Type.String({ description: 'Its type' }), method: Caller, count: Type.Number() }),
    { description: "The last exception of each failed request, by the user's nearest method, commonest first" },
  ),
  cohorts: Type.Optional(Type.Object({ slowest: CohortRow, typical: CohortRow })),
  requestCount: Type.Number(),
  requests: Type.Array(RequestRow, { description: 'Slowest first' }),
});
export type RouteDetails = Static<typeof RouteDetails>;

export const Waterfall = Type.Object({
  ...noticeSchemas,
  request: Type.Optional(RequestRow),
  rowCount: Type.Number(),
  rows: Type.Array(
    Type.Object({
      kind: Type.Enum(['http', 'database', 'activity', 'await', 'thread']),
      name: Type.String({ description: 'What was called or awaited, or the thread' }),
      method: Caller,
      status: Status,
      startMs: Type.Number({ description: 'Since the start of the request' }),
      durationMs: Type.Number(),
      queued: Type.Optional(callParts.queued),
      connecting: Type.Optional(callParts.connecting),
      body: Type.Optional(callParts.body),
    }),
    { description: 'In the order of their starts' },
  ),
});
export type Waterfall = Static<typeof Waterfall>;

const { count, errors, open, p50, p95, p99, max } = RouteRow.properties;
const RouteSide = Type.Optional(
  Type.Object({ count, errors, open, p50, p95, p99, max, callsPerRequest: Type.Number() }),
);

export const RouteChanges = Type.Object({
  routeCount: Type.Number(),
  routes: Type.Array(
    Type.Object({
      name: Type.String(),
      before: RouteSide,
      after: RouteSide,
      noise: Type.Optional(Type.Number({ description: 'Of the median' })),
    }),
    {
      description: 'The largest change of the median first',
    },
  ),
});
export type RouteChanges = Static<typeof RouteChanges>;
