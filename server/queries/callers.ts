import { findCallers } from '../analysis/views/tables/callers.ts';
import { filterNames } from '../contract/query.ts';
import { Callers } from '../contract/schemas/views.ts';
import { defineQuery, pageParameters } from './definition.ts';

export const callers = defineQuery({
  name: 'callers',
  description: 'The callers of the selected method',
  needs: 'profile',
  parameters: pageParameters,
  route: { result: Callers, visitorsSee: 'everything' },
  tool: {
    name: 'callers',
    description: 'The methods that call a method, with the part of its total that each accounts for.',
    takes: [...filterNames, 'selected'],
    opens: { view: 'callers' },
  },
  run: (profile, query, page) => findCallers(profile, query, 'callers', page),
});
