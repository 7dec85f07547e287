import { RowsBuilder, FunctionsBuilder } from '../model/builders.ts';
import type { Dataset } from '../model/dataset.ts';
import { describeTimeMetric } from '../model/time-metric.ts';
import { TreeBuilder } from '../model/tree-builder.ts';

/** For a file that has no samples. */
export const withoutStacks = (description: Dataset['description']): Omit<Dataset, 'warnings'> => ({
  description,
  threads: [],
  functions: new FunctionsBuilder().functions,
  tree: new TreeBuilder().finish().tree,
  metrics: [
    { info: describeTimeMetric(description), rows: new RowsBuilder().samples(0, { times: false, counts: false }) },
  ],
});
