import { listRoutes } from '../analysis/requests/route-table.ts';
import { Requests } from '../contract/schemas/requests.ts';
import { defineQuery, pageParameters } from './definition.ts';

export const requests = defineQuery({
  name: 'requests',
  description: 'Routes, with their latencies and calls',
  needs: 'dataset',
  parameters: pageParameters,
  route: { result: Requests, visitorsSee: 'everything' },
  run: listRoutes,
});
