import { findCallers } from '../analysis/tables/callers.ts';
import { Callers } from '../contract/schemas/views.ts';
import { defineQuery, pageParameters } from './definition.ts';

export const callers = defineQuery({
  name: 'callers',
  description: 'The callers of the selected method',
  needs: 'profile',
  parameters: pageParameters,
  route: { result: Callers, visitorsSee: 'everything' },
  run: (profile, query, page) => findCallers(profile, query, 'callers', page),
});
