import type { Query } from '../../../contract/query.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { methodsOf } from '../methods/methods.ts';
import { classifyThreads, State } from '../../derive/states/states.ts';
import type { Shape } from './reshape.ts';
import type { Selection } from './selection.ts';

/** 1 for each function most of whose own time in a selection is unknown; undefined if it has no unknown time. */
export function markUnknown(
  dataset: Dataset,
  query: Query,
  selection: Selection,
  { tree, nodeMap }: Shape,
): Uint8Array | undefined {
  if (!selection.metric.hasStates || (query.state !== 'all' && query.state !== 'unknown')) return undefined;
  const states = classifyThreads(dataset, query);
  if (!states.includes(State.unknown)) return undefined;
  const { node, weight } = selection.samples;
  const balance = new Float64Array(methodsOf(dataset).count);
  for (let row = 0; row < node.length; row++) {
    const shown = nodeMap ? nodeMap[node[row]] : node[row];
    if (shown > 0)
      balance[tree.fn[shown]] += (states[row] === State.unknown ? 1 : -1) * weight[row] * selection.shareOf(row);
  }
  return Uint8Array.from(balance, (each) => Number(each > 0));
}
