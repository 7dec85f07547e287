import { expect, test } from 'vitest';
import { defaultQuery, type Query } from '../../../contract/query.ts';
import { ask, drawProfile, graphAsText } from '../../../testing/drawn-profile.ts';
import { stateTotals } from '../../derive/states/totals.ts';
import { buildHotspots } from '../../views/tables/hotspots.ts';
import { buildGraph } from '../tree/graph.ts';

const core = (name: string) => `System.Private.CoreLib!System.${name}`;
const drawn = (stacks: string, query: Partial<Query> = {}) =>
  graphAsText(buildGraph(...ask(drawProfile(stacks), query)))
    .slice(1)
    .join('|')
    .replace(/ {2}/g, '>');

test.each([
  ['running', `App.Work;${core('SpanHelpers.Memmove')}`],
  ['running', 'App.Work;[Native code]'],
  [
    'running',
    `App.Work;${core('Threading.Tasks.Task.InternalWaitCore')};${core('Threading.Tasks.Task.WrappedTryRunInline')};App.Task`,
  ],
  [
    'running',
    `${core('Threading.PortableThreadPool+WorkerThread.WorkerThreadStart')};${core('Threading.ThreadPoolWorkQueue.Dispatch')}`,
  ],
  ['running', `${core('GC.RunFinalizers')};App.Handle.Finalize`],
  ['running', '[unnamed frame]'],
  ['blocked', `App.Work;${core('Threading.Thread.Sleep')};[Native code]`],
  ['blocked', `App.Work;${core('Threading.Monitor.Enter_Slowpath')}`],
  ['blocked', 'App.Work;System.Private.CoreLib!Interop+Sys.<PRead>g____PInvoke|1_0'],
  ['blocked', `App.Work;${core('IO.RandomAccess.ReadAtOffset')};[unnamed frame]`],
  ['idle', core('Threading.PortableThreadPool+WorkerThread.WorkerThreadStart')],
  ['idle', `${core('Threading.TimerQueue.TimerThread')};${core('Threading.WaitHandle.WaitOneNoCheck')}`],
  [
    'idle',
    `${core('GC.RunFinalizers')};${core('Gen2GcCallback.Finalize')};${core('Buffers.SharedArrayPool`1[System.Char].Trim')}`,
  ],
  ['idle', '[Native or optimized code]'],
  ['idle', ''],
])('a thread is %s in %s', (state, stack) => {
  expect(stateTotals(drawProfile(`${stack} 5`, { format: 'dtp' }), defaultQuery)).toEqual({
    running: 0,
    blocked: 0,
    unknown: 0,
    preempted: 0,
    idle: 0,
    [state]: 5,
  });
});

test('GC polls are folded into their caller, unless asked for', () => {
  const stacks = `Work;${core('Threading.Thread.<PollGC>g__PollGCWorker|67_0')} 6\nWork 4`;
  expect(drawn(stacks)).toBe('>Work 10 (10 own)');
  expect(drawn(stacks, { showGcPolls: true })).toBe('>Work 10 (4 own)|>>Thread.PollGC.PollGCWorker 6 (6 own)');
});

test("the assembly that holds Main is the user's, even under a library's name", () => {
  const stacks = 'Sentry.Sample!Program.<Main>$;Sentry!Sentry.Hub.Flush 5';
  expect(drawn(stacks, { justMyCode: true })).toBe('>Program.Main 5 (5 own)');
});

test('plumbing is folded, and an awaiter is not charged to the method that it awaited', () => {
  const stacks = `${core('Threading.ThreadPoolWorkQueue.Dispatch')};A+<Pay>d__1.MoveNext;${core('Threading.Tasks.Task.RunContinuations')};A+<Shop>d__2.MoveNext 9
    ${core('Threading.ExecutionContext.RunInternal')};A+<Pay>d__1.MoveNext 2
    ${core('Threading.ThreadPoolWorkQueue.Dispatch')} 1`;
  expect(drawn(stacks)).toBe('>A.Shop 9 (9 own)|>A.Pay 2 (2 own)|>[only folded frames] 1 (1 own)');
  expect(drawn(stacks, { showPlumbing: true })).toContain('>>>Task.RunContinuations 9|>>>>A.Shop 9');
});

