import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseQuery } from '../contract/query.ts';
import { ask, drawProfile } from '../testing/drawn-profile.ts';
import { dotflameJson, tempFolder, writeDtp } from '../testing/programs.ts';
import { committedRecording, openProfile } from '../testing/recordings.ts';
import { buildHotspots } from '../analysis/views/tables/hotspots.ts';
import { findingsOf } from '../testing/findings.ts';

test.each([
  ['hot-loop', 'HotLoop.Checksum'],
  ['sync-over-async', 'SyncOverAsync.LoadPrice'],
  ['lock', 'ContendedLock.UpdateLedger'],
  ['lock-sampler', 'ContendedLock.UpdateLedger'],
  ['allocations', 'AllocationStorm.BuildLabels'],
  ['exceptions', 'ExceptionStorm.ParseQuantity'],
])('the first finding of a real %s run names %s, and so does the view that it links to', async (scenario, planted) => {
  const profile = await openProfile(committedRecording(scenario));
  const [first] = findingsOf(profile);
  expect(first.title).toContain(planted);
  const { rows, total } = buildHotspots(...ask(profile, parseQuery(new URLSearchParams(first.query))), 'inclusive', {
    offset: 0,
    limit: 50,
  });
  expect(rows.find(({ method }) => method.label === planted)?.inclusive).toBeGreaterThan(total / 2);
});

test('the first row for a hot loop among idle threads is the loop, though most thread time is waiting', async () => {
  const file = committedRecording('hot-loop');
  const [running, all] = [
    await dotflameJson('top', file, '--json'),
    await dotflameJson('top', file, '--json', '--state', 'all'),
  ];
  expect(running.rows[0].name).toBe('Workload.Scenarios.HotLoop.Checksum');
  expect(running.total).toBeLessThan(all.total / 3);
});

test('a healthy run raises no alarm', async () => {
  expect(findingsOf(await openProfile(committedRecording('healthy')))).toEqual([]);
});

test('a trace without samples opens on its allocations', async () => {
  const file = committedRecording('allocations-no-samples');
  expect(await dotflameJson('top', file, '--json')).toMatchObject({ metric: 'allocations', unit: 'bytes' });
  expect((await dotflameJson('top', file, '--json', '--types')).rows[0].name).toMatch(/^System\./);
});

test('a Debug build is a finding, and a Release build is not', async () => {
  const kinds = async (...flags: string[]) =>
    findingsOf(
      await openProfile(await writeDtp(join(tempFolder(), 'x.dtp'), 'Main;App!App.Program.Main() 900', ...flags)),
    ).map(({ kind }) => kind);
  expect(await kinds('--debug-build')).toContain('debug-build');
  expect(await kinds()).not.toContain('debug-build');
});

const taskWait = 'System.Private.CoreLib!System.Threading.Tasks.Task.InternalWaitCore';

test.each([
  [
    'Main waiting for its task',
    `Program.Main;${taskWait} 500\nProgram.Main;${taskWait.replace('InternalWaitCore', 'WaitAllBlockingCore')} 500`,
  ],
  ['the main thread waiting out the run', `Program.Main;Host.Run;${taskWait} 1000`],
  [
    'the wait inside Parallel.For',
    `Job.Run;System.Threading.Tasks.Parallel!System.Threading.Tasks.Parallel.For;${taskWait} 1000`,
  ],
])('%s is not sync over async', (_, stacks) => {
  expect(findingsOf(drawProfile(stacks))).toEqual([]);
});

const framework = (name: string) => `System.Private.CoreLib!System.${name}`;

test.each([
  [
    `Main;Print;${framework('Pool.Rent')} 400\nMain;Print;Pad;${framework('Pool.Rent')} 100\nMain;Print 280\nMain 220`,
    'Print takes 78.0% of the running time (780 ms), mostly in Pool.Rent',
    780,
  ],
  [
    `Main;Set;${framework('A.ToList')} 290\nMain;Set;${framework('A.Copy')} 280\nMain;Set;Log 100\nMain 250\nOther 80`,
    'Set takes 67.0% of the running time (670 ms), 43.3% of it in A.ToList',
    670,
  ],
])("a dominant method's figures are those of the view that it links to (%#)", (stacks, title, shownMs) => {
  const profile = drawProfile(stacks);
  const [finding] = findingsOf(profile);
  const query = parseQuery(new URLSearchParams(finding.query));
  const { scopeTotal, rows } = buildHotspots(...ask(profile, query), 'exclusive', { offset: 0, limit: 1 });
  expect([finding.title, scopeTotal, rows[0].method.origin]).toEqual([title, shownMs, 'framework']);
});

test('a handful of counted samples is no evidence', () => {
  const kinds = (stacks: string) => findingsOf(drawProfile(stacks, { timeUnit: 'samples' })).map(({ kind }) => kind);
  expect([kinds('Main;A 10'), kinds('Main;A 100')]).toEqual([[], ['dominant-method']]);
});

test('one short pause is no GC pressure, however many threads it stops', () => {
  const kinds = (durationMs: number) => {
    const gcs = [{ startMs: 0, generation: 0, reason: 'AllocSmall' }];
    const runtime = { gcs, pauses: [{ startMs: 0, durationMs }], jit: [], threadPool: [], counters: [] };
    const profile = drawProfile('Main;Order;native![Garbage collection] 400\nMain;Order 100', { sampler: 'perf' });
    return findingsOf({ ...profile, runtime }).map(({ kind }) => kind);
  };
  expect(kinds(45)).not.toContain('gc');
  expect(kinds(400)).toEqual(['gc']);
});

test('the collections that building a regular expression sets off are its cost', () => {
  const building = 'Main;Find;System.Text.RegularExpressions!System.Text.RegularExpressions.Regex..ctor';
  const round = `${building} 4\n${building};native![Garbage collection] 11\nMain;Find 4\nMain 1`;
  expect(findingsOf(drawProfile(Array(100).fill(round).join('\n'), { sampler: 'perf' }))).toMatchObject([
    { kind: 'recompilation', consequences: [{ kind: 'gc' }] },
  ]);
});

test('a file that counts samples gets no finding in seconds', () => {
  const stacks = 'Main;Order;native![Garbage collection] 4000\nMain;Order 1000\nMain 10';
  expect(findingsOf(drawProfile(stacks, { timeUnit: 'samples' }))[0].title).toMatch(/cost the threads 4,000 samples$/);
});

test('compiling and pauses are booked from runtime events, and a starved pool alone is no cause', () => {
  const jit = { startMs: 0, durationMs: 600, name: 'A.B', module: 'App', signature: '()' };
  const runtime = {
    gcs: Array.from({ length: 8 }, (_, index) => ({ startMs: index, generation: 0, reason: 'AllocSmall' })),
    pauses: [{ startMs: 600, durationMs: 300 }],
    jit: [false, true].map((isBackground) => ({ ...jit, isBackground })),
    threadPool: [7, 8, 9].map((threads) => ({ startMs: 5, threads, reason: 'Starvation' })),
    counters: [],
  };
  expect(findingsOf({ ...drawProfile('Main;Load 1000m'), runtime })).toMatchObject([
    { title: 'First calls: 600 ms go to compiling, against 400 ms in your code', impact: { amount: 600, share: 0.6 } },
    {
      title: 'GC pressure: Load allocates, and collections cost the threads 300 ms (0 of 8 are full)',
      impact: { share: 0.4 },
    },
  ]);
});
