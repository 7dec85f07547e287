import type { Static } from 'typebox';
import * as Type from 'typebox';
import { usualMetrics } from '../query.ts';

export const Unit = Type.Enum(['milliseconds', 'samples', 'bytes', 'count']);

export const Problem = Type.Object({ code: Type.String(), message: Type.String({ description: 'Cause and remedy' }) });
export type Problem = Static<typeof Problem>;

export const ErrorResponse = Type.Object({ error: Problem });

/** Where something is in its source. Both are absent without a PDB. */
export const placeFields = {
  file: Type.Optional(Type.String({ description: 'The name of the source file, without folders' })),
  line: Type.Optional(Type.Number()),
};

export const Method = Type.Object({
  key: Type.String({ description: 'Made from module, name and signature, so it outlives a new decode' }),
  name: Type.String({ description: 'As recorded' }),
  signature: Type.String(),
  module: Type.String(),
  displayName: Type.String({ description: 'As written in C#' }),
  label: Type.String({ description: 'Type and method' }),
  shortLabel: Type.String({ description: 'The method alone' }),
  origin: Type.Enum(['user', 'framework', 'special', 'type']),
  ...placeFields,
  isGroup: Type.Optional(Type.Boolean({ description: 'The selection is a type, namespace or assembly' })),
  isUnknown: Type.Optional(Type.Boolean({ description: 'Most of its own time here is unknown: work or a wait' })),
});
export type Method = Static<typeof Method>;

export const MethodAmounts = Type.Object({
  total: Type.Number(),
  rows: Type.Array(Type.Object({ method: Method, value: Type.Number() }), {
    description: 'The largest, largest first',
  }),
});
export type MethodAmounts = Static<typeof MethodAmounts>;

export const Counts = Type.Enum(['samples', 'calls', 'events', 'objects', 'none'], {
  description: 'What the counts count',
});

export const MetricId = Type.String({ examples: usualMetrics });

export const MetricInfo = Type.Object({
  id: MetricId,
  alias: Type.Optional(Type.String({ description: 'The usual id of this metric, where the file has its own' })),
  label: Type.String(),
  unit: Unit,
  counts: Counts,
  hasStates: Type.Optional(Type.Boolean({ description: 'Is thread time, which is running, blocked or idle' })),
  endsInType: Type.Optional(Type.Boolean({ description: 'Each stack ends in the type of an object' })),
  foldsThrowHelpers: Type.Optional(Type.Boolean({ description: "The runtime's frames that throw are plumbing" })),
  timesWaits: Type.Optional(Type.Boolean({ description: 'Each row is one wait of its thread, from start to end' })),
  overlaps: Type.Optional(Type.Boolean({ description: 'The rows of one thread may overlap in time' })),
  isEstimate: Type.Optional(Type.Boolean()),
  pprofType: Type.String({ description: "Its sample type in pprof's terms" }),
});
export type MetricInfo = Static<typeof MetricInfo>;

/** What a response's numbers measure. */
export const metricFields = {
  metric: MetricId,
  unit: Unit,
  metricInfo: MetricInfo,
};

export const noticeSchemas = {
  notices: Type.Array(Type.String(), { description: 'Parts of the query that could not be applied' }),
  noticeDetails: Type.Array(
    Type.Object({
      code: Type.String(),
      values: Type.Record(Type.String(), Type.Union([Type.String(), Type.Number()])),
      message: Type.String(),
    }),
    { description: 'The same, with codes' },
  ),
};

export const States = Type.Object(
  {
    running: Type.Number(),
    blocked: Type.Number(),
    idle: Type.Number(),
    unknown: Type.Number({ description: 'Long stays in native code, which may be work or waits' }),
    preempted: Type.Number({ description: 'Ready to run, but waiting for a core or paused by the runtime' }),
  },
  { description: 'Thread time' },
);
export type States = Static<typeof States>;
