import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defaultQuery, type Query } from '../../../contract/query.ts';
import { checkDataset } from '../../../model/check.ts';
import { findMetric, timeRows } from '../../../model/dataset.ts';
import { runQuery } from '../../../queries/run.ts';
import { drawProfile, ownTimes, withClocks } from '../../../testing/drawn-profile.ts';
import { findingsOf } from '../../../testing/findings.ts';
import { stateTotals } from '../states/totals.ts';
import { sumColumn } from '../../support/sums.ts';
import { applyClocks } from './apply-clocks.ts';

const sleep = 'System.Private.CoreLib!System.Threading.Thread.Sleep';
const repeat = (times: number, lines: string) => Array(times).fill(lines).join('\n');
const steady = (intervals: number, ms: number) => Array(intervals).fill(ms);
const measured = (...parts: Parameters<typeof withClocks>) => applyClocks(withClocks(...parts));

test('the clock decides what ran, whatever the frames are called', () => {
  const dataset = measured(drawProfile(`1: Poll 1000e\n2: Spin;${sleep} 1000e\n3: Solve 1000e\n4: Burn 1000m`), {
    1: steady(20, 0),
    2: steady(20, 45),
    3: steady(20, 50),
    4: steady(20, 30),
  });
  expect(ownTimes(dataset)).toEqual({ Solve: 1000, 'Thread.Sleep': 900, Burn: 600 });
  expect(ownTimes(dataset, { state: 'blocked' })).toEqual({ Poll: 1000, 'Thread.Sleep': 100 });
  expect(ownTimes(dataset, { state: 'preempted' })).toEqual({ Burn: 400 });
  expect(ownTimes(dataset, { metric: 'cpu' })).toEqual(ownTimes(dataset));
});

test('managed samples get the time first, even when their work fell into another interval', () => {
  const dataset = measured(drawProfile(repeat(10, 'Work 10m\nRead 90e')), { 1: steady(20, 5) });
  expect(ownTimes(dataset)).toEqual({ Work: 100 });
});

test('a thread that has a core for half of the time runs its native code for half of it too', () => {
  const profile = drawProfile(repeat(50, 'Work 10m\nHash 10e'));
  const dataset = measured(profile, { 1: steady(20, 25) }, { runQueueMs: 25 });
  expect(ownTimes(dataset)).toEqual({ Work: 250, Hash: 250 });
  expect(ownTimes(dataset, { state: 'blocked' })).toEqual({});
});

test('native work is told from a native wait on the same thread', () => {
  // Each turn is 70 ms of work and 130 ms of waiting, so that half of the work shares its interval with the wait.
  const cpu = Array.from({ length: 40 }, (_, interval) => [50, 20, 0, 0][interval % 4]);
  const times = ownTimes(measured(drawProfile(repeat(10, 'Compress 70e\nRead 130e')), { 1: cpu }));
  expect(times.Compress).toBeGreaterThan(690);
  expect(times.Read ?? 0).toBeLessThan(10);
});

test('threads without stacks make the total that of the process', () => {
  const dataset = drawProfile('1: Burn 1000m');
  dataset.threads.push(
    { id: '2', name: '', systemKind: 'gc' },
    { id: '3', name: '', systemKind: 'profiler' },
    { id: '4', name: '', systemName: 'rdk:broker1' },
  );
  const clocks = { 1: steady(20, 50), 2: steady(20, 10), 3: steady(20, 5), 4: steady(20, 1) };
  const page = { table: 'exclusive', offset: 0, limit: 9 } as const;
  const { total, outsideMethods } = runQuery(
    'hotspots',
    [withClocks(dataset, clocks, { endedMs: 2 })],
    { ...defaultQuery, metric: 'cpu' },
    page,
  );
  expect(total).toBeCloseTo(1360);
  expect(outsideMethods.map(({ name, exclusive }) => [name, Math.round(exclusive)])).toEqual([
    ['[GC threads]', 200],
    ['[profiler threads]', 100],
    ['[short-lived threads]', 40],
    ['[native threads]', 20],
  ]);
});

