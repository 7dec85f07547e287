import { markGraph } from '../analysis/select/tree/graph.ts';
import { GraphMarks } from '../contract/schemas/views.ts';
import { defineQuery } from './definition.ts';

export const graphMarks = defineQuery({
  name: 'graph/marks',
  description: 'Which frames of the flame graph are searched for or selected',
  needs: 'profile',
  route: { result: GraphMarks, visitorsSee: 'everything' },
  run: markGraph,
});
