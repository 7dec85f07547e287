import { listThreads } from '../analysis/views/threads/threads.ts';
import { ThreadList } from '../contract/schemas/summary.ts';
import { defineQuery, pageParameters } from './definition.ts';

export const threads = defineQuery({
  name: 'threads',
  description: 'Threads, by work done',
  needs: 'dataset',
  parameters: pageParameters,
  route: { result: ThreadList, visitorsSee: 'everything' },
  run: listThreads,
});
