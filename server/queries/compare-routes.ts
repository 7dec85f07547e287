import { compareRoutes as compare } from '../analysis/views/compare/routes.ts';
import { RouteChanges } from '../contract/schemas/requests.ts';
import { defineQuery, pageParameters } from './definition.ts';

export const compareRoutes = defineQuery({
  name: 'compare/routes',
  description: "Each route's latencies before and after",
  needs: 'runs',
  parameters: pageParameters,
  route: { result: RouteChanges, visitorsSee: 'everything' },
  run: (runs, query, page) => compare(runs, query, page),
});
