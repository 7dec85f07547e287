import { classifyThreads, State } from '../../../server/analysis/states/states.ts';
import { defaultQuery } from '../../../server/contract/query.ts';
import { FunctionKind, timeRows } from '../../../server/model/dataset.ts';
import { openProfile } from '../../../server/testing/recordings.ts';
import { methodKey, type Stack } from './shares.ts';

/** The running time of a recording, before any frame is folded. */
export async function recordedStacks(file: string): Promise<Stack[]> {
  const dataset = await openProfile(file);
  const { tree, functions } = dataset;
  const rows = timeRows(dataset);
  const weights = new Map<number, number>();
  for (const [row, state] of classifyThreads(dataset, defaultQuery).entries()) {
    if (state === State.running) weights.set(rows.node[row], (weights.get(rows.node[row]) ?? 0) + rows.weight[row]);
  }
  return [...weights].map(([leaf, weight]) => {
    const frames: number[] = [];
    for (let node = leaf; node > 0; node = tree.parent[node]) frames.push(tree.fn[node]);
    // A native symbol may be of the same kind as a managed method.
    const isManaged = (fn: number): boolean =>
      functions.kind[fn] === FunctionKind.method &&
      functions.signature[fn] !== '' &&
      !/\.so\b/.test(functions.module[fn]);
    return {
      methods: frames.filter(isManaged).map((fn) => methodKey(functions.name[fn], functions.signature[fn])),
      weight,
      isBroken: frames.some((fn) => functions.name[fn] === '[broken stack]'),
    };
  });
}
