import { expect, test } from 'vitest';
import { findGaps } from './series.ts';

test.each([
  ['a pause in the requests', [0, 1000, 2000, 32_000, 33_000], [[2000, 32_000]]],
  ['two lone requests', [0, 30_000], [[0, 30_000]]],
  ['a long interval, with one late reading', [0, 60_000, 190_000, 240_000], []],
])('the gaps of %s', (_, timeMs, gaps) => expect(findGaps(timeMs)).toEqual(gaps));
