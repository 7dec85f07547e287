import type { Static } from 'typebox';
import * as Type from 'typebox';
import { scales } from '../format-change.ts';
import { Finding, Mechanism } from './diagnosis.ts';
import { buildFields } from './summary.ts';
import { Method, metricFields, noticeSchemas, Unit } from './basics.ts';
import { Frame, Graph } from './views.ts';

const Scale = {
  ...metricFields,
  scale: Type.Enum([...scales], { description: 'Shares are from 0 to 1' }),
};
const Sides = { before: Type.Number(), after: Type.Number() };
const Change = {
  ...Sides,
  noise: Type.Number({ description: 'The change in that direction which chance could produce' }),
};
const { parent, method, marked } = Frame.properties;
const { breadcrumb, methods } = Graph.properties;

export const ChangeGraph = Type.Object({
  ...Scale,
  breadcrumb,
  ...noticeSchemas,
  methods,
  frames: Type.Array(Type.Object({ parent, method, marked, ...Change })),
});
export type ChangeGraph = Static<typeof ChangeGraph>;

export const ChangeTable = Type.Object({
  ...Scale,
  ...Change,
  ...noticeSchemas,
  outsideMethods: Type.Array(Type.Object({ name: Type.String(), ...Sides }), {
    description: 'Own values of the frames that are not methods',
  }),
  rowCount: Type.Number(),
  foldedCount: Type.Number({ description: 'With `folded`: the rows within the noise, which are left out' }),
  rows: Type.Array(
    Type.Object({
      method: Method,
      ...Change,
      presence: Type.Enum(['both', 'new', 'vanished']),
      objects: Type.Optional(Type.Object(Sides, { description: "In a heap: the number of the type's own objects" })),
    }),
  ),
});
export type ChangeTable = Static<typeof ChangeTable>;

export const Judgement = Type.Object({
  outcome: Type.Enum(['slower', 'faster', 'same', 'unclear'], {
    description: 'Of memory, slower is more and faster is less',
  }),
  sentence: Type.String(),
  change: Type.Object({
    label: Type.String({ description: 'What was judged, such as elapsed time' }),
    unit: Unit,
    scale: Scale.scale,
    ...Change,
    machine: Type.Number({
      description: "The part of the change that the machine's speed explains. The outcome is of the remainder",
    }),
  }),
  causes: Type.Array(
    Type.Object({
      text: Type.String(),
      amount: Type.Number({ description: 'What it added, or took away' }),
      mechanism: Type.Optional(Mechanism),
      method: Type.Optional(Type.String({ description: 'The method or root that answers for it' })),
      query: Type.Optional(Type.String({ description: 'What to add to the query string to see it' })),
      isNoise: Type.Optional(
        Type.Boolean({
          description: "Set for the machine's part, and for the last, which is all that is within the noise",
        }),
      ),
    }),
    { description: 'They add up to the change' },
  ),
  findings: Type.Array(Type.Object({ change: Type.Enum(['new', 'gone', 'unchanged']), ...Finding.properties })),
  wallClock: Type.Optional(Type.String({ description: "Both sides' duration and blocked time, in words" })),
  doubts: Type.Array(Type.String(), { description: 'Why it is unclear' }),
  warnings: Type.Array(Type.String()),
});
export type Judgement = Static<typeof Judgement>;

export const HistoryValues = Type.Object({
  ...buildFields,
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
      step: Type.Optional(
        Type.Object(
          { base: Type.String(), ...Change },
          { description: "Where its amount differs beyond the noise from that in the program's previous snapshot" },
        ),
      ),
    }),
    { description: 'By the time of recording, oldest first' },
  ),
  isPending: Type.Optional(Type.Boolean({ description: 'Ask again' })),
});
export type History = Static<typeof History>;