test('an async method is one frame, whether its stub started it or the pool resumed it', () => {
  const start = core('Runtime.CompilerServices.AsyncMethodBuilderCore.Start');
  const stacks = `A.Pay(int32);${start};A+<Pay>d__1.MoveNext;Sign 5
    ${core('Threading.ThreadPoolWorkQueue.Dispatch')};A+<Pay>d__1.MoveNext;Sign 3
    A.Pay(int32) 1`;
  expect(drawn(stacks)).toBe('>A.Pay 8|>>Sign 8 (8 own)|>A.Pay 1 (1 own)');
  expect(drawn(stacks, { focus: 'A.Pay' })).toBe(drawn(stacks));
  expect(drawn(stacks, { focus: 'A.Pay(int)' })).toBe('>A.Pay 6 (1 own)|>>A.Pay 5|>>>Sign 5 (5 own)');
  expect(drawn(stacks, { showPlumbing: true })).toContain('>A.Pay 6 (1 own)|>>AsyncMethodBuilderCore.Start 5');
  // Neither an overload that iterates over its namesake, nor a caller whose stub was inlined, is a stub.
  expect(drawn('A.Items(int32);A+<Items>d__1.MoveNext 2')).toBe('>A.Items 2|>>A.Items 2 (2 own)');
  expect(drawn(`A.Shop;${start};A+<Pay>d__1.MoveNext 2`)).toBe('>A.Shop 2|>>A.Pay 2 (2 own)');
});

const stacks = `Main;A;System.Linq!L1;System.Linq!L2;B 4\nMain;A;B;A;C 3\nMain;System.Linq!L1;System.Linq!L2 2`;

test.each<[Partial<Query>, string]>([
  [{ focus: 'B' }, '>B 7 (4 own)|>>A 3|>>>C 3 (3 own)'],
  [{ hide: ['A', 'L2'] }, '>Main 9|>>L1 6 (2 own)|>>>B 4 (4 own)|>>B 3|>>>C 3 (3 own)'],
  [{ fold: ['system.linq'], hide: ['A'] }, '>Main 9|>>L1 6 (2 own)|>>>B 4 (4 own)|>>B 3|>>>C 3 (3 own)'],
  [{ justMyCode: true }, '>Main 9 (2 own)|>>A 7|>>>B 7 (4 own)|>>>>A 3|>>>>>C 3 (3 own)'],
  [{ justMyCode: true, collapseRecursion: true }, '>Main 9 (2 own)|>>A 7|>>>B 4 (4 own)|>>>C 3 (3 own)'],
  [
    { justMyCode: true, mine: ['System'], notMine: ['App'] },
    '>L1 6|>>L2 6 (6 own)|>[only folded frames] 3|>>Main 3 (3 own)',
  ],
  [{ range: [3, 5], justMyCode: true }, '>Main 2|>>A 2|>>>B 2 (1 own)|>>>>A 1|>>>>>C 1 (1 own)'],
  [{ direction: 'bottom-up', focus: 'B' }, '>B 4 (4 own)|>C 3|>>A 3|>>>B 3 (3 own)'],
])('%j', (query, expected) => {
  expect(drawn(stacks, query)).toBe(expected);
});

test('measured iterations cut samples at their edges', () => {
  const profile = {
    ...drawProfile('Warm 10\nWork 10'),
    measuredMs: [
      [9, 12],
      [15, 30],
    ] as [number, number][],
  };
  expect(graphAsText(buildGraph(...ask(profile, { measured: true })))).toEqual([
    '(all) 8',
    '  Work 7 (7 own)',
    '  Warm 1 (1 own)',
  ]);
});

test('a filter that cannot apply says so', () => {
  const [view] = ask(drawProfile(stacks), { hide: ['Nothing'], thread: ['9'], fold: ['Nowhere'], measured: true });
  expect(view.notices.map(({ message }) => message).join(' ')).toMatch(
    /no thread 9.*no BenchmarkDotNet.*no method "Nothing".*no assembly "Nowhere"/,
  );
});

test("a hidden method's calls are not added to its caller's", () => {
  const { rows } = buildHotspots(
    ...ask(drawProfile('Main 1\nMain;A 50', { counts: 'calls' }), { hide: ['A'] }),
    'exclusive',
    { offset: 0, limit: 5 },
  );
  expect(rows).toMatchObject([{ exclusive: 51, count: 1 }]);
});
