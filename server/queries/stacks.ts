import { summarizeStacks } from '../analysis/views/stacks/stacks.ts';
import { Stacks } from '../contract/schemas/stacks.ts';
import { defineQuery } from './definition.ts';

export const stacks = defineQuery({
  name: 'stacks',
  description: 'The threads, deadlocks and pending async methods of saved stacks or a dump, and its crash',
  needs: 'dataset',
  route: {
    result: Stacks,
    visitorsSee: ({ crash, failures, ...rest }) => ({
      ...rest,
      failures: failures.map((each) => ({ ...each, address: undefined })),
      crash: crash && { ...crash, exceptions: crash.exceptions.map((each) => ({ ...each, address: undefined })) },
    }),
  },
  tool: {
    name: 'stacks',
    description:
      'For a hang or a crash: the exception, deadlocks, lock holders, threads and pending async methods in saved stacks or a dump.',
    takes: ['snapshot'],
    opens: { view: 'stacks' },
    requires: { has: 'hasStacks', remedy: 'take them with dotflame stacks --save' },
  },
  run: summarizeStacks,
});
