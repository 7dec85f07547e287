import { buildChangeGraph } from '../analysis/views/compare/changes.ts';
import { compareRuns } from '../analysis/views/compare/comparison.ts';
import { ChangeGraph } from '../contract/schemas/comparison.ts';
import { defineQuery } from './definition.ts';

export const compareGraph = defineQuery({
  name: 'compare/graph',
  description: 'The differential flame graph',
  needs: 'runs',
  firstScreen: [{}],
  route: { result: ChangeGraph, visitorsSee: 'everything', isLarge: true },
  run: (runs, query) => buildChangeGraph(compareRuns(runs, query), query),
});
