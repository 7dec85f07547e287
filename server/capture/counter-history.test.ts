import { expect, test } from 'vitest';
import { parseCondition } from '../contract/condition.ts';
import { CounterHistory, historyLimits } from './counter-history.ts';
import { holdTest } from './trigger.ts';

const counter = { provider: 'System.Runtime', displayName: '', unit: '', tags: '' };
const finished = 'threadpool-completed-items-count';
const onFourCores = (cpu: number, workItems: number) => ({
  'cpu-usage': () => cpu,
  'dotnet.process.cpu.count': () => 4,
  [finished]: () => workItems,
});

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
  ['a thread that spins on a crowded machine', onFourCores(10, 0), ['cpu default']],
  ['light work', onFourCores(10, 200), []],
  ['a starved pool', { 'cpu-usage': () => 3, 'threadpool-queue-length': () => 500 }, ['queue stacks']],
  ['a rising heap', { 'gen-2-size': (second: number) => 5e7 + second * 1e6 }, ['heap-growth heap']],
  [
    'a leak that few collections show',
    { 'gen-2-size': () => 2e6, 'gen-1-size': (second: number) => [4e6, 15e6, 52e6][Math.floor(second / 25)] },
    ['heap-growth heap'],
  ],
  ['a cache that fills once', { 'gen-1-size': (second: number) => 1e6 + Math.min(second, 15) * 1e7 }, []],
  ['a heap that collections bring back', { 'gen-2-size': (second: number) => 5e7 + (second % 15) * 1e7 }, []],
])('the symptoms of %s', (_, counters, expected) => {
  const history = new CounterHistory();
  for (let second = 0; second < 60; second++)
    for (const [name, valueAt] of Object.entries(counters))
      history.add({
        ...counter,
        name,
        timeMs: second * 1000,
        value: valueAt(second),
        intervalMs: name === finished ? 1000 : undefined,
      });
  expect(history.summarize(1000, false).symptoms.map(({ kind, next }) => `${kind} ${next}`)).toEqual(expected);
});

test.each([
  ['requests that pile up', (second: number) => [second, 10, 0], 'Requests in progress rose from 0 to 59 in 59.0 s'],
  ['a stall', (second: number) => [4, second < 40 ? 10 : 0, 0], 'No request has ended for 20.0 s, with 4 in progress'],
  ['failures', () => [1, 9, 1], '10% of the requests end with a status of 500 or above'],
  ['load that comes and goes', (second: number) => [second % 20, 10, 0], undefined],
])('a service with %s', (_, valuesAt, title) => {
  const history = new CounterHistory();
  for (let second = 0; second < 60; second++) {
    const [active, ...ended] = valuesAt(second);
    const reading = { ...counter, provider: 'Microsoft.AspNetCore.Hosting', timeMs: second * 1000 };
    history.add({ ...reading, name: 'http.server.active_requests', value: active });
    for (const [index, status] of [200, 503].entries()) {
      const tags = `http.response.status_code=${status},Statistic=count`;
      history.add({ ...reading, name: 'http.server.request.duration', tags, intervalMs: 1000, value: ended[index] });
    }
  }
  expect(history.summarize(1000, false).symptoms.at(0)?.title).toBe(title);
});

test('a condition that must hold starts anew after a reading below it', () => {
  const hasHeld = holdTest({ condition: parseCondition('memory > 1.5 GB'), holdMs: 3000 });
  const values = [2e9, 2e9, 1e9, 2e9, 2e9, 2e9];
  const answers = values.map((value, second) =>
    hasHeld({ name: '', unit: '', timeMs: [second * 1000], values: [value] }, 1000),
  );
  expect(answers).toEqual([false, false, false, false, false, true]);
});
