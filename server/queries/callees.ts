import { findCallers } from '../analysis/tables/callers.ts';
import { Callers } from '../contract/schemas/views.ts';
import { defineQuery, pageParameters } from './definition.ts';

export const callees = defineQuery({
  name: 'callees',
  description: 'The callees of the selected method',
  needs: 'profile',
  parameters: pageParameters,
  route: { result: Callers, visitorsSee: 'everything' },
  run: (profile, query, page) => findCallers(profile, query, 'callees', page),
});
