import type { Static } from 'typebox';
import * as Type from 'typebox';
import { Counts, Method, metricFields, noticeSchemas } from './basics.ts';

export const Scope = {
  ...metricFields,
  counts: Counts,
  total: Type.Number({ description: 'Of the whole profile under the filters, before any drill-down' }),
};

export const Frame = Type.Object({
  parent: Type.Number({ description: 'An earlier frame; -1 for the first' }),
  method: Type.Number({
    description: 'Index into methods; -1 for "smaller calls", which stands for all that was left out',
  }),
  inclusive: Type.Number(),
  exclusive: Type.Number(),
  count: Type.Number(),
  marked: Type.Optional(Type.Boolean({ description: 'Is, or stands for, a method that is searched for or selected' })),
});
export type Frame = Static<typeof Frame>;

export const Crumb = Type.Object({
  step: Type.String({ description: 'Its part of the path' }),
  skipped: Type.Number({ description: 'Frames above it that the step passes over' }),
  method: Method,
});
export type Crumb = Static<typeof Crumb>;

const Matches = Type.Object({ methodCount: Type.Number(), inclusive: Type.Number() });

export const Graph = Type.Object({
  ...Scope,
  breadcrumb: Type.Array(Crumb),
  ...noticeSchemas,
  methods: Type.Array(Method),
  frames: Type.Array(Frame, { description: 'The first is the end of the path' }),
  matches: Type.Optional(
    Type.Object(
      { ...Matches.properties, inDrillDown: Matches },
      { description: 'In the whole filtered profile, and under the drill-down' },
    ),
  ),
});
export type Graph = Static<typeof Graph>;

export const GraphMarks = Type.Object({
  ...noticeSchemas,
  marked: Type.Array(Type.Number(), { description: "Indexes into the graph's frames" }),
  matches: Graph.properties.matches,
});
export type GraphMarks = Static<typeof GraphMarks>;

export const HotspotRow = Type.Object({
  method: Method,
  inclusive: Type.Number(),
  exclusive: Type.Number(),
  count: Type.Number(),
});
export type HotspotRow = Static<typeof HotspotRow>;

export const Hotspots = Type.Object({
  ...Scope,
  ...noticeSchemas,
  scopeTotal: Type.Number({ description: 'Of the drill-down' }),
  rowCount: Type.Number(),
  foldedCount: Type.Optional(Type.Number({ description: 'The rows that `folded` has left out' })),
  rows: Type.Array(HotspotRow),
  outsideMethods: Type.Array(Type.Object({ name: Type.String(), exclusive: Type.Number() }), {
    description: 'Own values of the frames that are not methods, largest first',
  }),
});
export type Hotspots = Static<typeof Hotspots>;

export const CallTree = Type.Object({
  ...Graph.properties,
  frames: Type.Array(
    Type.Object({
      ...Frame.properties,
      id: Type.String(),
      level: Type.Number(),
      open: Type.Optional(Type.Boolean({ description: 'Absent on a leaf' })),
      hot: Type.Boolean(),
    }),
  ),
});
export type CallTree = Static<typeof CallTree>;

const Neighbours = Type.Object({
  rowCount: Type.Number(),
  rows: Type.Array(Type.Object({ method: Method, inclusive: Type.Number() })),
});

export const Callers = Type.Object({
  ...Scope,
  subject: Type.Optional(Type.Object({ method: Method, inclusive: Type.Number(), exclusive: Type.Number() })),
  ...Neighbours.properties,
});
export type Callers = Static<typeof Callers>;

export interface Page {
  offset: number;
  limit: number;
}
