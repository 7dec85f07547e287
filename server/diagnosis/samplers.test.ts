import { describe, expect, test } from 'vitest';
import { parseQuery } from '../contract/query.ts';
import { SampleType, timeRows, type Dataset } from '../model/dataset.ts';
import { ask, drawProfile, ownTimes, withClocks } from '../testing/drawn-profile.ts';
import { applyClocks } from '../analysis/derive/clocks/apply-clocks.ts';
import { buildHotspots } from '../analysis/views/tables/hotspots.ts';
import { findingsOf } from '../testing/findings.ts';

type Sampler = Dataset['description']['sampler'];

const core = 'System.Private.CoreLib!System.';
const copy = `${core}Array.Copy;${core}Buffer.BulkMoveWithWriteBarrier`;
const poll = `${core}Threading.Thread.PollGC`;
const findings = (stacks: string, sampler: Sampler) => findingsOf(drawProfile(stacks, { sampler }));
const summaries = (stacks: string, sampler: Sampler) =>
  findings(stacks, sampler).map(({ kind, isUncertain }) => kind + (isUncertain ? '?' : ''));
const often = (stacks: string) => Array(20).fill(stacks).join('\n');

test.each<[Sampler, boolean, Record<string, number>]>([
  ['runtime', false, { Work: 10 }],
  ['runtime', true, { 'Buffer.BulkMoveWithWriteBarrier': 4, 'Thread.PollGC': 6 }],
  ['perf', false, { 'Buffer.BulkMoveWithWriteBarrier': 4, 'Thread.PollGC': 6 }],
  [undefined, false, { 'Buffer.BulkMoveWithWriteBarrier': 10 }],
])('with the sampler %s and showGcPolls %s, own times are %j', (sampler, showGcPolls, expected) => {
  const profile = drawProfile(`Work;${copy} 4\nWork;${copy};${poll} 6`, { sampler });
  expect(ownTimes(profile, { showGcPolls })).toEqual(expected);
});

describe("under the runtime's sampler", () => {
  test.each([
    ['a poll and its helper', `Main;Copy;${copy};${poll} 500\nMain;Copy;${copy} 400\nMain;Hash 100`],
    ['the method itself, in one unbroken run', 'Main;Copy 970m\nMain;Cosines 30m'],
    ['one call of the framework, by two paths', `Main;Copy;${core}A.B 450\nMain;Copy;${core}C.D;${core}A.B 450`],
  ])('time in %s could be the bias, and the finding says what would tell', (_, stacks) => {
    expect(findings(stacks, 'runtime')).toMatchObject([
      {
        title: expect.stringMatching(/^Copy takes .* safe points/),
        advice: expect.stringContaining('dotflame record on Linux'),
        isUncertain: true,
      },
    ]);
    expect(summaries(stacks, 'perf')).toEqual(['dominant-method']);
  });

  test('time in many places is blamed, on the method of the user and not on the largest place', () => {
    const stacks = `Main;Load;${core}List.Grow;${copy} 450\nMain;Load;${core}A.Read 250\nMain;Load 200\nMain 100`;
    expect(findings(stacks, 'runtime')).toMatchObject([
      { title: expect.stringMatching(/^Load takes 90/), isUncertain: false },
    ]);
  });

  const log = 'Microsoft.Extensions.Logging!Microsoft.Extensions.Logging.LoggerExtensions.LogInformation';
  const regex = 'System.Text.RegularExpressions!System.Text.RegularExpressions.Regex..ctor';
  test.each([
    ['logging', log],
    ['recompilation', regex],
  ])('%s needs the same evidence', (kind, call) => {
    const onePlace = often(`Main;Work;${call};${copy} 90\nMain 10`);
    const spread = often(`Main;Work;${call};${copy} 45\nMain;Work;${call};${core}A.B 45\nMain 10`);
    expect([summaries(onePlace, 'runtime'), summaries(spread, 'runtime'), summaries(onePlace, 'perf')]).toEqual([
      [`${kind}?`],
      [kind],
      [kind],
    ]);
  });
});

