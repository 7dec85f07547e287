import type { Static } from 'typebox';
import * as Type from 'typebox';
import { Method, metricFields, noticeSchemas, Unit } from './basics.ts';
import { Frame, Graph } from './views.ts';

const Scale = {
  ...metricFields,
  scale: Type.Enum(['absolute', 'shares', 'per-request'], { description: 'Shares are from 0 to 1' }),
};
const Sides = { before: Type.Number(), after: Type.Number() };
const { parent, method, marked } = Frame.properties;
const { breadcrumb, methods } = Graph.properties;

export const ChangeGraph = Type.Object({
  ...Scale,
  breadcrumb,
  ...noticeSchemas,
  methods,
  frames: Type.Array(Type.Object({ parent, method, marked, ...Sides })),
});
export type ChangeGraph = Static<typeof ChangeGraph>;

export const ChangeTable = Type.Object({
  ...Scale,
  ...Sides,
  ...noticeSchemas,
  outsideMethods: Type.Array(Type.Object({ name: Type.String(), ...Sides }), {
    description: 'Own values of the frames that are not methods',
  }),
  rowCount: Type.Number(),
  rows: Type.Array(
    Type.Object({
      method: Method,
      ...Sides,
      presence: Type.Enum(['both', 'new', 'vanished']),
      objects: Type.Optional(Type.Object(Sides, { description: "In a heap: the number of the type's own objects" })),
    }),
  ),
});
export type ChangeTable = Static<typeof ChangeTable>;

export const HistoryValues = Type.Object({
  inclusive: Type.Number({ description: 'A share of `total`, from 0 to 1' }),
  exclusive: Type.Number(),
  total: Type.Number({ description: 'Of that snapshot under the filters' }),
  unit: Unit,
  objects: Type.Optional(Type.Number({ description: 'In a heap: how many the type has' })),
  notices: Type.Array(Type.String(), { description: 'Filters that do not apply to that snapshot' }),
  query: Type.String({ description: "The same filters and selection in that snapshot's terms" }),
});
export type HistoryValues = Static<typeof HistoryValues>;

export const History = Type.Object({
  method: Type.Optional(Method),
  snapshotCount: Type.Number({ description: 'In the folder; only the newest 200 are points' }),
  points: Type.Array(
    Type.Object({
      path: Type.String(),
      modifiedAt: Type.String(),
      state: Type.Enum(['known', 'pending', 'unavailable']),
      ...Type.Partial(HistoryValues).properties,
    }),
    { description: 'Oldest first. Ask again while any is pending' },
  ),
});
export type History = Static<typeof History>;
