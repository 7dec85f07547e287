import * as Type from 'typebox';
import { listEvents } from '../analysis/views/events/list.ts';
import { firstEventsMb } from '../contract/defaults.ts';
import { EventList, payloadsParameter } from '../contract/schemas/events.ts';
import { defineQuery, pageParameters } from './definition.ts';

export const events = defineQuery({
  name: 'events',
  description: "A page of a trace's events",
  needs: 'events',
  parameters: { ...pageParameters, ...payloadsParameter },
  route: { result: EventList, visitorsSee: 'everything', visitorsAsk: { payloads: false } },
  run: listEvents,
});

export const firstEvents = defineQuery({
  ...events,
  name: 'events/first',
  description: "A page of the events at a trace's start, which come at once. Their numbers hold only here",
  parameters: {
    ...events.parameters,
    megabytes: Type.Optional(Type.Integer({ enum: firstEventsMb, description: 'How much of the file; 2 by default' })),
  },
});
