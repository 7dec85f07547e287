import { expect, test } from 'vitest';
import { formatChange } from './format-change.ts';

test('one sample in a million is a change, and a rounding error is none', () => {
  const scale = { unit: 'samples', scale: 'absolute' } as const;
  expect([formatChange(1e6, 1e6 + 1, scale), formatChange(0.3, 0.1 + 0.2, scale)]).toEqual(['+1', '0']);
});
