import { listAssemblies } from '../analysis/views/tables/assemblies.ts';
import { Assemblies } from '../contract/schemas/insights.ts';
import { defineQuery } from './definition.ts';

export const assemblies = defineQuery({
  name: 'assemblies',
  description: "The assemblies, and which count as the user's",
  needs: 'dataset',
  route: { result: Assemblies, visitorsSee: 'everything' },
  run: listAssemblies,
});
