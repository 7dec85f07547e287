import { buildTimeline } from '../analysis/views/threads/timeline.ts';
import { Timeline } from '../contract/schemas/insights.ts';
import { defineQuery } from './definition.ts';

export const timeline = defineQuery({
  name: 'timeline',
  description: 'Activity and GC pauses over time',
  needs: 'dataset',
  route: { result: Timeline, visitorsSee: 'everything' },
  firstScreen: [{}],
  run: buildTimeline,
});
