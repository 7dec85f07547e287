import { expect, test } from 'vitest';
import { CounterHistory } from '../capture/counter-history.ts';
import { residentBytes } from '../contract/memory.ts';

type Megabytes = Record<string, (second: number) => number>;

/** Watches for a minute. The runtime gives some counters in MB and the others in bytes. */
function watch(counters: Megabytes) {
  const history = new CounterHistory();
  for (let second = 0; second < 60; second++)
    for (const [name, valueAt] of Object.entries(counters)) {
      const provider = name.startsWith('resident') ? 'Dotflame-Recorder' : 'System.Runtime';
      const value = valueAt(second) * (/^(gc-|working)/.test(name) ? 1 : 1e6);
      const intervalMs = name.endsWith('allocated') ? 1000 : undefined;
      history.add({ provider, name, displayName: '', unit: '', tags: '', intervalMs, timeMs: second * 1000, value });
    }
  const { memory, symptoms } = history.summarize(1000, false);
  return { memory: memory?.last, symptom: symptoms.find(({ kind }) => kind === 'native-growth') };
}

const measured: Megabytes = {
  'gc-heap-size': () => 10,
  'resident-heap': () => 12,
  'resident-heap-committed': () => 16,
};
const native = (valueAt: Megabytes[string]): Megabytes => ({ ...measured, 'resident-native': valueAt });

test.each<[string, boolean, Megabytes]>([
  ['a steady leak', true, native((second) => 10 + second)],
  ['a leak that began lately', true, native((second) => 10 + 5 * Math.max(0, second - 45))],
  ['a leak beside a large buffer', true, native((second) => 10 + 2 * second + (second % 3 ? 0 : 200))],
  ['threads that never end', true, { ...native(() => 10), 'resident-stacks': (second) => second }],
  ['a leak that has stopped', false, native((second) => 10 + 5 * Math.min(second, 40))],
  ['a cache that fills ever more slowly', false, native((second) => 200 * (1 - Math.exp(-second / 15)))],
  ['one late step', false, native((second) => (second > 50 ? 300 : 10))],
  ['memory that finalizers free now and then', false, native((second) => 10 + 10 * (second % 20))],
  ['a program that loads code', false, { ...native((second) => 10 + second), 'resident-code': (second) => second / 2 }],
  ["the GC's tables", false, { ...native((second) => 10 + second), 'resident-heap': (second) => 12 + 100 * second }],
])('%s is native growth: %s', (_, grows, counters) => expect(!!watch(counters).symptom).toBe(grows));

test("the runtime's counters alone give an estimate, which adds up to the working set", () => {
  const { memory, symptom } = watch({
    'working-set': (second) => 100 + 2 * second,
    'gc-committed': () => 50,
    'gc-heap-size': () => 35,
    'gen-2-size': () => 40,
    'gc-fragmentation': () => 25,
  });
  expect(memory).toMatchObject({ alive: 30e6, garbage: 5e6, free: 15e6, native: 168e6, isEstimate: true });
  expect(memory && residentBytes(memory)).toBe(218e6);
  expect(symptom).toMatchObject({ title: expect.stringMatching(/^Memory outside the managed heap/), next: 'heap' });
});

test('a managed leak is not native, though no collection has updated the committed size', () => {
  const heap = (second: number) => 5 + 3 * second;
  const { memory, symptom } = watch({
    'working-set': (second) => 40 + heap(second),
    'gc-committed': () => 0,
    'gc-heap-size': heap,
  });
  expect([memory?.native, symptom]).toEqual([40e6, undefined]);
});

test("nor is it with the runtime's meter, which gives the heap only as of the last collection", () => {
  const { memory, symptom } = watch({
    'dotnet.process.memory.working_set': (second) => 50 + 3 * second,
    'dotnet.gc.last_collection.memory.committed_size': () => 10,
    'dotnet.gc.last_collection.heap.size': () => 10,
    'dotnet.gc.heap.total_allocated': () => 3,
  });
  expect([memory?.native, symptom]).toEqual([40e6, undefined]);
});

test('a heap that outgrows what the recorder took for it is not native', () => {
  const heap = (second: number) => 16 + 10 * second;
  const { memory, symptom } = watch({
    ...native((second) => 10 * second),
    'working-set': (second) => 40 + heap(second),
    'gc-committed': heap,
    'gen-2-size': heap,
  });
  expect([memory?.isEstimate, memory?.native, symptom]).toEqual([true, 40e6, undefined]);
});
