import { describeEvent } from '../analysis/views/events/detail.ts';
import { EventDetail, payloadsParameter } from '../contract/schemas/events.ts';
import { defineQuery } from './definition.ts';

export const eventDetail = defineQuery({
  name: 'events/detail',
  description: 'The fields and stack of the selected event',
  needs: 'events',
  parameters: payloadsParameter,
  route: { result: EventDetail, visitorsSee: 'everything', visitorsAsk: { payloads: false } },
  run: describeEvent,
});
