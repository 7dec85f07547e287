import { expect, test } from 'vitest';
import type { Resource } from '../contract/schemas/stacks.ts';
import { followWaits } from './wait-graph.ts';

/** Thread N waits for resource N, which these threads hold. */
const cyclesOf = (holders: number[][], needs: Resource['needs'] = 'all', timed = -1): number[][] =>
  followWaits({
    threads: holders.map((_, id) => ({ id, wait: { resource: id, hasTimeout: id === timed } })),
    awaiting: [],
    resources: holders.map((threads) => ({ kind: 'lock', type: '', isInferred: false, threads, chains: [], needs })),
  }).cycles;

test('a holder that goes on ends a wait that needs one, but not a wait that needs all', () => {
  const holders = [[2, 1], [0], []];
  expect([cyclesOf(holders, 'all'), cyclesOf(holders, 'one')]).toEqual([[[0, 1]], []]);
  expect(cyclesOf([[2, 1], [0], [0]], 'one')).toEqual([[0, 2]]);
});

test('a time-out or an unknown holder in a cycle ends it, and a time-out behind it does not', () => {
  const holders = [[1], [2], [1]];
  expect([cyclesOf(holders, 'all', 2), cyclesOf(holders, 'unknown')]).toEqual([[], []]);
  expect(cyclesOf(holders, 'all', 0)).toEqual([[1, 2]]);
});

test('a long queue behind a deadlock is not in it', () => {
  expect(cyclesOf(Array.from({ length: 100_000 }, (_, id) => [Math.min(id + 1, 99_999)]))).toEqual([[99_999]]);
});
