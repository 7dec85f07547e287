import { DotflameError } from '../../../contract/errors.ts';
import type { Query } from '../../../contract/query.ts';
import type { Method } from '../../../contract/schemas/basics.ts';
import { describeMethod, type FilteredProfile } from '../filters/filtered-profile.ts';
import { scopedTotals } from '../../views/tables/hotspots.ts';

const mostOthers = 5;

/** The heaviest method that a name fits, and the others that it fits too. Without one, the error names some like it. */
export function findMethod(profile: FilteredProfile, query: Query, name: string): { method: Method; others: Method[] } {
  const { methods } = profile;
  const { inclusive } = scopedTotals(profile, { ...query, group: 'method', path: [] });
  const heaviest = (fns: number[]): Method[] =>
    fns
      .sort((a, b) => inclusive[b] - inclusive[a])
      .slice(0, mostOthers + 1)
      .map((fn) => describeMethod(profile, fn));
  const [method, ...others] = heaviest(methods.resolve(name));
  // An async method's stub has the name of its body.
  if (method)
    return {
      method,
      others: others.filter(
        (each) =>
          each.displayName.split('(')[0] !== method.displayName.split('(')[0] ||
          (!!each.line && each.line !== method.line),
      ),
    };

  if (/\.\w+:\d+$/.test(name))
    throw new DotflameError('usage', `"${name}" is a place in a file: name its method, such as Cart.Total.`);
  const words = name
    .replace(/\(.*/, '')
    .split(/[.:!+]/)
    .filter(Boolean)
    .reverse();
  // A slip of the finger usually leaves a name's start right.
  const similar = [words[0] ?? '', `.${words[0]?.slice(0, 4)}`, ...words]
    .map((word) => [...methods.matching(word).entries()].flatMap(([fn, isMatch]) => (isMatch ? fn : [])))
    .find(({ length }) => length);
  const names = [...new Set(heaviest(similar ?? []).map(({ label }) => label))];
  const remedy = names.length ? `try ${names.join(', ')}` : 'take a name from its hotspots';
  throw new DotflameError('usage', `This snapshot has no method or type "${name}": ${remedy}.`);
}
