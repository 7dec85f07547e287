import { buildRouteDetails } from '../analysis/views/requests/route-details.ts';
import { withoutPaths } from '../contract/request-paths.ts';
import { RouteDetails } from '../contract/schemas/requests.ts';
import { keepsSensitive } from '../platform/sensitive.ts';
import { defineQuery, pageParameters, requiresRequests } from './definition.ts';

export const requestsRoute = defineQuery({
  name: 'requests/route',
  description: 'The route that `request` names: its latencies, where its time goes, its calls and its requests',
  needs: 'dataset',
  parameters: pageParameters,
  route: {
    result: RouteDetails,
    visitorsSee: withoutPaths,
  },
  tool: {
    name: 'route',
    description:
      'Why one route is slow: where its time goes by method, what it calls, the exceptions behind its failures, and its slowest requests. `request` is a name from the tool `requests`. Times are in milliseconds.',
    takes: ['snapshot', 'request', 'range'],
    opens: { view: 'requests' },
    requires: requiresRequests,
    pick: (all) => ({ ...(keepsSensitive() ? all : withoutPaths(all)), histogram: undefined }),
  },
  run: buildRouteDetails,
});
