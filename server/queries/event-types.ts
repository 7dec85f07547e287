import { listEventTypes } from '../analysis/views/events/types.ts';
import { EventTypeList, payloadsParameter } from '../contract/schemas/events.ts';
import { defineQuery, pageParameters } from './definition.ts';

export const eventTypes = defineQuery({
  name: 'events/types',
  description: "A trace's events, counted by provider and name",
  needs: 'events',
  parameters: { ...pageParameters, ...payloadsParameter },
  route: { result: EventTypeList, visitorsSee: 'everything', visitorsAsk: { payloads: false } },
  run: listEventTypes,
});
