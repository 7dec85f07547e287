import { buildChangeTable } from '../analysis/views/compare/changes.ts';
import { compareDatasets } from '../analysis/views/compare/comparison.ts';
import { firstPageRows } from '../contract/defaults.ts';
import { filterNames } from '../contract/query.ts';
import { ChangeTable } from '../contract/schemas/comparison.ts';
import { defineQuery, pageParameters } from './definition.ts';

export const compareTable = defineQuery({
  name: 'compare/table',
  description: 'A page of methods, before and after',
  needs: 'pair',
  parameters: pageParameters,
  firstScreen: [{ offset: 0, limit: firstPageRows }],
  route: { result: ChangeTable, visitorsSee: 'everything', isLarge: true },
  tool: {
    name: 'diff',
    description:
      'The methods that changed most between two snapshots. `base` is the earlier one. One pair of runs is noisy, so trust only large changes.',
    takes: [...filterNames, 'base', 'scale', 'compared'],
  },
  run: ([before, after], query, page) => buildChangeTable(compareDatasets(before, after, query), query, page),
});
