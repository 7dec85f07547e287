import { buildWaterfall } from '../analysis/views/requests/waterfall.ts';
import { withoutPath } from '../contract/request-paths.ts';
import { Waterfall } from '../contract/schemas/requests.ts';
import { defineQuery, pageParameters } from './definition.ts';

export const requestsWaterfall = defineQuery({
  name: 'requests/waterfall',
  description: 'The calls, awaits and threads of the request that `request` names',
  needs: 'dataset',
  parameters: pageParameters,
  route: {
    result: Waterfall,
    visitorsSee: withoutPath,
  },
  run: buildWaterfall,
});
