import { expect, test } from 'vitest';
import { durationMs } from './record-duration.ts';

test.each([
  ['30s', 30],
  ['1m30s', 90],
  ['500ms', 0.5],
  ['00:00:30', 30],
  ['00:00:01.5', 1.5],
  ['00:30', 1800],
  ['00:00:01:05', 65],
  ['1.01:00:00', 90_000],
  ['2d', 172_800],
])('%s is %d s', (text, seconds) => expect(durationMs(text)).toBe(seconds * 1000));

test.each(['', '0s', '-5s', 'soon', '5s later', '1:2:3:4:5'])('refuses "%s"', (text) =>
  expect(() => durationMs(text)).toThrow('Use a time'),
);

test('a bare number is refused, and the message names its seconds', () =>
  expect(() => durationMs('30')).toThrow('30s'));
