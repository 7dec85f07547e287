import { summarizeRuntime } from '../analysis/views/overview/runtime.ts';
import { Runtime } from '../contract/schemas/insights.ts';
import { defineQuery } from './definition.ts';

export const runtime = defineQuery({
  name: 'runtime',
  description: 'GCs, JIT, thread pool and counters',
  needs: 'dataset',
  route: { result: Runtime, visitorsSee: (all) => ({ ...all, exceptionMessages: undefined }) },
  run: summarizeRuntime,
});
