import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defaultQuery, type Query } from '../../../contract/query.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { drawProfile } from '../../../testing/drawn-profile.ts';
import { buildLanes } from './lanes.ts';
import { buildLaneStacks, frameLimit } from './stacks.ts';
import { depthLimit } from './timed-frames.ts';

const wait = 'System.Private.CoreLib!System.Threading.Monitor.Wait';

const lanesOf = (dataset: Dataset, columns: number, changes: Partial<Query> = {}, page = {}) =>
  buildLanes(dataset, { ...defaultQuery, ...changes }, { offset: 0, limit: 30, columns, ...page });
const stacksOf = (dataset: Dataset, columns: number, changes: Partial<Query> = {}, id = '1') =>
  buildLaneStacks(dataset, { ...defaultQuery, ...changes }, { id, columns });
const asText = ({ frames, methods }) =>
  frames.map(({ method, from, to, inclusive }) => `${methods[method].label} ${from}-${to}: ${Math.round(inclusive)}`);

test('a lane has each state where it was, whichever state is chosen', () => {
  const dataset = {
    ...drawProfile(`Main;Work 15\nMain;${wait} 20\nMain;Work 5`),
    runtime: { gcs: [], jit: [], threadPool: [], counters: [], pauses: [{ startMs: 8, durationMs: 4 }] },
  };
  const { rows, paused } = lanesOf(dataset, 4, { state: 'idle' });
  expect(rows[0].layers).toEqual([
    { state: 'running', total: 20, amounts: [10, 5, 0, 5] },
    { state: 'blocked', total: 20, amounts: [0, 5, 10, 5] },
  ]);
  expect(paused).toEqual([2, 2, 0, 0]);
  expect(lanesOf(dataset, 2, { range: [10, 20] })).toMatchObject({
    startMs: 10,
    endMs: 20,
    paused: [2, 0],
    rows: [{ layers: [{ amounts: [5, 0] }, { amounts: [0, 5] }] }],
  });
});

test('the busiest threads come first, and a zoom keeps their order and the open ones', () => {
  const dataset = drawProfile(`1: Main;${wait} 90\n1: Main;Work 10\n2: Work 50\n2: Work;${wait} 50\n3: Work 20`);
  const ids = (changes = {}, page = {}) => lanesOf(dataset, 10, changes, page).rows.map(({ id }) => id);
  expect(ids()).toEqual(['2', '3', '1']);
  expect(ids({}, { offset: 1, limit: 1 })).toEqual(['3']);
  expect(ids({ range: [90, 100] })).toEqual(['2', '1']);
  expect(ids({ range: [90, 100], lane: ['3'] })).toEqual(['2', '3', '1']);
  expect(ids({ thread: ['1', '3'] })).toEqual(['3', '1']);
  expect(ids({ focus: 'Main' })).toEqual(['1']);
});

test('stacks are in time order, under the stack filters', () => {
  const dataset = drawProfile('Main;A;Leaf 20\nMain;B;Leaf 10\nMain;A 10\n2: Other 40');
  expect(asText(stacksOf(dataset, 4))).toEqual([
    'Main 0-4: 40',
    'A 0-2: 20',
    'Leaf 0-2: 20',
    'B 2-3: 10',
    'Leaf 2-3: 10',
    'A 3-4: 10',
  ]);
  expect(asText(stacksOf(dataset, 4, { hide: ['A', 'B'] }))).toEqual(['Main 0-4: 40', 'Leaf 0-3: 30']);
  expect(asText(stacksOf(dataset, 4, { focus: 'A' }))).toEqual(['A 0-2: 20', 'Leaf 0-2: 20', 'A 3-4: 10']);
  expect(stacksOf(dataset, 4, { search: 'leaf' }).frames.filter(({ marked }) => marked)).toHaveLength(2);
  expect(stacksOf(dataset, 4, {}, '9')).toMatchObject({ frames: [], notices: ['This snapshot has no thread 9.'] });
});

test('a long row does not crowd out many short ones, and a frame counts only its own time', () => {
  const work = 'Main;Work;A 1\nMain;Work;B 1\n'.repeat(4);
  expect(asText(stacksOf(drawProfile(`Main;Sleep 2\n${work}`), 1))).toEqual([
    'Main 0-1: 10',
    'Work 0-1: 8',
    'A 0-1: 4',
  ]);
});

test('every column holds a whole stack that the thread had in it', () => {
  const stack = fc.array(fc.constantFrom('A', 'B', 'C'), { minLength: 1, maxLength: 4 }).map((each) => each.join(';'));
  const profiles = fc.array(fc.tuple(stack, fc.integer({ min: 1, max: 30 })), { minLength: 1, maxLength: 30 });
  fc.assert(
    fc.property(profiles, fc.integer({ min: 1, max: 60 }), fc.nat(20), (rows, columns, tenth) => {
      const dataset = drawProfile(rows.map((row) => row.join(' ')).join('\n'));
      const { startMs: starts, weight } = dataset.metrics[0].rows;
      const durationMs = dataset.description.durationMs;
      const { frames, methods, startMs, endMs } = stacksOf(dataset, columns, {
        range: [(durationMs * tenth) / 21, 999],
      });
      for (let column = 0; column < columns; column++) {
        const [from, to] = [column, column + 1].map((edge) => startMs + (edge * (endMs - startMs)) / columns);
        const there = rows.filter((_, row) => starts[row] < to - 1e-9 && starts[row] + weight[row] > from + 1e-9);
        const drawn = frames.filter((frame) => frame.from <= column && column < frame.to);
        expect(there.map(([names]) => names)).toContain(drawn.map(({ method }) => methods[method].label).join(';'));
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('events have no length, and waits may overlap', () => {
  const dataset = drawProfile('A 10\nB 10\nC 20');
  const [time] = dataset.metrics;
  const info = { id: 'other', label: 'Other', counts: 'none', pprofType: 'other' } as const;
  const events: Dataset = { ...dataset, metrics: [time, { info: { ...info, unit: 'bytes' }, rows: time.rows }] };
  expect(lanesOf(events, 8, { metric: 'other' }).rows[0].layers[0].amounts).toEqual([10, 0, 10, 0, 20, 0, 0, 0]);
  expect(asText(stacksOf(events, 8, { metric: 'other' }))).toEqual(['A 0-1: 10', 'B 2-3: 10', 'C 4-5: 20']);

  const rows = { ...time.rows, startMs: Float64Array.of(0, 0, 20) };
  const waits: Dataset = { ...dataset, metrics: [time, { info: { ...info, unit: 'milliseconds' }, rows }] };
  expect(stacksOf(waits, 4, { metric: 'other' })).toMatchObject({ hasOverlaps: true, total: 40 });
  expect(stacksOf(waits, 4).hasOverlaps).toBe(false);
});

test('the answer is bounded however deep and varied the stacks are', () => {
  const deep = stacksOf(drawProfile(`${'A;B;'.repeat(500)}C 5`), 10);
  expect([deep.frames.length, deep.isCut, deep.frames.at(-1).inclusive]).toEqual([depthLimit, true, 5]);

  const lines = Array.from({ length: 1000 }, (_, index) => `Main;M${index % 2};A;B;C;D;E 1`);
  const { frames, isCut } = stacksOf(drawProfile(lines.join('\n')), 1000);
  expect([frames.length <= frameLimit, isCut]).toEqual([true, true]);
  expect(frames.at(-1).to).toBe(1000);
  expect(frames.slice(1).every(({ parent, from, to }) => frames[parent].from <= from && to <= frames[parent].to)).toBe(
    true,
  );
});
