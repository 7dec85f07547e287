import { shareOf } from '../../contract/format.ts';
import type { MetricName, Query } from '../../contract/query.ts';
import type { Method } from '../../contract/schemas/basics.ts';
import { withLambdasMerged } from '../../profile/method-names.ts';
import type { Profile } from '../../profile/profile.ts';
import { totalsOver, wholeScope } from '../function-totals.ts';
import { describeMethod, viewOf } from '../view.ts';
import { identitiesOf, type Identity } from './identities.ts';

export interface HistorySubject {
  method: Method;
  identity: Identity;
  metric: MetricName;
}

export function historySubjectOf(profile: Profile, query: Query): HistorySubject | undefined {
  const view = viewOf(profile, query);
  const fn = view.methods.find(query.selected);
  if (fn <= 0) return undefined;
  const { of, hashes } = identitiesOf(profile);
  const method = describeMethod(view, fn);
  const merged = withLambdasMerged(method.label);
  const hash = hashes.at(fn);
  // Only a lambda is worth spelling every other name for.
  const isOneOfSeveral = merged !== method.label && hashes.all.indexOf(hash) !== hashes.all.lastIndexOf(hash);
  const label = isOneOfSeveral ? merged : method.label;
  return { method: { ...method, label }, identity: of(fn), metric: view.metric };
}

/** A method's shares in any profile; undefined where the profile has nothing of the metric. */
export function sharesOfMethod(
  profile: Profile,
  query: Query,
  [module, name, signature]: Identity,
): { inclusive: number; exclusive: number } | undefined {
  const view = viewOf(profile, query);
  if (view.inclusive[0] === 0) return undefined;
  const own = identitiesOf(profile);
  const isSubject = Int32Array.from({ length: view.methods.count }, (_, fn) => {
    const [ownModule, ownName, ownSignature] = own.of(fn);
    const sameModule = !own.hasModules || ownModule === module;
    return Number(ownName === name && (!module || (sameModule && (!own.hasSignatures || ownSignature === signature))));
  });
  const { inclusive, exclusive } = totalsOver(view.tree, wholeScope(view), 2, isSubject);
  return { inclusive: shareOf(inclusive[1], view.inclusive[0]), exclusive: shareOf(exclusive[1], view.inclusive[0]) };
}
