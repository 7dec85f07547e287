import { expect, test } from 'vitest';
import { parseCondition } from '../contract/condition.ts';
import { CounterHistory, historyLimits } from './counter-history.ts';
import { holdTest } from './trigger.ts';

const counter = { provider: 'System.Runtime', displayName: '', unit: '', tags: '' };

test('two days of readings with ever new tags leave a bounded history', () => {
  const history = new CounterHistory();
  for (let second = 0; second < 2 * 86_400; second++) {
    history.add({ ...counter, name: 'cpu-usage', timeMs: second * 1000, value: 1 });
    history.add({ ...counter, name: 'orders', tags: `user=${second >> 4}`, timeMs: second * 1000, value: 1 });
  }
  const points = history.series.flatMap(({ values }) => values).length;
  expect(points / (historyLimits.keptMs / 1000)).toBeCloseTo(2, 1);
});

test.each([
  ['calm', { 'cpu-usage': () => 20, 'threadpool-queue-length': () => 2 }, []],
  ['one burst', { 'cpu-usage': (second: number) => (second > 57 ? 100 : 1) }, []],
  ['a busy program', { 'cpu-usage': () => 95, 'threadpool-queue-length': () => 500 }, ['cpu default']],
  ['a starved pool', { 'cpu-usage': () => 3, 'threadpool-queue-length': () => 500 }, ['queue stacks']],
  ['a rising heap', { 'gen-2-size': (second: number) => 5e7 + second * 1e6 }, ['heap-growth heap']],
  ['a heap that collections bring back', { 'gen-2-size': (second: number) => 5e7 + (second % 15) * 1e7 }, []],
])('the symptoms of %s', (_, counters, expected) => {
  const history = new CounterHistory();
  for (let second = 0; second < 60; second++)
    for (const [name, valueAt] of Object.entries(counters))
      history.add({ ...counter, name, timeMs: second * 1000, value: valueAt(second) });
  expect(history.summarize(1000, false).symptoms.map(({ kind, next }) => `${kind} ${next}`)).toEqual(expected);
});

test('a condition that must hold starts anew after a reading below it', () => {
  const hasHeld = holdTest({ condition: parseCondition('memory > 1.5 GB'), holdMs: 3000 });
  const values = [2e9, 2e9, 1e9, 2e9, 2e9, 2e9];
  const answers = values.map((value, second) =>
    hasHeld({ name: '', unit: '', timeMs: [second * 1000], values: [value] }, 1000),
  );
  expect(answers).toEqual([false, false, false, false, false, true]);
});
