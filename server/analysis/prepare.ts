import type { Dataset } from '../model/dataset.ts';
import { identitiesOf, identityHashesOf } from './views/compare/identities.ts';
import { interpret } from './derive/interpret.ts';
import { methodsOf } from './select/methods/methods.ts';

const functionsAtOnce = 1000;

/** Works out ahead of time what the first search, sort or comparison would wait for. It pauses often, so that it can yield to a query. */
export function* prepare(decoded: Dataset): Generator<void> {
  const dataset = interpret(decoded);
  const methods = methodsOf(dataset);
  for (const column of [methods.hashes, methods.searchTexts, methods.sortNames, identitiesOf(dataset).hashes]) {
    while (column.fill(functionsAtOnce)) yield;
  }
  identityHashesOf(dataset);
}
