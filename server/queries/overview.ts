import { buildOverview } from '../analysis/views/overview/overview.ts';
import { Overview } from '../contract/schemas/insights.ts';
import { defineQuery } from './definition.ts';

export const overview = defineQuery({
  name: 'overview',
  description: 'Running, blocked and idle time under the filters',
  needs: 'dataset',
  route: { result: Overview, visitorsSee: 'everything' },
  firstScreen: [{}],
  run: buildOverview,
});