describe('under an exact sampler', () => {
  test.each([
    [
      'Main;Cosines;native![libm.so.6];native!cos 300\nMain;Cosines 100\nMain;A 290\nMain;B 290\nMain 20',
      'Cosines takes 40.0% of the running time (400 ms), mostly in [libm.so.6]',
    ],
    [
      `Main;Zip;${core}Deflater.Deflate;native![libz.so] 400\nMain;A 290\nMain;B 290\nMain 20`,
      'Zip takes 40.0% of the running time (400 ms), mostly in Deflater.Deflate and there in [libz.so]',
    ],
    [
      `Main;Purge;${core}GC.Collect;native![Garbage collection] 800\nMain 200`,
      'Forced collections: Purge asks for them, and collections cost the threads 800 ms',
    ],
  ])('native frames count for the method above them (%#)', (stacks, title) => {
    const runtime = {
      gcs: [{ startMs: 0, generation: 2, reason: 'Induced' }],
      pauses: [{ startMs: 0, durationMs: 800 }],
      jit: [],
      threadPool: [],
      counters: [],
    };
    const profile = { ...drawProfile(stacks, { sampler: 'perf' }), runtime };
    const found = findingsOf(profile);
    expect(found).toMatchObject([{ title, isUncertain: false }]);
    const view = ask(profile, parseQuery(new URLSearchParams(found[0].query)));
    const { rows } = buildHotspots(...view, 'inclusive', { offset: 0, limit: 10 });
    expect(rows.map(({ method }) => method.label)).toContain(/(\w+) (takes|asks)/.exec(title)[1]);
  });

  test('the caller of an unnamed frame is not blamed for the native code beneath it', () => {
    expect(summaries('Main;[unnamed frame];native![libm.so.6] 3000m\nMain 10m', 'perf')).toEqual([]);
  });

  /** Its rows are on a core, as a clock says. */
  function drawRunning(stacks: string): Dataset {
    const profile = drawProfile(stacks, { sampler: 'perf' });
    timeRows(profile).sampleType = new Uint8Array(timeRows(profile).node.length).fill(SampleType.onCpu);
    return profile;
  }

  test("the pool's spinning follows from a job's steps only where there is much of it, and bears out no biased sample", () => {
    const pool = `${core}Threading.PortableThreadPool+WorkerThread.WorkerThreadStart`;
    const drawn = (spinMs: number) =>
      drawRunning(
        `${pool};${core}Threading.LowLevelSpinWaiter.Wait ${spinMs}\n${pool};${core}Threading.ThreadPoolWorkQueue.Dispatch;Step 1000`,
      );
    expect(findingsOf(drawn(200))).toMatchObject([{ method: 'Step', consequences: [] }]);
    const much = drawn(900);
    expect(findingsOf(much)).toMatchObject([
      { method: 'Step', isUncertain: false, consequences: [{ kind: 'spinning' }] },
    ]);
    const biased = { ...much, description: { ...much.description, sampler: 'runtime' } };
    expect(findingsOf(biased)).toMatchObject([{ method: 'Step', isUncertain: true }]);
  });

  test("the pool's spinning counts where its wait was inlined", () => {
    const pool = `${core}Threading.PortableThreadPool+WorkerThread.WorkerThreadStart`;
    expect(findingsOf(drawRunning(`${pool};native![kernel] 900\nWork 100`))).toMatchObject([{ kind: 'spinning' }]);
  });

  test('native threads count with the frames beneath them', () => {
    const profile = withClocks(drawRunning('[native threads];native![libsolver.so] 1000'), { 1: Array(20).fill(50) });
    timeRows(profile).takenAtMs = timeRows(profile).startMs;
    expect(findingsOf(applyClocks(profile))).toMatchObject([
      { kind: 'native-threads', title: expect.stringContaining('100%') },
    ]);
  });

  test('a thread that moves only between native frames is stuck', () => {
    const wait = `${core}Threading.Monitor.Enter_Slowpath`;
    expect(summaries(often(`A;${wait};native!futex 150\nA;${wait};native!poll 50`), 'perf')).toEqual(['stuck']);
  });
});
