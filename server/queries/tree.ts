import { buildCallTree } from '../analysis/select/tree/call-tree.ts';
import { CallTree } from '../contract/schemas/views.ts';
import { defineQuery } from './definition.ts';

export const tree = defineQuery({
  name: 'tree',
  description: 'The visible rows of the call tree',
  needs: 'profile',
  route: { result: CallTree, visitorsSee: 'everything' },
  run: buildCallTree,
});
