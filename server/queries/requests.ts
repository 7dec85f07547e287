import { listRoutes } from '../analysis/views/requests/route-table.ts';
import { Requests } from '../contract/schemas/requests.ts';
import { defineQuery, pageParameters, requiresRequests } from './definition.ts';

export const requests = defineQuery({
  name: 'requests',
  description: 'Routes, with their latencies and calls',
  needs: 'dataset',
  parameters: pageParameters,
  route: { result: Requests, visitorsSee: 'everything' },
  tool: {
    name: 'requests',
    description:
      'The routes of a service: count, errors, latency percentiles, time running, blocked and awaiting, and the queries and HTTP calls of each. With isStream, times say how long WebSockets or streams were open, and are no latency. Times are in milliseconds.',
    takes: ['snapshot', 'range', 'routeSort', 'routeFilter'],
    opens: { view: 'requests' },
    requires: requiresRequests,
  },
  run: listRoutes,
});
