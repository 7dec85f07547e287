import { withMethodsReplaced } from '../../../contract/filters.ts';
import type { Query } from '../../../contract/query.ts';
import { toSourceName, withLambdasMerged, type SourceName } from '../../../dotnet/method-names.ts';
import { withoutTypeArguments } from '../../../dotnet/portable-names.ts';
import type { Dataset, Functions } from '../../../model/dataset.ts';
import { hashText } from '../../../model/keys.ts';
import { Methods, methodsOf } from '../../select/methods/methods.ts';
import { memoize } from '../../support/memo.ts';
import { sumOf } from '../../support/sums.ts';
import { nameThreads } from '../threads/names.ts';
import { HashNumbers } from './hash-numbers.ts';
import { identitiesOf, type Identity } from './identities.ts';

/** One table of methods for several datasets. The first that has a method gives its name. */
export interface Matching {
  datasets: Dataset[];
  methods: Methods;
  /** For each profile, the shared method of each of its functions. */
  sharedOf: Int32Array[];
}

/** The shared method of each function. Numbers are given in the order in which methods first occur. */
function numberFunctions(numbers: HashNumbers, hashes: Float64Array): Int32Array {
  const sharedOf = new Int32Array(hashes.length);
  for (let fn = 0; fn < sharedOf.length; fn++) sharedOf[fn] = numbers.numberOf(hashes[fn]);
  return sharedOf;
}

interface SharedNames {
  functions: Functions;
  /** Set where a row stands for functions whose names differ. */
  sourceNames: (SourceName | undefined)[];
  count: number;
}

function addNames(shared: SharedNames, methods: Methods, sharedOf: Int32Array): void {
  const { functions, sourceNames } = shared;
  const { name, module, signature, kind } = methods.functions;
  const isSeen = new Uint8Array(sourceNames.length);
  for (let fn = 0; fn < sharedOf.length; fn++) {
    const row = sharedOf[fn];
    if (row === shared.count) {
      functions.name[row] = name[fn];
      functions.module[row] = module[fn];
      functions.signature[row] = signature[fn];
      functions.kind[row] = kind[fn];
      shared.count++;
    } else {
      if (isSeen[row]) sourceNames[row] = nameForLambdas(methods.sourceNameOf(fn)) ?? sourceNames[row];
      if (name[fn] !== functions.name[row]) sourceNames[row] ??= nameForInstantiations(name[fn], functions.name[row]);
    }
    isSeen[row] = 1;
  }
}

function nameForLambdas(name: SourceName): SourceName | undefined {
  const method = withLambdasMerged(name.method);
  return method === name.method ? undefined : { ...name, method };
}

/** One row for several instantiations must not bear the name of one. */
function nameForInstantiations(name: string, otherName: string): SourceName | undefined {
  const generic = withoutTypeArguments(name);
  return generic !== name || withoutTypeArguments(otherName) === generic ? toSourceName(generic) : undefined;
}

function match(datasets: Dataset[]): Matching {
  const identities = datasets.map(identitiesOf);
  const byModule = identities.every(({ hasModules }) => hasModules);
  const bySignature = identities.every(({ hasSignatures }) => hasSignatures);
  const hashOf = ([module, name, signature]: Identity): number =>
    hashText(byModule ? module : '', name, bySignature ? signature : '');

  const numbers = new HashNumbers(sumOf(datasets, (dataset) => methodsOf(dataset).count));
  const sharedOf = identities.map(({ of }, side) =>
    numberFunctions(
      numbers,
      Float64Array.from(methodsOf(datasets[side]).functions.name, (_, fn) => hashOf(of(fn))),
    ),
  );

  const column = <Value>(): Value[] => new Array<Value>(numbers.hashes.length);
  const functions: Functions = { name: column(), module: column(), signature: column(), kind: column() };
  const shared: SharedNames = { functions, sourceNames: column(), count: 0 };
  datasets.forEach((dataset, side) => addNames(shared, methodsOf(dataset), sharedOf[side]));
  const methods = new Methods(functions, { hashes: numbers.hashes, sourceNames: shared.sourceNames });
  return { datasets, methods, sharedOf };
}

interface Remembered {
  matching?: Matching;
  next: (dataset: Dataset) => Remembered;
}
const remember = (): Remembered => ({ next: memoize(remember) });
const remembered = remember();

/** The same datasets give the same object, for as long as all of them are open. */
export const matchMethods = (...datasets: Dataset[]): Matching =>
  (datasets.reduce((known, dataset) => known.next(dataset), remembered).matching ??= match(datasets));

/** The shared methods that a key or name means, whichever profile it comes from. */
export function resolveShared({ datasets, methods, sharedOf }: Matching, keyOrName: string): number[] {
  const byKey = methods.find(keyOrName);
  if (byKey >= 0) return [byKey];
  return [
    ...new Set(
      datasets.flatMap((dataset, side) =>
        methodsOf(dataset)
          .resolve(keyOrName)
          .map((fn) => sharedOf[side][fn]),
      ),
    ),
  ];
}

/** The threads of one profile that have the names of those chosen in the first. */
export function threadsForSide({ datasets }: Matching, side: number, chosen: string[]): string[] {
  const [first, dataset] = [datasets[0], datasets[side]];
  if (dataset === first || !chosen.length) return chosen;
  const names = new Set(nameThreads(first).filter((_, index) => chosen.includes(first.threads[index].id)));
  const namesakes = dataset.threads.filter((_, index) => names.has(nameThreads(dataset)[index])).map(({ id }) => id);
  return namesakes.length ? namesakes : chosen;
}

/** A query about the first profile, in the terms of another: its own keys and threads. */
export function queryForSide(matching: Matching, side: number, query: Query): Query {
  const dataset = matching.datasets[side];
  const keysOf = (keyOrName: string): string => {
    const wanted = new Set(resolveShared(matching, keyOrName));
    const own = [...matching.sharedOf[side].keys()].filter((fn) => wanted.has(matching.sharedOf[side][fn]));
    return own.map((fn) => methodsOf(dataset).keyOf(fn)).join(' ') || keyOrName;
  };
  return {
    ...withMethodsReplaced(query, keysOf),
    thread: threadsForSide(matching, side, query.thread),
    request: (side > 0 && query.baseRequest) || query.request,
  };
}
