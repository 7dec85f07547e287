import { summarize } from '../analysis/views/overview/summary.ts';
import { Summary } from '../contract/schemas/summary.ts';
import { defineQuery } from './definition.ts';

export const summary = defineQuery({
  name: 'summary',
  description: 'What was recorded',
  needs: 'dataset',
  route: {
    result: Summary,
    visitorsSee: (all) => ({ ...all, description: { ...all.description, commandLine: undefined } }),
    ignoresFilters: true,
  },
  firstScreen: [{}],
  run: summarize,
});
