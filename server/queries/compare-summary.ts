import { buildChangeTable } from '../analysis/views/compare/changes.ts';
import { compareRuns } from '../analysis/views/compare/comparison.ts';
import { filterNames } from '../contract/query.ts';
import { judgeChange } from '../diagnosis/change/judgement.ts';
import { defineQuery, pageParameters } from './definition.ts';

export const compareSummary = defineQuery({
  name: 'compare/summary',
  description: 'The judgement of a comparison, and the methods that changed',
  needs: 'runs',
  parameters: pageParameters,
  tool: {
    name: 'diff',
    description:
      'Whether a program became slower or faster, why, and the methods that changed beyond the noise. `base` is the earlier snapshot. Join several runs of a side with |.',
    takes: [...filterNames, 'base', 'scale', 'compared', 'group', 'showNoise'],
  },
  run: (runs, query, page) => ({
    ...judgeChange(runs, query),
    ...buildChangeTable(compareRuns(runs, query), query, { ...page, folded: !query.showNoise }),
  }),
});
