import { corpus, skipCorpus } from './programs.ts';

/** Vitest counts skipped tests, but does not say why. */
export function teardown(): void {
  if (skipCorpus) console.warn(`The tests on the corpus were skipped, since ${corpus} is absent: see docs/corpus.md.`);
}
