import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { defaultQuery, type Query } from '../../contract/query.ts';
import { SampleType, timeRows, type Dataset } from '../../model/dataset.ts';
import { drawProfile } from '../../testing/drawn-profile.ts';
import { corpus, examples, skipCorpus } from '../../testing/programs.ts';
import { committedRecording, openProfile } from '../../testing/recordings.ts';
import { runGate } from './gate.ts';
import { judgeChange } from './judgement.ts';

type Side = string | Dataset | (string | Dataset)[];
const runsOf = (before: Side, after: Side) => {
  const [was, is] = [before, after].map((side) =>
    [side].flat().map((run) => (typeof run === 'string' ? drawProfile(run) : run)),
  );
  return { before: was, after: is };
};

function judge(before: Side, after: Side, query: Partial<Query> = {}) {
  const judgement = judgeChange(runsOf(before, after), { ...defaultQuery, ...query });
  const { causes, change } = judgement;
  if (causes.length)
    expect(causes.reduce((sum, { amount }) => sum + amount, 0)).toBeCloseTo(change.after - change.before);
  return { ...judgement, named: causes.filter(({ isNoise }) => !isNoise).map(({ text }) => text.split(',')[0]) };
}

const sleep = 'System.Private.CoreLib!System.Threading.Thread.Sleep';
/** Six stages that each take this much longer. */
const stages = (factor: number, more = '') =>
  [1, 2, 3, 4, 5, 6].map((stage) => `Main;Stage${stage} ${1000 * factor}`).join('\n') + more;
const onMachine = (machineSpeed: number, text: string) => drawProfile(text, { machineSpeed, isWholeRun: true });

test.each([
  ['pass', 'fail', 'one method that grows while the total holds', 'A 9000\nB 1000', 'A 8000\nB 2000'],
  ['pass', 'fail', 'a fix that moves some work', 'Detect 3000\nClear 100', 'Detect 500\nClear 400'],
  ['pass', 'pass', 'growth below the limit', 'A 10000', 'A 10800'],
  ['pass', 'pass', 'growth that sampling explains', 'A 300', 'A 345'],
  ['pass', 'pass', 'a small method that doubles', 'A 10000\nB 200', 'A 10000\nB 400'],
  ['pass', 'pass', 'work that moved to a new method', 'A 10000', 'A 7000\nB 3000'],
  ['pass', 'pass', 'growth within the spread of the runs', ['A 8500', 'A 10000', 'A 11500'], 'A 12500'],
  ['fail', 'fail', 'the same growth over steady runs', ['A 9900', 'A 10000', 'A 10100'], ['A 12400', 'A 12600']],
  ['fail', 'fail', 'a fifth more in the only method', 'A 10000', 'A 12000'],
  ['fail', 'fail', 'work that a new method added', 'A 10000', 'A 10000\nB 2000'],
  ['fail', 'pass', 'a pause that was added', 'Main;A 10000', `Main;A 5000\nMain;Pause;${sleep} 2000\nMain;A 5000`],
  ['fail', 'pass', 'work that no longer runs in parallel', '1: A 5000\n2: A 5000', '1: A 10000'],
  ['fail', 'fail', 'a slowdown too large for thin data to hide', 'A 50', 'A 2000'],
  ['inconclusive', 'inconclusive', 'thin data', 'A 50', 'A 60'],
  ['inconclusive', 'inconclusive', 'unnamed frames', 'A 5000', '[unnamed frame] 9000'],
])('the gate says %s, and on running time %s, for %s', (overall, running, _, before, after) => {
  const verdictOn = (failOn?: ['running']) =>
    runGate(runsOf(before, after), defaultQuery, { limitPercent: 10, failOn }).verdict;
  expect([verdictOn(), verdictOn(['running'])]).toEqual([overall, running]);
});

test('each independent cause is named, and a method answers for what is spread over its callees', () => {
  const callees = (ms: number) => [1, 2, 3, 4, 5, 6].map((each) => `Main;Run;Export;Part${each} ${ms}`).join('\n');
  const before = `Main;Run;Parse 2000\nMain;Run;Price 2000\nMain;Run;Store 20000\n${callees(100)}`;
  const after = `Main;Run;Parse 5000\nMain;Run;Price 4500\nMain;Run;Retry;${sleep} 1500\nMain;Run;Store 20000\n${callees(400)}`;
  expect(judge(before, after)).toMatchObject({
    outcome: 'slower',
    named: ['computing in Parse', 'computing in Price', 'computing in Export', 'sleeping in Retry'],
  });
  expect(judge(after, before).sentence).toMatch(/^Faster by 26\.\d% .* computing in Parse \(−3\.00 s\)/);
});

