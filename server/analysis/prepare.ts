import type { Profile } from '../profile/profile.ts';
import { identitiesOf } from './compare/identities.ts';
import { methodsOf } from './methods.ts';

const functionsAtOnce = 1000;

/** Works out ahead of time what the first search, sort or comparison would wait for. It pauses often, so that it can yield to a query. */
export function* prepare(profile: Profile): Generator<void> {
  const methods = methodsOf(profile);
  for (const column of [methods.hashes, methods.searchTexts, methods.sortNames, identitiesOf(profile).hashes]) {
    while (column.fill(functionsAtOnce)) yield;
  }
}
