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
  const mostMethods = sumOf(profiles, (profile) => methodsOf(profile).count);
  const numbers = new HashNumbers(mostMethods);
  const sourceNames = new Array<SourceName | undefined>(mostMethods);

  const sharedOf = identities.map(({ of, hashes }, side) => {
    const partialHash = ([module, name, signature]: Identity): number =>
      hashText(byModule ? module : '', name, bySignature ? signature : '');
    const recorded = methodsOf(profiles[side]).functions;
    const result = new Int32Array(recorded.name.length);
    const isSeen = new Uint8Array(mostMethods);
    for (let fn = 0; fn < result.length; fn++) {
      const hash = byModule && bySignature ? hashes.at(fn) : partialHash(of(fn));
      result[fn] = numbers.numberOf(hash);
      if (isSeen[result[fn]]) {
        const name = methodsOf(profiles[side]).sourceNameOf(fn);
        const method = withLambdasMerged(name.method);
        if (method !== name.method) sourceNames[result[fn]] = { ...name, method };
      }
      isSeen[result[fn]] = 1;
      if (result[fn] < shared.name.length) continue;
      shared.name.push(recorded.name[fn]);
      shared.module.push(recorded.module[fn]);
      shared.signature.push(recorded.signature[fn]);
      shared.kind.push(recorded.kind[fn]);
    }
    return result;
  });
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

/** The threads of one profile that have the names of those chosen in the first. */
export function threadsForSide({ profiles }: Matching, side: number, chosen: string[]): string[] {
  const [first, profile] = [profiles[0], profiles[side]];
  if (profile === first || !chosen.length) return chosen;
  const names = new Set(threadNamesOf(first).filter((_, index) => chosen.includes(first.threads[index].id)));
  const namesakes = profile.threads.filter((_, index) => names.has(threadNamesOf(profile)[index])).map(({ id }) => id);
  return namesakes.length ? namesakes : chosen;
}

/** A query about the first profile, in the terms of another: its own keys and threads. */
export function queryForSide(matching: Matching, side: number, query: Query): Query {
  const profile = matching.profiles[side];
  const keysOf = (keyOrName: string): string => {
    const wanted = new Set(resolveShared(matching, keyOrName));
    const own = [...matching.sharedOf[side].keys()].filter((fn) => wanted.has(matching.sharedOf[side][fn]));
    return own.map((fn) => methodsOf(profile).keyOf(fn)).join(' ') || keyOrName;
  };
  return {
    ...query,
    focus: query.focus && keysOf(query.focus),
    hide: query.hide.map(keysOf),
    thread: threadsForSide(matching, side, query.thread),
  };
}
