import type { Query } from '../../../contract/query.ts';
import type { Method } from '../../../contract/schemas/basics.ts';
import type { Naming } from '../../select/filters/filtered-profile.ts';
import { describeSelected, selectedFunctions } from '../../select/methods/groups.ts';
import { resolveShared, type Matching } from './matching.ts';

/** The selected method or group among the shared methods, with 1 for each method that it covers. */
export function findSharedSelection(
  matching: Matching,
  naming: Naming,
  query: Query,
): { method: Method; isMember: Uint8Array } | undefined {
  if (!query.selected) return undefined;
  const [shared] = resolveShared(matching, query.selected);
  const selected = shared === undefined ? query.selected : matching.methods.keyOf(shared);
  const method = describeSelected(naming, { ...query, selected });
  if (!method || shared === 0) return undefined;
  const isMember = new Uint8Array(naming.methods.count);
  for (const fn of selectedFunctions(naming, { ...query, selected })) isMember[fn] = 1;
  return { method, isMember };
}
