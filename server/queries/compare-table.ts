import * as Type from 'typebox';
import { buildChangeTable } from '../analysis/views/compare/changes.ts';
import { compareRuns } from '../analysis/views/compare/comparison.ts';
import { firstPageRows } from '../contract/defaults.ts';
import { ChangeTable } from '../contract/schemas/comparison.ts';
import { defineQuery, pageParameters } from './definition.ts';

export const compareTable = defineQuery({
  name: 'compare/table',
  description: 'A page of methods, before and after',
  needs: 'runs',
  parameters: {
    ...pageParameters,
    folded: Type.Optional(Type.Boolean({ description: 'Leave out the rows whose change is within the noise' })),
  },
  firstScreen: [{ offset: 0, limit: firstPageRows, folded: true }],
  route: { result: ChangeTable, visitorsSee: 'everything', isLarge: true },
  run: (runs, query, page) => buildChangeTable(compareRuns(runs, query), query, page),
});
