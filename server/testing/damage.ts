import { expect } from 'vitest';
import { DotflameError } from '../contract/errors.ts';
import { checkDataset } from '../model/check.ts';
import { readBytes } from './read-text-support.ts';

/** Cuts and alters a file at seeded places. Only a sound dataset or a refusal may come of it. */
export function expectDamageSurvived(content: Buffer | string): void {
  const intact = Buffer.from(content);
  let seed = 1;
  const below = (limit: number): number => (seed = (seed * 48_271) % 2_147_483_647) % limit;
  const outcomes = new Set<string>();
  for (let round = 0; round < 600; round++) {
    const bytes = Buffer.from(intact.subarray(0, round % 3 ? undefined : below(intact.length)));
    for (let left = round % 3; left > 0; left--) bytes[below(bytes.length)] = below(256);
    try {
      checkDataset(readBytes(bytes));
      outcomes.add('opened');
    } catch (error) {
      outcomes.add(error instanceof DotflameError && error.code === 'unreadable' ? 'refused' : `${round}: ${error}`);
    }
  }
  expect([...outcomes].sort()).toEqual(['opened', 'refused']);
}