test('a build that blocks its pool is not called faster than one that does not', () => {
  const threading = 'System.Private.CoreLib!System.Threading.';
  const pool = `${threading}PortableThreadPool+WorkerThread.WorkerThreadStart`;
  const handler = `${pool};${threading}ThreadPoolWorkQueue.Dispatch;Microsoft.AspNetCore.Server.Kestrel.Core!Microsoft.AspNetCore.Server.Kestrel.Core.Internal.Http.HttpProtocol+<ProcessRequests>d__1.MoveNext;Quote`;
  const service = (work: string, coreCount: number) =>
    drawProfile(
      [1, 2].flatMap((thread) => Array(20).fill(`${thread}: ${handler}${work}\n${thread}: ${pool} 10`)).join('\n'),
      { coreCount, isWholeRun: true },
    );
  const compared = (cores: number) => [service(`;${sleep} 100`, cores), service(' 200', cores)] as const;
  expect(judge(...compared(2), { scale: 'absolute' })).toMatchObject({
    outcome: 'unclear',
    doubts: [expect.stringMatching(/^The earlier build blocked/)],
  });
  expect(judge(...compared(16), { scale: 'absolute' }).outcome).toBe('slower');
});

test('an async method is one owner, whichever of its two functions is on the stack', () => {
  expect(judge('Store.Load 3000\nTax 3000', 'Store+<Load>d__3.MoveNext 3000\nTax 4500').named).toEqual([
    'computing in Tax',
  ]);
});

describe('an async program', () => {
  const threading = 'System.Private.CoreLib!System.Threading.';
  const pool = `${threading}PortableThreadPool+WorkerThread.WorkerThreadStart`;
  const awaiter = 'System.Private.CoreLib!System.Runtime.CompilerServices.TaskAwaiter.GetResult';
  const main = (ms: number) => `1: Program.<Main>;${awaiter};${threading}Tasks.Task.InternalWait ${ms}`;
  const parked = (ms: number) => `2: ${pool};${threading}LowLevelLifoSemaphore.WaitForSignal ${ms}`;
  const step = (ms: number) => `2: ${pool};${threading}ThreadPoolWorkQueue.Dispatch;Import ${ms}m`;
  function run(...rows: string[]) {
    const profile = drawProfile(rows.join('\n'), { isWholeRun: true });
    timeRows(profile).sampleType = Uint8Array.from(rows, (row) =>
      row.endsWith('m') ? SampleType.onCpu : SampleType.offCpu,
    );
    return profile;
  }

  test('lasts as long as Main, wherever its few samples fall', () => {
    const early = run(main(9000), step(300), parked(1000), step(300), parked(7400));
    const late = run(main(9000), step(300), parked(8400), step(300));
    expect(judge(early, late)).toMatchObject({ outcome: 'same', change: { before: 9000, after: 9000 } });
  });

  test('has ended when it waits for a core on its way out', () => {
    const queued = run(main(9000), step(300), parked(9700), step(1));
    timeRows(queued).sampleType[3] = SampleType.preempted;
    expect(judge(run(main(9000), step(300)), queued).change).toMatchObject({ before: 9000, after: 9000 });
  });

  test("answers for the pool's spinning between its steps", () => {
    const spin = `2: ${pool};${threading}LowLevelLifoSemaphore.Wait;${threading}LowLevelSpinWaiter.Wait 4000m`;
    const { named } = judge(run(main(1000), step(1000)), run(main(5000), step(500), spin, step(500)));
    expect(named).toEqual(['spinning in Import']);
  });
});

test('the same work on more threads is faster', () => {
  expect(judge('1: A 10000', '1: A 5000\n2: A 5000')).toMatchObject({
    outcome: 'faster',
    named: ['more threads working at once in A'],
  });
});

