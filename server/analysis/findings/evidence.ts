import type { Query } from '../../contract/query.ts';
import type { Finding, Runtime } from '../../contract/schemas/insights.ts';
import { FunctionKind, type Dataset } from '../../model/dataset.ts';
import { buildFilteredProfile, type FilteredProfile } from '../filters/filtered-profile.ts';
import { largestAt } from '../support/sums.ts';

/** What every rule may look at. */
export interface Evidence {
  dataset: Dataset;
  /** No filter, but for a benchmark only its measured iterations. */
  query: Query;
  running: FilteredProfile;
  runtime: Runtime;
  /** 0 where the format does not say. */
  durationMs: number;
}

/** `severity` ranks the findings. It is roughly the share of the run that the cause explains. */
export type Ranked = Omit<Finding, 'query'> & { severity: number; link: Partial<Query> };
export type Rule = (evidence: Evidence) => Ranked | undefined;

export const filterWith = ({ dataset, query }: Evidence, changes: Partial<Query>): FilteredProfile =>
  buildFilteredProfile(dataset, { ...query, ...changes });

/**
 * Own weight, charged to the nearest method of the user's on each stack, or to the leaf where there is none.
 * `isCounted` picks the leaves.
 */
export function chargeToUserCode(
  { tree, exclusive, isUser, methods }: FilteredProfile,
  isCounted: (fn: number) => boolean = () => true,
): Float64Array {
  const owners = new Int32Array(tree.fn.length);
  // A lambda or local function that runs under the method that holds it is that method's work.
  const { name } = methods.functions;
  const isPartOf = (fn: number, outer: number): boolean =>
    name[fn].includes('>') && methods.labelOf(fn).startsWith(`${methods.labelOf(outer)}.`);
  const charged = new Float64Array(methods.count);
  for (let node = 1; node < owners.length; node++) {
    const fn = tree.fn[node];
    const outer = owners[tree.parent[node]];
    owners[node] = isUser[fn] && !(outer && isPartOf(fn, outer)) ? fn : outer;
    if (exclusive[node] > 0 && isCounted(fn)) charged[owners[node] || fn] += exclusive[node];
  }
  return charged;
}

export interface Culprit {
  fn: number;
  label: string;
  key: string;
  value: number;
}

/** The method with the largest value. */
export function findCulprit({ methods }: FilteredProfile, values: Float64Array): Culprit | undefined {
  const fn = largestAt(values, (each) => methods.functions.kind[each] === FunctionKind.method);
  return fn < 0 ? undefined : { fn, label: methods.labelOf(fn), key: methods.keyOf(fn), value: values[fn] };
}
