import { compareRoutes as compare } from '../analysis/views/compare/routes.ts';
import { RouteChanges } from '../contract/schemas/requests.ts';
import { defineQuery, pageParameters } from './definition.ts';

export const compareRoutes = defineQuery({
  name: 'compare/routes',
  description: "Each route's latencies before and after",
  needs: 'pair',
  parameters: pageParameters,
  route: { result: RouteChanges, visitorsSee: 'everything' },
  run: ([before, after], query, page) => compare(before, after, query, page),
});
