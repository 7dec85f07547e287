import { summarize } from '../analysis/views/overview/summary.ts';
import { formatQuery } from '../contract/query.ts';
import { Summary } from '../contract/schemas/summary.ts';
import { findNativeGrowth } from '../diagnosis/causes/native-growth.ts';
import type { Dataset } from '../model/dataset.ts';
import { defineQuery } from './definition.ts';

/** A program that leaks while it mostly waits was not recorded for its waits. */
function openOnGrowth(dataset: Dataset): Summary {
  const all = summarize(dataset);
  const growth = all.opening === formatQuery({ state: 'blocked' }) && findNativeGrowth(dataset).at(0);
  return growth ? { ...all, opening: formatQuery(growth.link) } : all;
}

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
  run: openOnGrowth,
});
