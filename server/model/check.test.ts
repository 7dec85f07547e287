import { expect, test } from 'vitest';
import { drawProfile } from '../testing/drawn-profile.ts';
import { timeRows, type Clocks, type Dataset } from './dataset.ts';
import { fromStoredForm, toStoredForm } from './stored-form.ts';

function storeAndLoad(dataset: Dataset) {
  const { document, parts } = toStoredForm(dataset);
  return fromStoredForm(JSON.parse(JSON.stringify(document)), Uint8Array.from(Buffer.concat(parts)).buffer);
}

const clocksOf = (dataset: Dataset) => dataset.clocks as Clocks;

const sound = (): Dataset => ({
  ...drawProfile('1: Main;A;B 3\n1: Main;C 2\n2: Other 1'),
  clocks: {
    readings: { timeMs: Float64Array.of(0, 2, 5), processMs: Float64Array.of(2, 3, 0) },
    threads: { thread: Int32Array.of(0, 0), interval: Int32Array.of(0, 1), cpuMs: Float64Array.of(2, 3) },
  },
});

test('a sound dataset loads as it was stored, whatever its metrics are called', () => {
  const dataset = sound();
  const info = { id: 'inuse.space', label: 'In use', unit: 'bytes', counts: 'none', pprofType: 'inuse_space' } as const;
  dataset.metrics.push({ info, rows: timeRows(dataset) });
  expect(storeAndLoad(dataset)).toEqual(dataset);
});

test.each<[string, (dataset: Dataset) => unknown]>([
  ['depth-first order', ({ tree }) => (tree.parent[5] = 2)],
  ['depth-first order', ({ tree }) => (tree.parent[2] = 4)],
  ["a node's function is out of range", ({ tree }) => (tree.fn[1] = 99)],
  ['columns of functions differ', ({ functions }) => functions.module.pop()],
  ['a node of time is out of range', (dataset) => (timeRows(dataset).node[0] = 6)],
  ['a thread of time is out of range', (dataset) => (timeRows(dataset).thread[0] = -1)],
  ['a weight of time', (dataset) => (timeRows(dataset).weight[0] = NaN)],
  ['a weight of time', (dataset) => (timeRows(dataset).weight[0] = -1)],
  ['columns of time differ', (dataset) => (timeRows(dataset).count = new Uint32Array(1))],
  ['columns of clocks differ', (dataset) => (clocksOf(dataset).threads.runQueueMs = new Float64Array(1))],
  ['an amount of clocks', (dataset) => (clocksOf(dataset).readings.processMs[0] = NaN)],
  ['a thread of clocks', (dataset) => (clocksOf(dataset).threads.thread[0] = 2)],
  ['an interval of clocks', (dataset) => (clocksOf(dataset).threads.interval[1] = 2)],
  ['the clocks are not in time order', (dataset) => (clocksOf(dataset).readings.timeMs[1] = 6)],
  ["a thread's clocks are not", (dataset) => clocksOf(dataset).threads.interval.reverse()],
  ['same id', ({ metrics }) => metrics.push(metrics[0])],
])('a faulty one is refused on load: %s (%#)', (fault, damage) => {
  const dataset = sound();
  damage(dataset);
  expect(() => storeAndLoad(dataset)).toThrow(fault);
});
