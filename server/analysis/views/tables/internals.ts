import { FunctionKind } from '../../../model/dataset.ts';
import type { FilteredProfile } from '../../select/filters/filtered-profile.ts';
import { memoize } from '../../support/memo.ts';

/** 1 for each framework method that only the framework calls. Its total mostly repeats its caller's. */
export const markInternals = memoize(({ tree: { parent, fn }, inclusive, isUser, methods }: FilteredProfile) => {
  const { kind } = methods.functions;
  const marks = isUser.map((isOwn, each) => Number(!isOwn && kind[each] === FunctionKind.method));
  for (let node = 1; node < fn.length; node++)
    if (inclusive[node] > 0 && (parent[node] === 0 || isUser[fn[parent[node]]])) marks[fn[node]] = 0;
  return marks;
});
