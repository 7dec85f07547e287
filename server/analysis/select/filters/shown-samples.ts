import type { Query } from '../../../contract/query.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { memoize } from '../../support/memo.ts';
import { reshapeStacks, type Shape } from './reshape.ts';
import { Selection } from './selection.ts';
import { nowhere } from './stacks/plan.ts';
const keptNodesOf = memoize(({ nodeMap }: Shape): Uint8Array | undefined =>
  nodeMap?.includes(nowhere) ? Uint8Array.from(nodeMap, (shown) => Number(shown !== nowhere)) : undefined,
);

/** The rows that a graph of this query would count, for the panels that add up rows without a tree. */
export function selectShownSamples(dataset: Dataset, query: Query): Selection {
  const selection = new Selection(dataset, query);
  const isKept = keptNodesOf(reshapeStacks(dataset, query, selection.metric));
  if (isKept) selection.restrict({ column: selection.samples.node, isKept });
  return selection;
}
