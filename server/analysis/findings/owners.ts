import { defaultQuery } from '../../contract/query.ts';
import { Role } from '../../dotnet/frame-roles.ts';
import { isNative, timeRows, type Dataset } from '../../model/dataset.ts';
import { Methods, methodsOf } from '../select/methods/methods.ts';
import { classifyFrames } from '../select/methods/roles.ts';
import { findEndpointEntry, markUserCode } from '../select/methods/user-code.ts';
import { largestAt } from '../support/sums.ts';

/** For each recorded node, whose doing it is. */
export interface Owners {
  /** The nearest of the user's methods on its stack, or 0. */
  method: Int32Array;
  /** The outermost one, or 0. */
  outermost: Int32Array;
  /** The node of the framework frame that the nearest one called, or 0. */
  call: Int32Array;
  /** The roles of all frames below the nearest one. */
  roles: Uint32Array;
  /** The node itself, or for a native frame the one above all native frames. */
  leaf: Int32Array;
}

/** A lambda or local function that runs under the method that holds it is that method's work. */
export const isPartOf = (methods: Methods, fn: number, outer: number): boolean =>
  methods.functions.name[fn].includes('>') && methods.labelOf(fn).startsWith(`${methods.labelOf(outer)}.`);

export function findOwners(dataset: Dataset): Owners {
  const { parent, fn } = dataset.tree;
  const methods = methodsOf(dataset);
  const isUser = markUserCode(dataset, defaultQuery);
  const endpoint = findEndpointEntry(dataset.functions);
  const rolesOf = classifyFrames(dataset);
  const [method, outermost, call, leaf] = [0, 1, 2, 3].map(() => new Int32Array(fn.length));
  const roles = new Uint32Array(fn.length);
  for (let node = 1; node < fn.length; node++) {
    const [own, above] = [fn[node], parent[node]];
    leaf[node] = isNative(methods.functions.kind[own]) ? leaf[above] : node;
    if (isUser[own]) {
      method[node] = method[above] && isPartOf(methods, own, method[above]) ? method[above] : own;
      outermost[node] = outermost[above] || own;
    } else {
      method[node] = own === endpoint ? 0 : method[above];
      outermost[node] = outermost[above];
      call[node] = call[above] || (rolesOf[own] & Role.plumbing ? 0 : node);
      roles[node] = roles[above] | rolesOf[own];
    }
  }
  return { method, outermost, call, roles, leaf };
}

/**
 * 1 for each thread that spends nearly the whole recording in one call of the user's. That is a loop of its own, such as
 * a consumer's, even on a pool thread.
 */
export function findResidentThreads(dataset: Dataset, { outermost }: Owners): Uint8Array {
  const { node, thread, weight } = timeRows(dataset);
  const [current, run, longest, total] = [0, 1, 2, 3].map(() => new Float64Array(dataset.threads.length));
  for (let row = 0; row < node.length; row++) {
    const [each, call] = [thread[row], outermost[node[row]]];
    run[each] = (current[each] === call ? run[each] : 0) + weight[row];
    current[each] = call;
    total[each] += weight[row];
    if (call && run[each] > longest[each]) longest[each] = run[each];
  }
  const longestThread = total[largestAt(total)] ?? 0;
  return Uint8Array.from(longest, (each) => Number(each >= 0.85 * longestThread));
}
