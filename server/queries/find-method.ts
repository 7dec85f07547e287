import * as Type from 'typebox';
import { findMethod as find } from '../analysis/select/methods/find.ts';
import { defineQuery } from './definition.ts';

export const findMethod = defineQuery({
  name: 'find-method',
  description: 'The heaviest method that a name fits, and the others that it fits too',
  needs: 'profile',
  parameters: { name: Type.String() },
  run: (profile, query, { name }) => find(profile, query, name),
});