test('work that lost its second thread did not become slower, even under another caller', () => {
  const parallel = [1, 2].map((thread) => `${thread}: ByTile;Render;Blur 2000\n${thread}: ByTile;Render;Zip 3000`);
  expect(judge(parallel.join('\n'), 'ByRegion;Render;Blur 4000\nByRegion;Render;Zip 6000').named).toEqual([
    'fewer threads working at once in Render',
  ]);
});

describe('work that only moved', () => {
  const count = 'System.Linq!System.Linq.Enumerable.Count';
  test.each([
    ['to a renamed method', 'Main;Old 5000', 'Main;New 5000'],
    ['to a method that is no longer inlined', 'Main;Rank 5000', 'Main;Rank;Score 4800\nMain;Rank 200'],
    [
      'between callers of one library',
      `Main;A;${count} 4000\nMain;B;${count} 1000`,
      `Main;A;${count} 1000\nMain;B;${count} 4000`,
    ],
    ['to two new methods', `Main;Old;${count} 5000`, `Main;One;${count} 3000\nMain;Two;${count} 2000`],
  ])('%s is no cause, and hides none', (_, before, after) => {
    const rest = (ms: number) => `\nMain;Store ${ms}`;
    expect(judge(before + rest(3000), after + rest(3000))).toMatchObject({ outcome: 'same', named: [] });
    expect(judge(before + rest(3000), after + rest(5000))).toMatchObject({
      outcome: 'slower',
      named: ['computing in Store'],
    });
  });

  test('leaves what it gained on the way', () => {
    const { causes, sentence } = judge('Main;Old 5000\nMain;Store 3000', 'Main;New 7000\nMain;Store 3000');
    expect(causes[0]).toMatchObject({ amount: 2000, text: 'computing in New, net of −5.00 s in Old' });
    expect(sentence).toMatch(/The cause is computing in New \(\+2\.00 s\)\.$/);
  });

  test('is not assumed of two methods that have nothing in common', () => {
    expect(judge('Main;A 6000\nMain;B 2000', 'Main;A 3000\nMain;B 4900').named).toEqual([
      'computing in A',
      'computing in B',
    ]);
  });
});

test('a method that a library emitted belongs to its caller', () => {
  const reading = (ms: number) => `Main;Load;dynamicClass.Deserialize ${ms}`;
  expect(judge(reading(3000), reading(5000)).causes[0].method).toBe('Load');
});

describe("the machine's speed", () => {
  const slowed = 1.5 ** 0.9;
  test('is no change, whether it was measured or shows in all methods', () => {
    const measured = judge(onMachine(75, stages(1)), onMachine(50, stages(slowed)));
    expect(measured).toMatchObject({
      outcome: 'same',
      named: [],
      sentence: expect.stringMatching(/on a machine that was .* slower/),
    });
    expect(judge(stages(1), stages(1.3))).toMatchObject({ outcome: 'same', named: [] });
  });

  test('includes the time that its host took, which looks like waiting', () => {
    const [steady, stalled] = [
      'Main;A 10000',
      'Main;A 5000\nMain;A;System.Private.CoreLib!System.Threading.WaitHandle.WaitOne 2000\nMain;A 5000',
    ];
    expect([0, 0.15].map((stolenShare) => judge(steady, drawProfile(stalled, { stolenShare })).outcome)).toEqual([
      'slower',
      'same',
    ]);
  });

  test('neither hides a slowdown nor excuses one', () => {
    const hidden = judge(onMachine(50, stages(slowed)), onMachine(75, stages(1, '\nMain;Audit 1200')));
    expect(hidden).toMatchObject({
      outcome: 'slower',
      named: ['computing in Audit'],
      sentence: expect.stringMatching(/^Slower by 20\.0%/),
    });
    expect(hidden.change.after).toBeLessThan(hidden.change.before);
    expect(judge(onMachine(75, stages(1)), onMachine(75, stages(1.3))).outcome).toBe('slower');
  });
});

