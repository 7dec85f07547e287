import { buildChangeGraph } from '../analysis/views/compare/changes.ts';
import { compareDatasets } from '../analysis/views/compare/comparison.ts';
import { ChangeGraph } from '../contract/schemas/comparison.ts';
import { defineQuery } from './definition.ts';

export const compareGraph = defineQuery({
  name: 'compare/graph',
  description: 'The differential flame graph',
  needs: 'pair',
  firstScreen: [{}],
  route: { result: ChangeGraph, visitorsSee: 'everything', isLarge: true },
  run: ([before, after], query) => buildChangeGraph(compareDatasets(before, after, query), query),
});
