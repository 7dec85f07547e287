import { defaultQuery, formatQuery, type Query } from '../../contract/query.ts';
import type { Finding, Runtime } from '../../contract/schemas/insights.ts';
import { FunctionKind, type Profile } from '../../profile/profile.ts';
import { largestAt } from '../sums.ts';
import { buildView, type View } from '../view.ts';

/** What every rule may look at: the whole profile, with no filter. */
export interface Evidence {
  profile: Profile;
  running: View;
  runtime: Runtime;
  /** 0 where the format does not say. */
  durationMs: number;
}

/** `severity` ranks the findings. It is roughly the share of the run that the cause explains. */
export type Ranked = Finding & { severity: number };
export type Rule = (evidence: Evidence) => Ranked | undefined;

export const viewWith = ({ profile }: Evidence, changes: Partial<Query>): View =>
  buildView(profile, { ...defaultQuery, ...changes });

export const linkTo = (changes: Partial<Query>): string => formatQuery(changes);

/**
 * Own weight, charged to the nearest method of the user's on each stack, or to the leaf where there is none.
 * `isCounted` picks the leaves.
 */
export function chargeToUserCode(
  { tree, exclusive, isUser, methods }: View,
  isCounted: (fn: number) => boolean = () => true,
): Float64Array {
  const owners = new Int32Array(tree.fn.length);
  const charged = new Float64Array(methods.count);
  for (let node = 1; node < owners.length; node++) {
    const fn = tree.fn[node];
    owners[node] = isUser[fn] ? fn : owners[tree.parent[node]];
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
export function culpritOf({ methods }: View, values: Float64Array): Culprit | undefined {
  const fn = largestAt(values, (each) => methods.functions.kind[each] === FunctionKind.method);
  return fn < 0 ? undefined : { fn, label: methods.labelOf(fn), key: methods.keyOf(fn), value: values[fn] };
}
