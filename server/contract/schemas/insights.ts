import type { Static } from 'typebox';
import * as Type from 'typebox';
import { Method, MethodAmounts, metricFields, noticeSchemas, States, Unit } from './basics.ts';
import { Memory, Series } from './counters.ts';

export const Overview = Type.Object({
  ...metricFields,
  ...noticeSchemas,
  states: States,
  timeUnit: Unit,
  unknown: Type.Optional(MethodAmounts),
  baseThreads: Type.Optional(
    Type.Array(Type.String(), { description: 'In a comparison, the ids that the chosen threads have in the base' }),
  ),
  inferred: Type.Optional(Type.Boolean({ description: "In a comparison: the later side's clocks were set aside" })),
  memoryChange: Type.Optional(Type.String({ description: 'In a comparison, which parts of the resident size differ' })),
  methods: Type.Record(Type.String(), Method, {
    description: 'The focused, hidden and selected methods, by what the query calls them',
  }),
});
export type Overview = Static<typeof Overview>;

export const Assemblies = Type.Object({
  rowCount: Type.Number(),
  rows: Type.Array(Type.Object({ name: Type.String(), isUser: Type.Boolean() })),
});
export type Assemblies = Static<typeof Assemblies>;

const Buckets = (description: string) => Type.Array(Type.Number(), { description });

export const Timeline = Type.Object({
  durationMs: Type.Number(),
  active: Buckets('Running time, or the metric, in equal parts of the duration'),
  idle: Buckets('Idle time in the same parts'),
  unknown: Buckets('Unknown time in the same parts'),
  preempted: Buckets('Preempted time in the same parts'),
  blocked: Buckets('Blocked time in the same parts'),
  paused: Buckets('Milliseconds of GC pause in the same parts'),
});
export type Timeline = Static<typeof Timeline>;

const Tally = Type.Array(Type.Object({ name: Type.String(), count: Type.Number() }));

export const Runtime = Type.Object({
  startMs: Type.Number(),
  endMs: Type.Number(),
  gc: Type.Object({
    count: Type.Number(),
    generations: Tally,
    reasons: Tally,
    pauseTotalMs: Type.Number(),
    pauseMaxMs: Type.Number(),
    pauseShare: Type.Number(),
  }),
  jit: Type.Object({
    count: Type.Number(),
    totalMs: Type.Number(),
    foregroundMs: Type.Number(),
    rowCount: Type.Number(),
    rows: Type.Array(Type.Object({ method: Method, count: Type.Number(), timeMs: Type.Number() })),
  }),
  threadPool: Type.Object({
    count: Type.Number(),
    starvations: Type.Number(),
    mostThreads: Type.Number(),
    reasons: Tally,
    size: Series,
  }),
  vitals: Type.Array(Series, { description: 'The few measures that show a symptom, worked out from the counters' }),
  counters: Type.Array(Series),
  countersLeftOut: Type.Number({ description: 'Those beyond the limit of one answer' }),
  heap: Type.Optional(Series),
  memory: Type.Optional(Memory),
  processor: Type.Optional(
    Type.Object({
      cpuMs: Type.Number({ description: 'Of the whole process' }),
      profilerMs: Type.Number({ description: "The part that the runtime's sampler and EventPipe took" }),
      runQueueMs: Type.Optional(Type.Number({ description: "How long the program's threads waited for a core" })),
      throttledMs: Type.Optional(Type.Number()),
    }),
  ),
  exceptions: Type.Optional(
    Type.Object({ count: Type.Number(), types: Tally }, { description: 'Of the whole recording, commonest first' }),
  ),
  exceptionMessages: Type.Optional(
    Type.Array(Type.Object({ type: Type.String(), message: Type.String(), count: Type.Number() }), {
      description: 'The commonest of each of those types, for the local user only',
    }),
  ),
});
export type Runtime = Static<typeof Runtime>;
