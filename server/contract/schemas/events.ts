import type { Static } from 'typebox';
import * as Type from 'typebox';
import { Method, noticeSchemas } from './basics.ts';

export const payloadsParameter = {
  payloads: Type.Boolean({ default: true, description: 'Show and search payloads; never for a visitor' }),
};

export const EventTypeList = Type.Object({
  eventCount: Type.Number({ description: 'Of all types, under the text, thread and range filters' }),
  rowCount: Type.Number(),
  rows: Type.Array(
    Type.Object({ provider: Type.String(), providerCount: Type.Number(), name: Type.String(), count: Type.Number() }),
    { description: 'The types that have such events, by provider and name' },
  ),
});
export type EventTypeList = Static<typeof EventTypeList>;

const eventFields = {
  number: Type.Number({ description: 'Counted from 1 in time order, among all events of the trace' }),
  timeMs: Type.Number(),
  provider: Type.String(),
  name: Type.String(),
  thread: Type.Object({ id: Type.String(), name: Type.String() }),
  activity: Type.Optional(Type.String({ description: 'A path such as /1/2/, or a GUID; for the local user only' })),
};

export const EventRow = Type.Object({
  ...eventFields,
  payload: Type.Optional(Type.String({ description: 'Its beginning, on one line; for the local user only' })),
});
export type EventRow = Static<typeof EventRow>;

export const EventList = Type.Object({
  ...noticeSchemas,
  hasPayloads: Type.Boolean({ description: 'Payloads are shown, and the text filter searches them' }),
  rowCount: Type.Number(),
  rows: Type.Array(EventRow, { description: 'In time order' }),
});
export type EventList = Static<typeof EventList>;

export const EventDetail = Type.Object({
  ...eventFields,
  fields: Type.Optional(
    Type.Array(Type.Object({ name: Type.String(), value: Type.String() }), { description: 'For the local user only' }),
  ),
  frameCount: Type.Number(),
  stack: Type.Array(Method, { description: 'As recorded, innermost first; at most 1,000 frames' }),
  lastEventMs: Type.Number({ description: "The time of the trace's last event" }),
});
export type EventDetail = Static<typeof EventDetail>;
