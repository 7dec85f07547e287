import { buildChangeOverview } from '../analysis/views/compare/overview.ts';
import { Overview } from '../contract/schemas/insights.ts';
import { defineQuery } from './definition.ts';

export const compareOverview = defineQuery({
  name: 'compare/overview',
  description: 'Thread states and named methods of a comparison',
  needs: 'pair',
  firstScreen: [{}],
  route: { result: Overview, visitorsSee: 'everything' },
  run: ([before, after], query) => buildChangeOverview(before, after, query),
});