test('busy native threads are a finding, and too few cores a consequence', () => {
  const kinds = (options: object, native = 0) => {
    const dataset = drawProfile('1: Burn 2000m', { coreCount: 8, cpuLimit: 0.2 });
    dataset.threads.push({ id: '2', name: '' });
    const findings = findingsOf(measured(dataset, { 1: steady(40, 10), 2: steady(40, native) }, options));
    return findings.map((finding) => [finding, ...finding.consequences].map(({ kind }) => kind).join());
  };
  expect(kinds({}, 50)).toEqual(['native-threads', 'cpu-starved']);
  expect(kinds({ runQueueMs: 40 }, 1)).toEqual(['dominant-method,cpu-starved']);
  expect(kinds({ runQueueMs: 40, throttledMs: 40 })).toEqual(['dominant-method,throttled']);
});

test('snapshots are compared by their clocks only if both have them', () => {
  const plain = drawProfile('Burn 1000m');
  const [slow, quick] = [40, 20].map((ms) => withClocks(plain, { 1: steady(20, ms) }));
  const gate = (...runs: (typeof plain)[]) =>
    runQuery('gate', runs.toReversed(), defaultQuery, { limitPercent: 10, failOn: ['running'] });
  expect(gate(slow, quick)).toMatchObject({
    verdict: 'fail',
    stateSource: 'measured',
    total: { before: 400, after: 800 },
  });
  expect(gate(plain, quick)).toMatchObject({
    verdict: 'pass',
    stateSource: 'inferred',
    total: { before: 1000, after: 1000 },
  });

  const runningIn = (inferred: boolean) =>
    runQuery('threads', [quick], { ...defaultQuery, inferred }, { offset: 0, limit: 1 }).rows[0].total;
  const { inferred } = runQuery('compare/overview', [plain, quick], defaultQuery, {});
  expect([runningIn(false), runningIn(inferred)]).toEqual([400, 1000]);

  const saidOf = (before, after) =>
    runQuery('compare/graph', [before, after], defaultQuery, {})
      .noticeDetails.filter(({ code }) => code === 'states-inferred')
      .map(({ values }) => values.measuredSide);
  expect([saidOf(plain, quick), saidOf(quick, plain), saidOf(slow, quick), saidOf(plain, plain)]).toEqual([
    ['later'],
    ['earlier'],
    [],
    [],
  ]);
});

test("no time is lost or invented, and each thread's processor time is its clock's", () => {
  const row = fc.tuple(
    fc.constantFrom(1, 2, 3),
    fc.constantFrom('A', 'A;B', `A;${sleep}`, ''),
    fc.integer({ min: 1, max: 400 }),
    fc.constantFrom('m', 'e', 'a'),
  );
  const clock = fc.array(fc.oneof(fc.constant(0), fc.integer({ min: 0, max: 60 })), { minLength: 45, maxLength: 45 });
  fc.assert(
    fc.property(fc.array(row, { minLength: 1, maxLength: 40 }), clock, clock, clock, (rows, ...cpu) => {
      const recorded = drawProfile(
        rows.map(([thread, stack, weight, type]) => `${thread}: ${stack} ${weight}${type}`).join('\n'),
      );
      const dataset = measured(
        recorded,
        Object.fromEntries(recorded.threads.map(({ id }, index) => [id, cpu[index]])),
        { runQueueMs: 7 },
      );
      checkDataset(dataset);
      const all: Partial<Query> = { state: 'all' };
      expect(ownTimes(dataset, all)).toEqual(ownTimes(recorded, all));
      expect(sumColumn(timeRows(dataset).count ?? [])).toBe(sumColumn(timeRows(recorded).count ?? []));
      const { thread, weight } = findMetric(dataset, 'cpu')?.rows ?? timeRows(dataset);
      for (const index of recorded.threads.keys())
        expect(sumColumn(weight.filter((_, each) => thread[each] === index))).toBeCloseTo(sumColumn(cpu[index]), 2);
      expect(stateTotals(dataset, { ...defaultQuery, range: [0, 2250] }).running).toBeLessThan(sumColumn(weight) + 1);
    }),
    { seed: 11, numRuns: 200 },
  );
});
