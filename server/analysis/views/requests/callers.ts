import { defaultQuery } from '../../../contract/query.ts';
import type { Method } from '../../../contract/schemas/basics.ts';
import { unattributedFrame } from '../../../dotnet/awaited.ts';
import { FunctionKind, type Dataset } from '../../../model/dataset.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import { findEndpointEntry, markUserCode } from '../../select/methods/user-code.ts';
import { memoize } from '../../support/memo.ts';

/** By node, the nearest of the user's methods on its stack, or 0. */
export const callersOf = memoize((dataset: Dataset): Int32Array => {
  const { parent, fn } = dataset.tree;
  const isUser = markUserCode(dataset, defaultQuery);
  const callers = new Int32Array(fn.length);
  const endpoint = findEndpointEntry(dataset.functions);
  for (let node = 1; node < fn.length; node++)
    callers[node] = isUser[fn[node]] ? fn[node] : fn[node] === endpoint ? 0 : callers[parent[node]];
  return callers;
});

export const describeCaller = (dataset: Dataset, fn: number): Method | undefined =>
  fn ? methodsOf(dataset).describe(fn, true) : undefined;

/** The frame that says what an await's stack awaited, or 0. */
export function awaitedAt({ tree, functions }: Dataset, node: number): number {
  const fn = tree.fn[node];
  return functions.kind[fn] === FunctionKind.awaited || functions.name[fn] === unattributedFrame ? fn : 0;
}
