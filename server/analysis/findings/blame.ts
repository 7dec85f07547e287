import { FunctionKind } from '../../model/dataset.ts';
import type { FilteredProfile, Naming } from '../select/filters/filtered-profile.ts';
import { findEndpointEntry } from '../select/methods/user-code.ts';
import { largestAt, sumOf } from '../support/sums.ts';
import type { Evidence } from './evidence.ts';
import { isPartOf } from './owners.ts';

export interface Culprit {
  fn: number;
  label: string;
  key: string;
  value: number;
}

/** The method with the largest value. */
export function findCulprit({ methods }: Naming, values: Float64Array): Culprit | undefined {
  const fn = largestAt(values, (each) => methods.functions.kind[each] === FunctionKind.method);
  return fn < 0 ? undefined : { fn, label: methods.labelOf(fn), key: methods.keyOf(fn), value: values[fn] };
}

/** Own weight, charged to the nearest method of the user's on each stack. Index 0 gets that of stacks without one. */
export function chargeToUserCode(
  { tree, exclusive, isUser, methods }: FilteredProfile,
  isCountedLeaf: (fn: number) => boolean = () => true,
): Float64Array {
  const owners = new Int32Array(tree.fn.length);
  const charged = new Float64Array(methods.count);
  const endpoint = findEndpointEntry(methods.functions);
  for (let node = 1; node < owners.length; node++) {
    const fn = tree.fn[node];
    const outer = fn === endpoint ? 0 : owners[tree.parent[node]];
    owners[node] = isUser[fn] && !(outer && isPartOf(methods, fn, outer)) ? fn : outer;
    if (exclusive[node] > 0 && isCountedLeaf(fn)) charged[owners[node]] += exclusive[node];
  }
  return charged;
}

/** The rows of time that pass a test. */
export function findRows({ rows }: Evidence, test: (row: number) => boolean): number[] {
  const found: number[] = [];
  for (let row = 0; row < rows.node.length; row++) if (rows.weight[row] > 0 && test(row)) found.push(row);
  return found;
}

export const weightOf = ({ rows }: Evidence, some: number[]): number => sumOf(some, (row) => rows.weight[row]);

export const threadCountOf = ({ rows }: Evidence, some: number[]): number =>
  new Set(some.map((row) => rows.thread[row])).size;

/** The user's method that most of these rows belong to, with those rows. */
export function blameRows(evidence: Evidence, some: number[]): (Culprit & { rows: number[] }) | undefined {
  if (!some.length) return undefined;
  const { rows, owners, running } = evidence;
  const charged = new Float64Array(running.methods.count);
  for (const row of some) charged[owners.method[rows.node[row]]] += rows.weight[row];
  const culprit = findCulprit(running, charged);
  return culprit && { ...culprit, rows: some.filter((row) => owners.method[rows.node[row]] === culprit.fn) };
}
