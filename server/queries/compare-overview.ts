import { buildChangeOverview } from '../analysis/views/compare/overview.ts';
import { Overview } from '../contract/schemas/insights.ts';
import { defineQuery } from './definition.ts';

export const compareOverview = defineQuery({
  name: 'compare/overview',
  description: 'Thread states and named methods of a comparison',
  needs: 'runs',
  firstScreen: [{}],
  route: { result: Overview, visitorsSee: 'everything' },
  run: (runs, query) => buildChangeOverview(runs, query),
});
