import { shareOf } from '../../contract/format.ts';
import type { Query } from '../../contract/query.ts';
import type { Method } from '../../contract/schemas/basics.ts';
import { withLambdasMerged } from '../../dotnet/method-names.ts';
import type { Dataset } from '../../model/dataset.ts';
import { describeMethod, filterProfile } from '../filters/filtered-profile.ts';
import { totalsOver, wholeScope } from '../tables/totals.ts';
import { identitiesOf, type Identity } from './identities.ts';

export interface HistorySubject {
  method: Method;
  identity: Identity;
  metric: string;
}

export function findHistorySubject(dataset: Dataset, query: Query): HistorySubject | undefined {
  const profile = filterProfile(dataset, query);
  const fn = profile.methods.find(query.selected);
  if (fn <= 0) return undefined;
  const { of, hashes } = identitiesOf(dataset);
  const method = describeMethod(profile, fn);
  const merged = withLambdasMerged(method.label);
  const hash = hashes.at(fn);
  // Only a lambda is worth hashing every other name for.
  const isOneOfSeveral = merged !== method.label && hashes.all.indexOf(hash) !== hashes.all.lastIndexOf(hash);
  const label = isOneOfSeveral ? merged : method.label;
  return { method: { ...method, label }, identity: of(fn), metric: profile.metric.id };
}

/** A method's shares in any profile; undefined where the profile has nothing of the metric. */
export function sharesOfMethod(
  dataset: Dataset,
  query: Query,
  [module, name, signature]: Identity,
): { inclusive: number; exclusive: number } | undefined {
  const profile = filterProfile(dataset, query);
  if (profile.inclusive[0] === 0) return undefined;
  const own = identitiesOf(dataset);
  const isSubject = Int32Array.from({ length: profile.methods.count }, (_, fn) => {
    const [ownModule, ownName, ownSignature] = own.of(fn);
    const sameModule = !own.hasModules || ownModule === module;
    return Number(ownName === name && (!module || (sameModule && (!own.hasSignatures || ownSignature === signature))));
  });
  const { inclusive, exclusive } = totalsOver(profile.tree, wholeScope(profile), 2, isSubject);
  return {
    inclusive: shareOf(inclusive[1], profile.inclusive[0]),
    exclusive: shareOf(exclusive[1], profile.inclusive[0]),
  };
}
