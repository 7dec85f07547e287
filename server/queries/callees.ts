import { findCallers } from '../analysis/views/tables/callers.ts';
import { filterNames } from '../contract/query.ts';
import { Callers } from '../contract/schemas/views.ts';
import { defineQuery, pageParameters } from './definition.ts';

export const callees = defineQuery({
  name: 'callees',
  description: 'The callees of the selected method',
  needs: 'profile',
  parameters: pageParameters,
  route: { result: Callers, visitorsSee: 'everything' },
  tool: {
    name: 'callees',
    description: 'The methods that a method calls, with their parts of its total.',
    takes: [...filterNames, 'selected'],
    opens: { view: 'callers' },
  },
  run: (profile, query, page) => findCallers(profile, query, 'callees', page),
});
