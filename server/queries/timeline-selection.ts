import * as Type from 'typebox';
import { findSelectedOverTime } from '../analysis/views/threads/timeline.ts';
import { defineQuery } from './definition.ts';

export const timelineSelection = defineQuery({
  name: 'timeline/selection',
  description: "The selected method's total in each of the timeline's parts",
  needs: 'dataset',
  route: { result: Type.Object({ selected: Type.Array(Type.Number()) }), visitorsSee: 'everything' },
  run: (dataset, query) => ({ selected: findSelectedOverTime(dataset, query) }),
});
