import { defaultQuery, type Query } from '../../../contract/query.ts';
import { isGeneratedCode, isLibrary } from '../../../dotnet/libraries.ts';
import { isEntryPoint } from '../../../dotnet/method-names.ts';
import { hasOwner, type Dataset } from '../../../model/dataset.ts';
import { memoize, recentResults } from '../../support/memo.ts';
import { methodsOf } from './methods.ts';

export type Ownership = Pick<Query, 'mine' | 'notMine'>;

/** The length of the longest prefix that matches whole parts of the name, as `Shop` matches `Shop.Api`; 0 if none does. */
const longestMatch = (prefixes: string[], name: string): number =>
  Math.max(
    0,
    ...prefixes
      .filter((prefix) => `${name}.`.toLowerCase().startsWith(`${prefix.toLowerCase()}.`))
      .map(({ length }) => length),
  );

/** The program's own assembly is the user's whatever its name. Exports often lack the program, but not its Main. */
const programAssembliesOf = memoize(({ description: { program }, functions: { name, module } }: Dataset) => {
  const withMain = module.filter((each, fn) => each && isEntryPoint(name[fn]));
  return new Set(program ? [program.replace(/\.(dll|exe)$/i, ''), ...withMain] : withMain);
});

/**
 * Where the program's own source is known, so is that of its other projects. An assembly without any, or with source under
 * another root, came as a package. Undefined where the program has no source.
 */
const builtWithProgram = memoize((dataset: Dataset): Set<string> | undefined => {
  const { lines, sourceFiles = [], functions } = dataset;
  const roots = new Map<string, string>();
  lines?.methods.fn.forEach((fn, row) => {
    if (!roots.has(functions.module[fn]))
      roots.set(functions.module[fn], sourceFiles[lines.methods.file[row]].path.slice(0, 3));
  });
  const own = [...programAssembliesOf(dataset)].flatMap((program) => roots.get(program) ?? []);
  return own.length ? new Set([...roots].flatMap(([module, root]) => (own.includes(root) ? module : []))) : undefined;
});

/** Tells whether an assembly is the user's. */
export function ownerTest(dataset: Dataset, { mine, notMine }: Ownership): (owner: string) => boolean {
  const programs = programAssembliesOf(dataset);
  const built = builtWithProgram(dataset);
  const families = [...programs].map((program) => program.split('.')[0]);
  const isPackage = (owner: string): boolean =>
    isLibrary(owner) || (!!built && !built.has(owner) && !longestMatch(families, owner));
  return (owner) => {
    const chosen = mine.length + notMine.length && longestMatch(mine, owner) - longestMatch(notMine, owner);
    return chosen ? chosen > 0 : programs.has(owner) || !isPackage(owner);
  };
}

function findUserCode(dataset: Dataset, ownership: Ownership): Uint8Array {
  const { name, module, kind } = methodsOf(dataset).functions;
  const isUsers = ownerTest(dataset, ownership);
  const modules = new Map<string, boolean>();
  const isUser = new Uint8Array(name.length);
  for (let fn = 0; fn < isUser.length; fn++) {
    if (!hasOwner(kind[fn]) || isGeneratedCode(name[fn])) continue;
    if (!modules.has(module[fn])) modules.set(module[fn], isUsers(module[fn]));
    isUser[fn] = Number(module[fn] ? modules.get(module[fn]) : isUsers(name[fn]));
  }
  return isUser;
}

export const isDefaultOwnership = ({ mine, notMine }: Ownership): boolean => mine.length + notMine.length === 0;

const defaultUserCodeOf = memoize((dataset: Dataset) => findUserCode(dataset, defaultQuery));
const recentUserCode = recentResults<Dataset, Uint8Array>(3);

/** 1 for each function that is the user's own. Where a format has no modules, the namespace decides. */
export const markUserCode = (dataset: Dataset, ownership: Ownership): Uint8Array =>
  isDefaultOwnership(ownership)
    ? defaultUserCodeOf(dataset)
    : recentUserCode(dataset, JSON.stringify([ownership.mine, ownership.notMine]), () =>
        findUserCode(dataset, ownership),
      );

/**
 * The frame that enters a route's handler, or -1. The user's methods above it are middleware, and do not answer for what runs
 * beneath, even where the handler has lost its own frame to a tail call.
 */
export const findEndpointEntry = ({ name }: Pick<Dataset['functions'], 'name'>): number =>
  name.indexOf('Microsoft.AspNetCore.Routing.EndpointMiddleware.Invoke');
