import { defaultQuery } from '../../contract/query.ts';
import type { Method } from '../../contract/schemas/basics.ts';
import { FunctionKind, type Dataset } from '../../model/dataset.ts';
import { methodsOf } from '../methods/methods.ts';
import { markUserCode } from '../methods/user-code.ts';
import { memoize } from '../support/memo.ts';

/** By node, the nearest of the user's methods on its stack, or 0. */
export const callersOf = memoize((dataset: Dataset): Int32Array => {
  const { parent, fn } = dataset.tree;
  const isUser = markUserCode(dataset, defaultQuery);
  const callers = new Int32Array(fn.length);
  for (let node = 1; node < fn.length; node++) callers[node] = isUser[fn[node]] ? fn[node] : callers[parent[node]];
  return callers;
});

export const describeCaller = (dataset: Dataset, fn: number): Method | undefined =>
  fn ? methodsOf(dataset).describe(fn, true) : undefined;

/** The frame that says what an await's stack awaited, or 0. */
export function awaitedAt({ tree, functions }: Dataset, node: number): number {
  return functions.kind[tree.fn[node]] === FunctionKind.special ? tree.fn[node] : 0;
}