describe('where the amounts of work differ', () => {
  const stretch = (text: string) => drawProfile(text, { isWholeRun: false });
  test.each([
    ['in length', stretch('A 3000'), stretch('A 9000'), /of a longer run/],
    ['within a fixed time', stretch('A 3000\nB 3000'), stretch('A 1500\nB 4500'), /busy throughout/],
    ['in all methods', stages(1), stages(3), /Nearly all code took 3\.00 times/],
  ])('%s, it is unclear', (_, before, after, doubt) => {
    expect(judge(before, after)).toMatchObject({ outcome: 'unclear', doubts: [expect.stringMatching(doubt)] });
    expect(judge(before, after, { scale: 'absolute' }).outcome).not.toBe('unclear');
  });

  test('a benchmark goes by its operations, and not by its warm-up', () => {
    const benchmark = (warmUpMs: number, operations: number): Dataset => ({
      ...drawProfile(`WarmUp ${warmUpMs}\nWork 5000`),
      measuredMs: [[warmUpMs, warmUpMs + 5000, operations]],
    });
    expect(judge(benchmark(500, 1000), benchmark(9000, 2500))).toMatchObject({
      outcome: 'faster',
      change: { scale: 'per-operation', before: 5, after: 2 },
    });
    expect(
      runGate(runsOf(benchmark(500, 2500), benchmark(500, 1000)), defaultQuery, {
        limitPercent: 10,
        failOn: ['running'],
      }).verdict,
    ).toBe('fail');
    expect(judge(benchmark(500, 1000), benchmark(500, 0)).doubts).toEqual([
      expect.stringContaining('how many operations'),
    ]);
  });

  test.skipIf(skipCorpus)("BenchmarkDotNet's own trace has its operations", async () => {
    const trace = await openProfile(join(corpus, 'nettrace', 'net10-activity.nettrace'));
    expect(judge(trace, trace).change.scale).toBe('per-operation');
  });

  test('a service goes by its requests, and its findings are new or gone', async () => {
    const [healthy, faulty] = await Promise.all(
      [committedRecording('healthy-service'), join(examples, 'orders-service.nettrace.gz')].map(openProfile),
    );
    const slower = judge(healthy, faulty, { request: 'GET /orders' });
    expect(slower).toMatchObject({ outcome: 'slower', change: { scale: 'per-request' } });
    expect(slower.findings).toContainEqual(expect.objectContaining({ change: 'new', kind: 'repeated-calls' }));
    expect(judge(faulty, healthy, { request: 'GET /orders' }).findings).toContainEqual(
      expect.objectContaining({ change: 'gone', kind: 'repeated-calls' }),
    );
    expect(judge(faulty, stretch('Idle 3000')).doubts).toEqual([expect.stringContaining('has no requests')]);
    expect(judge(faulty, faulty)).toMatchObject({ outcome: 'same', named: [] });
  });
});

describe('a biased recording against an exact one', () => {
  const biased = drawProfile('Main;Copy 900\nMain;Cosines 100', { sampler: 'runtime' });
  const exact = (text: string) => drawProfile(text, { sampler: 'perf' });
  const verdictOf = (after: Dataset) =>
    runGate(runsOf(biased, after), defaultQuery, { limitPercent: 10, failOn: ['running'] }).verdict;

  test('names no method, and says why', () => {
    const after = exact('Main;Copy 100\nMain;Cosines 900');
    expect(judge(biased, after)).toMatchObject({
      outcome: 'same',
      named: [],
      warnings: [expect.stringContaining('biased')],
    });
    expect(verdictOf(after)).toBe('pass');
  });

  test('fails when the total grew, but not for the threads that only the exact one sees', () => {
    expect(verdictOf(exact('Main;Copy 1000\nMain;Cosines 900'))).toBe('fail');
    expect(verdictOf(exact('Main;Cosines 1000\n2: [JIT threads];native![JIT compiler] 600'))).toBe('pass');
  });
});

test('heaps differ by their roots', async () => {
  const [before, after] = await Promise.all(
    ['before', 'after'].map((name) => openProfile(join(examples, `heap-${name}.gcdump`))),
  );
  expect(judge(before, after)).toMatchObject({
    outcome: 'slower',
    named: ['objects held by the static field OrderService.Products'],
  });
  expect([judge(after, before).outcome, judge(after, after).outcome]).toEqual(['faster', 'same']);
});

test.each([
  ['heap-after.gcdump', 'Only one side holds a heap'],
  ['deadlock.stacks.json', 'only the stacks of one moment'],
])('%s is not compared with a recording', async (name, message) => {
  const other = await openProfile(join(examples, name));
  expect(() => judge(other, 'A 5')).toThrow(message);
  expect(() => judge('A 5', other)).toThrow(message);
});
