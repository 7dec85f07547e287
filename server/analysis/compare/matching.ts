import type { Query } from '../../contract/query.ts';
import { hashText } from '../../profile/keys.ts';
import { withLambdasMerged, type SourceName } from '../../profile/method-names.ts';
import type { Functions, Profile } from '../../profile/profile.ts';
import { memoize } from '../memo.ts';
import { Methods, methodsOf } from '../methods.ts';
import { sumOf } from '../sums.ts';
import { threadNamesOf } from '../thread-names.ts';
import { HashNumbers } from './hash-numbers.ts';
import { identitiesOf, type Identity } from './identities.ts';

/** One table of methods for several profiles. The first profile that has a method gives its spelling. */
export interface Matching {
  profiles: Profile[];
  methods: Methods;
  /** For each profile, the shared method of each of its functions. */
  sharedOf: Int32Array[];
}

export function matchMethods(profiles: Profile[]): Matching {
  const identities = profiles.map(identitiesOf);
  const byModule = identities.every(({ hasModules }) => hasModules);
  const bySignature = identities.every(({ hasSignatures }) => hasSignatures);
  const shared: Functions = { name: [], module: [], signature: [], kind: [] };
  const numbers = new HashNumbers(sumOf(profiles, (profile) => methodsOf(profile).count));

  const merged: [shared: number, name: SourceName][] = [];

  const sharedOf = identities.map(({ of, hashes }, side) => {
    const partialHash = ([module, name, signature]: Identity): number =>
      hashText(byModule ? module : '', name, bySignature ? signature : '');
    const recorded = methodsOf(profiles[side]).functions;
    const result = new Int32Array(recorded.name.length);
    const isSeen = new Uint8Array(numbers.hashes.length + result.length);
    for (let fn = 0; fn < result.length; fn++) {
      const hash = byModule && bySignature ? hashes.at(fn) : partialHash(of(fn));
      result[fn] = numbers.numberOf(hash);
      if (isSeen[result[fn]]) merged.push([result[fn], methodsOf(profiles[side]).sourceNameOf(fn)]);
      isSeen[result[fn]] = 1;
      if (result[fn] < shared.name.length) continue;
      shared.name.push(recorded.name[fn]);
      shared.module.push(recorded.module[fn]);
      shared.signature.push(recorded.signature[fn]);
      shared.kind.push(recorded.kind[fn]);
    }
    return result;
  });
  const sourceNames = new Array<SourceName | undefined>(shared.name.length);
  for (const [fn, name] of merged)
    if (withLambdasMerged(name.method) !== name.method)
      sourceNames[fn] = { ...name, method: withLambdasMerged(name.method) };
  return { profiles, methods: new Methods(shared, { hashes: numbers.hashes, sourceNames }), sharedOf };
}

const matchingsByPair = memoize((after: Profile) => memoize((before: Profile) => matchMethods([after, before])));

export const matchingOf = (after: Profile, before: Profile): Matching => matchingsByPair(after)(before);

/** The shared methods that a key or name means, whichever profile it comes from. */
export function resolveShared({ profiles, methods, sharedOf }: Matching, keyOrName: string): number[] {
  const byKey = methods.find(keyOrName);
  if (byKey >= 0) return [byKey];
  return [
    ...new Set(
      profiles.flatMap((profile, side) =>
        methodsOf(profile)
          .resolve(keyOrName)
          .map((fn) => sharedOf[side][fn]),
      ),
    ),
  ];
}

/** A query about the first profile, in the terms of another: its own keys, and the threads that have the same name. */
export function queryForSide(matching: Matching, side: number, query: Query): Query {
  const profile = matching.profiles[side];
  const keysOf = (keyOrName: string): string => {
    const wanted = new Set(resolveShared(matching, keyOrName));
    const own = [...matching.sharedOf[side].keys()].filter((fn) => wanted.has(matching.sharedOf[side][fn]));
    return own.map((fn) => methodsOf(profile).keyOf(fn)).join(' ') || keyOrName;
  };
  const translated = { ...query, focus: query.focus && keysOf(query.focus), hide: query.hide.map(keysOf) };
  if (side === 0 || profile === matching.profiles[0] || !query.thread.length) return translated;

  const [first] = matching.profiles;
  const names = new Set(threadNamesOf(first).filter((_, index) => query.thread.includes(first.threads[index].id)));
  const namesakes = profile.threads.filter((_, index) => names.has(threadNamesOf(profile)[index])).map(({ id }) => id);
  return { ...translated, thread: namesakes.length ? namesakes : query.thread };
}
