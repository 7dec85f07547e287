import { withMethodsReplaced } from '../../contract/filters.ts';
import type { Query } from '../../contract/query.ts';
import { toSourceName, withLambdasMerged, type SourceName } from '../../dotnet/method-names.ts';
import { withoutTypeArguments } from '../../dotnet/portable-names.ts';
import type { Dataset, Functions } from '../../model/dataset.ts';
import { hashText } from '../../model/keys.ts';
import { Methods, methodsOf } from '../methods/methods.ts';
import { memoize } from '../support/memo.ts';
import { sumOf } from '../support/sums.ts';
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

export function matchMethods(datasets: Dataset[]): Matching {
  const identities = datasets.map(identitiesOf);
  const byModule = identities.every(({ hasModules }) => hasModules);
  const bySignature = identities.every(({ hasSignatures }) => hasSignatures);
  const shared: Functions = { name: [], module: [], signature: [], kind: [] };
  const mostMethods = sumOf(datasets, (dataset) => methodsOf(dataset).count);
  const numbers = new HashNumbers(mostMethods);
  const sourceNames = new Array<SourceName | undefined>(mostMethods);

  const sharedOf = identities.map(({ of, hashes }, side) => {
    const partialHash = ([module, name, signature]: Identity): number =>
      hashText(byModule ? module : '', name, bySignature ? signature : '');
    const recorded = methodsOf(datasets[side]).functions;
    const result = new Int32Array(recorded.name.length);
    const isSeen = new Uint8Array(mostMethods);
    for (let fn = 0; fn < result.length; fn++) {
      const hash = byModule && bySignature ? hashes.at(fn) : partialHash(of(fn));
      result[fn] = numbers.numberOf(hash);
      if (isSeen[result[fn]]) {
        const name = methodsOf(datasets[side]).sourceNameOf(fn);
        const method = withLambdasMerged(name.method);
        if (method !== name.method) sourceNames[result[fn]] = { ...name, method };
      }
      isSeen[result[fn]] = 1;
      if (result[fn] < shared.name.length) {
        // One row for several instantiations must not bear the name of one.
        const generic =
          recorded.name[fn] === shared.name[result[fn]] ? recorded.name[fn] : withoutTypeArguments(recorded.name[fn]);
        if (
          generic !== recorded.name[fn] ||
          (withoutTypeArguments(shared.name[result[fn]]) === generic && generic !== shared.name[result[fn]])
        )
          sourceNames[result[fn]] ??= toSourceName(generic);
        continue;
      }
      shared.name.push(recorded.name[fn]);
      shared.module.push(recorded.module[fn]);
      shared.signature.push(recorded.signature[fn]);
      shared.kind.push(recorded.kind[fn]);
    }
    return result;
  });
  return { datasets, methods: new Methods(shared, { hashes: numbers.hashes, sourceNames }), sharedOf };
}

const matchingsByPair = memoize((after: Dataset) => memoize((before: Dataset) => matchMethods([after, before])));

export const matchPair = (after: Dataset, before: Dataset): Matching => matchingsByPair(after)(before);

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
