import { expect, test } from 'vitest';
import { defaultQuery } from '../../../contract/query.ts';
import { timeRows, type Dataset } from '../../../model/dataset.ts';
import { runQuery } from '../../../queries/run.ts';
import { drawProfile, ownTimes } from '../../../testing/drawn-profile.ts';
import { findingsOf } from '../../../testing/findings.ts';
import { summarize } from '../../views/overview/summary.ts';

const core = 'System.Private.CoreLib!System.';
const wait = `${core}Threading.Monitor.Wait`;
const dispatch = `${core}Threading.ThreadPoolWorkQueue.Dispatch`;

const stateOf = (dataset: Dataset, label: string) =>
  (['running', 'blocked', 'idle', 'unknown'] as const).filter((state) => label in ownTimes(dataset, { state })).join();

const noEvents = { gcs: [], pauses: [], jit: [], threadPool: [], counters: [] };
const withCpuCounter = (dataset: Dataset, percent: number): Dataset => ({
  ...dataset,
  runtime: {
    ...noEvents,
    counters: [
      { name: 'cpu-usage', displayName: '', unit: '%', timeMs: [1000, 2000, 3000], values: [0, percent, percent] },
    ],
  },
});

test.each([
  ['unknown', 'a long stay in native code', '1: Burn 3000m\n2: X 3000e'],
  ['running', 'brief stays in native code', Array(200).fill('Burn 5m\nX 1e').join('\n')],
  ['running', 'managed code that never moves', 'X 3000m'],
  ['unknown', 'a stack that never moves, where every sample is external', '1: X 3000e\n2: A 1500e\n2: B 1500e'],
  ['running', 'a stack that moves, where every sample is external', 'X 1500e\nB 1500e'],
  ['running', "a profiler's leaf of the user's, which would show a native call", 'X 3000'],
])('%s: %s', (state, _, stacks) => {
  expect(stateOf(drawProfile(stacks), 'X')).toBe(state);
});

test('native code that only computes is running, however long it takes', () => {
  expect(
    stateOf(
      drawProfile('1: Burn 100m\n2: Pack;System.IO.Compression!Interop+ZLib.Deflate 3000e'),
      'Interop.ZLib.Deflate',
    ),
  ).toBe('running');
});

test.each([
  ['blocked', `${dispatch};Lib!System.Data.Read;${wait}`],
  ['idle', `Program.<Main>$;Microsoft.AspNetCore!Microsoft.AspNetCore.Builder.WebApplication.Run;${wait}`],
  ['idle', `Program.<Main>;${wait}`],
])('a wait is %s in %s', (state, stack) => {
  expect(stateOf(drawProfile(`${stack} 100`), 'Monitor.Wait')).toBe(state);
});

test.each([
  ['blocked', 140],
  ['running', 3],
])('taking a lock whose wait was inlined is %s in stays of %d ms', (state, stayMs) => {
  const turn = `Register;${core}Threading.ReaderWriterLockSlim.TryEnterWriteLockCore ${stayMs}e\nRegister 20e`;
  expect(stateOf(drawProfile(Array(20).fill(turn).join('\n')), 'ReaderWriterLockSlim.TryEnterWriteLockCore')).toBe(
    state,
  );
});

test('the CPU counter and the number of cores settle what they can', () => {
  const dataset = drawProfile('1: Burn 100m\n2: X 3000e', { coreCount: 4 });
  expect([1, 12, 28].map((percent) => stateOf(withCpuCounter(dataset, percent), 'X'))).toEqual([
    'blocked',
    'unknown',
    'running',
  ]);
  const pollers = Array.from({ length: 7 }, (_, thread) => `${thread + 2}: X 3000e`).join('\n');
  expect([2, 8].map((coreCount) => stateOf(drawProfile(`1: Burn 100m\n${pollers}`, { coreCount }), 'X'))).toEqual([
    'blocked',
    'unknown',
  ]);
});

test('a wait that the runtime reported is blocked, though no frame shows it', () => {
  const dataset = drawProfile('1: X 3000e\n2: Burn 100m');
  const { node, thread, weight, startMs } = timeRows(dataset);
  const info = { ...dataset.metrics[0].info, id: 'contention', hasStates: false, timesWaits: true };
  dataset.metrics.push({
    info,
    rows: {
      node: node.slice(0, 1),
      thread: thread.slice(0, 1),
      weight: weight.slice(0, 1),
      startMs: startMs?.slice(0, 1),
    },
  });
  expect(stateOf(dataset, 'X')).toBe('blocked');
});

test('unknown time is marked, ranks apart, and gives a finding that orders nothing', () => {
  const dataset = drawProfile('1: Burn 2000m\n2: Solve 3000e');
  const graph = runQuery('graph', [dataset], { ...defaultQuery, state: 'all' }, {});
  expect(graph.methods.filter(({ isUnknown }) => isUnknown).map(({ label }) => label)).toEqual(['Solve']);
  expect(runQuery('overview', [dataset], defaultQuery, {}).unknown).toMatchObject({
    total: 3000,
    rows: [{ method: { label: 'Solve' } }],
  });
  expect(runQuery('report', [dataset], defaultQuery, {}).markdown).toMatch(
    /## Unknown time\n\n3\.00 s .*solver.*dotflame record/,
  );
  expect(findingsOf(dataset)).toMatchObject([
    { title: expect.stringMatching(/^Burn takes 100%/), isUncertain: false },
    {
      title: expect.stringMatching(/^Solve .* cannot tell/),
      isUncertain: true,
      advice: expect.stringMatching(/^A recording by/),
    },
  ]);
});

test.each([
  ['', `1: Burn 3000m\n2: Park;${wait} 3000e\n3: Park;${wait} 3000e`],
  ['state=blocked', `Burn 100m\nFetch;${wait} 2900e`],
  ['state=unknown', 'Burn 100m\nSolve 2900e'],
  ['', `Rest;${wait} 8000e\nSpike 1500m`],
  ['', `Burn 100m\nNext;${core}Threading.SemaphoreSlim.Wait 2900e`],
])('the page opens on "%s" (%#)', (opening, stacks) => {
  expect(summarize(drawProfile(stacks)).opening).toBe(opening);
});
