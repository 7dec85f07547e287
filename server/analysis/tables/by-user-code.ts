import type { MethodAmounts } from '../../contract/schemas/basics.ts';
import { describeMethod, type FilteredProfile } from '../filters/filtered-profile.ts';
import { firstInOrder } from '../support/first-in-order.ts';

/** The methods with the most weight, where each stack counts for the nearest of the user's, or else for its leaf. */
export function rankByUserCode(profile: FilteredProfile, count: number, onlyUserCode = false): MethodAmounts {
  const { tree, exclusive, isUser, methods } = profile;
  const owners = new Int32Array(tree.fn.length);
  const charged = new Float64Array(methods.count);
  for (let node = 1; node < owners.length; node++) {
    owners[node] = isUser[tree.fn[node]] ? tree.fn[node] : owners[tree.parent[node]];
    charged[owners[node] || (onlyUserCode ? 0 : tree.fn[node])] += exclusive[node];
  }
  const used = [...charged.keys()].filter((fn) => fn > 0 && charged[fn] > 0);
  return {
    total: profile.inclusive[0],
    rows: firstInOrder(used, count, (a, b) => charged[b] - charged[a] || a - b).map((fn) => ({
      method: describeMethod(profile, fn),
      value: charged[fn],
    })),
  };
}
