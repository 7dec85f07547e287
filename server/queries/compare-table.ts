import { buildChangeTable } from '../analysis/compare/changes.ts';
import { compareDatasets } from '../analysis/compare/comparison.ts';
import { ChangeTable } from '../contract/schemas/comparison.ts';
import { defineQuery, pageParameters } from './definition.ts';

export const compareTable = defineQuery({
  name: 'compare/table',
  description: 'A page of methods, before and after',
  needs: 'pair',
  parameters: pageParameters,
  route: { result: ChangeTable, visitorsSee: 'everything' },
  run: ([before, after], query, page) => buildChangeTable(compareDatasets(before, after, query), query, page),
});
