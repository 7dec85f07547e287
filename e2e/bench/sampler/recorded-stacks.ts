import { classifyThreads, State } from '../../../server/analysis/derive/states/states.ts';
import { defaultQuery } from '../../../server/contract/query.ts';
import { FunctionKind, timeRows } from '../../../server/model/dataset.ts';
import { openProfile } from '../../../server/testing/recordings.ts';
import { methodKey, type Stack } from './shares.ts';

/** The running time of a recording, before any frame is folded. */
export async function recordedStacks(file: string): Promise<Stack[]> {
  const dataset = await openProfile(file);
  const { tree, functions, threads } = dataset;
  const rows = timeRows(dataset);
  const weights = new Map<number, number>();
  for (const [row, state] of classifyThreads(dataset, defaultQuery).entries()) {
    // dotflame puts the work of the collector's own threads under the method that caused it, which perf cannot know.
    const node = threads[rows.thread[row]].systemKind === 'gc' ? 0 : rows.node[row];
    if (state === State.running) weights.set(node, (weights.get(node) ?? 0) + rows.weight[row]);
  }
  return [...weights].map(([leaf, weight]) => {
    const frames: number[] = [];
    for (let node = leaf; node > 0; node = tree.parent[node]) frames.push(tree.fn[node]);
    return {
      methods: frames
        .filter((fn) => functions.kind[fn] === FunctionKind.method)
        .map((fn) => methodKey(functions.name[fn], functions.signature[fn])),
      weight,
      isBroken: frames.some((fn) => functions.name[fn] === '[broken stack]'),
    };
  });
}
