import * as Type from 'typebox';
import type { Static } from 'typebox';
import { Method, metricFields, noticeSchemas } from './basics.ts';
import { Frame, Graph } from './views.ts';

const Scale = {
  ...metricFields,
  scale: Type.Enum(['absolute', 'shares'], { description: 'Shares are from 0 to 1' }),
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
  rowCount: Type.Number(),
  rows: Type.Array(Type.Object({ method: Method, ...Sides, presence: Type.Enum(['both', 'new', 'vanished']) })),
});
export type ChangeTable = Static<typeof ChangeTable>;

export const History = Type.Object({
  method: Type.Optional(Method),
  snapshotCount: Type.Number({ description: 'In the folder; only the newest 200 are points' }),
  points: Type.Array(
    Type.Object({
      path: Type.String(),
      modifiedAt: Type.String(),
      state: Type.Enum(['known', 'pending', 'unavailable']),
      inclusive: Type.Optional(Type.Number({ description: 'A share from 0 to 1' })),
      exclusive: Type.Optional(Type.Number()),
    }),
    { description: 'Oldest first. Ask again while any is pending' },
  ),
});
export type History = Static<typeof History>;
