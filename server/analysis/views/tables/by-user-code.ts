import type { MethodAmounts } from '../../../contract/schemas/basics.ts';
import { describeMethod, type FilteredProfile } from '../../select/filters/filtered-profile.ts';
import { firstInOrder } from '../../support/first-in-order.ts';
import { sumColumn } from '../../support/sums.ts';
import type { Scope } from '../../select/tree/branch.ts';
import { wholeScope } from './totals.ts';

/** By function, the weight of the stacks whose nearest method of the user's it is. Those without one count for their leaf, or for 0. */
export function chargeToUserCode(
  profile: FilteredProfile,
  onlyUserCode: boolean,
  scope = wholeScope(profile),
): Float64Array {
  const { tree, isUser, methods } = profile;
  const owners = new Int32Array(tree.fn.length);
  const charged = new Float64Array(methods.count);
  for (const top of scope.tops) {
    for (let node = top; node < tree.end[top]; node++) {
      owners[node] = isUser[tree.fn[node]] ? tree.fn[node] : node > top ? owners[tree.parent[node]] : 0;
      charged[owners[node] || (onlyUserCode ? 0 : tree.fn[node])] += scope.weights.exclusive[node];
    }
  }
  return charged;
}

/** The methods with the most of that weight. */
export function rankByUserCode(
  profile: FilteredProfile,
  count: number,
  { onlyUserCode = false, scope }: { onlyUserCode?: boolean; scope?: Scope } = {},
): MethodAmounts {
  const charged = chargeToUserCode(profile, onlyUserCode, scope);
  const used = [...charged.keys()].filter((fn) => fn > 0 && charged[fn] > 0);
  return {
    total: sumColumn(charged),
    rows: firstInOrder(used, count, (a, b) => charged[b] - charged[a] || a - b).map((fn) => ({
      method: describeMethod(profile, fn),
      value: charged[fn],
    })),
  };
}
