import { buildRouteDetails } from '../analysis/requests/route-details.ts';
import { RouteDetails } from '../contract/schemas/requests.ts';
import { defineQuery, pageParameters } from './definition.ts';

export const requestsRoute = defineQuery({
  name: 'requests/route',
  description: 'The route that `request` names: its latencies, where its time goes, its calls and its requests',
  needs: 'dataset',
  parameters: pageParameters,
  route: {
    result: RouteDetails,
    visitorsSee: (all) => ({ ...all, requests: all.requests.map((request) => ({ ...request, path: undefined })) }),
  },
  run: buildRouteDetails,
});
