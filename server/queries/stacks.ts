import { summarizeStacks } from '../analysis/views/stacks/stacks.ts';
import { Stacks } from '../contract/schemas/stacks.ts';
import { defineQuery } from './definition.ts';

export const stacks = defineQuery({
  name: 'stacks',
  description: 'The threads, deadlocks and pending async methods of saved stacks',
  needs: 'dataset',
  route: { result: Stacks, visitorsSee: 'everything' },
  tool: {
    name: 'stacks',
    description: 'For a hang: the deadlocks, threads, lock holders and pending async methods in saved stacks.',
    takes: ['snapshot'],
    opens: { view: 'stacks' },
    requires: { has: 'hasStacks', remedy: 'take them with dotflame stacks --save' },
  },
  run: summarizeStacks,
});
