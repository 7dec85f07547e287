import type { Static } from 'typebox';
import * as Type from 'typebox';
import { threadStates } from '../filters.ts';
import { Method, metricFields, noticeSchemas } from './basics.ts';

const Extent = {
  startMs: Type.Number({ description: 'Of the range, or else of the recording' }),
  endMs: Type.Number(),
  columns: Type.Number({ description: 'The number of equal parts between the two' }),
};

export const Lane = Type.Object({
  id: Type.String(),
  name: Type.String(),
  total: Type.Number({ description: 'Of the metric, in every state' }),
  layers: Type.Array(
    Type.Object({
      state: Type.Enum([...threadStates], { description: 'A metric without states has only `running`' }),
      total: Type.Number(),
      amounts: Type.Array(Type.Number(), { description: 'In each column, to three digits' }),
    }),
    { description: 'One for each state that occurs' },
  ),
});
export type Lane = Static<typeof Lane>;

export const Lanes = Type.Object({
  ...metricFields,
  ...noticeSchemas,
  ...Extent,
  durationMs: Type.Number({ description: 'Of the recording' }),
  paused: Type.Array(Type.Number(), { description: 'Milliseconds of GC pause in each column' }),
  rowCount: Type.Number(),
  rows: Type.Array(Lane, { description: 'The busiest of the whole recording first' }),
});
export type Lanes = Static<typeof Lanes>;

export const TimedFrame = Type.Object({
  parent: Type.Number({ description: 'An earlier frame; -1 for an outermost one' }),
  method: Type.Number({ description: 'Index into methods' }),
  from: Type.Number({ description: 'Its first column' }),
  to: Type.Number({ description: 'The column after its last' }),
  inclusive: Type.Number({ description: "How much of the thread's metric in those columns had it on the stack" }),
  marked: Type.Optional(Type.Boolean({ description: 'Is searched for or selected' })),
});
export type TimedFrame = Static<typeof TimedFrame>;

export const LaneStacks = Type.Object({
  ...metricFields,
  ...noticeSchemas,
  ...Extent,
  total: Type.Number(),
  hasOverlaps: Type.Boolean({ description: 'Some rows overlap in time, as awaits do' }),
  isCut: Type.Boolean({ description: 'The narrowest or deepest frames were left out' }),
  methods: Type.Array(Method),
  frames: Type.Array(TimedFrame, { description: 'Each column holds one stack that the thread had in it' }),
});
export type LaneStacks = Static<typeof LaneStacks>;
