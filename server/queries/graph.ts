import { buildGraph } from '../analysis/select/tree/graph.ts';
import { Graph } from '../contract/schemas/views.ts';
import { defineQuery } from './definition.ts';

export const graph = defineQuery({
  name: 'graph',
  description: 'The widest frames of the flame graph',
  needs: 'profile',
  route: { result: Graph, visitorsSee: 'everything', isLarge: true },
  firstScreen: [{}],
  run: (profile, query) => buildGraph(profile, query),
});
