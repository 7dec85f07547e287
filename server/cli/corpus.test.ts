import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { summarizeRuntime } from '../analysis/views/overview/runtime.ts';
import { sumColumn } from '../analysis/support/sums.ts';
import { defaultQuery } from '../contract/query.ts';
import { findMetric } from '../model/dataset.ts';
import { corpus, dotflame, dotflameJson, skipCorpus } from '../testing/programs.ts';
import { openProfile } from '../testing/recordings.ts';

const expected = (name: string) => JSON.parse(readFileSync(join(corpus, 'expected', name), 'utf8'));
const parse = (file: string) => dotflameJson('parse', join(corpus, file), '--top', '1000000', '--max-depth', '1');
const manifest = skipCorpus
  ? []
  : readFileSync(join(corpus, 'MANIFEST.tsv'), 'utf8')
      .split('\n')
      .map((line) => line.split('\t')[0]);
const near = (value: number, tolerance = 0.002) =>
  expect.toSatisfy((actual: number) => Math.abs(actual - value) <= tolerance, `near ${value}`);

describe.skipIf(skipCorpus)('the corpus, through the whole product', () => {
  test('holds the seven dotTrace snapshots', () => {
    expect(manifest.filter((file) => file.endsWith('.dtp'))).toHaveLength(7);
  });

  test.each(manifest.filter((file) => file.endsWith('.dtp')))('%s', async (file) => {
    const { kind, totalMs, threads, methods } = expected(`${basename(file)}.json`);
    const { snapshot, callTree, hotspots } = await parse(file);
    expect(snapshot).toMatchObject({
      payloadType: kind,
      threadCount: threads.length,
      nodeCount: threads.reduce((sum, { nodes }) => sum + nodes, 0),
    });
    expect(callTree.inclusiveTime).toEqual(near(totalMs));

    const inOrder = (rows) =>
      rows.toSorted((a, b) => a[0].localeCompare(b[0]) || a[1] - b[1] || a[2] - b[2] || a[3] - b[3]);
    const wanted = methods
      .filter(({ module }) => module)
      .map((row) => [
        `${row.module}!${row.name}`,
        row.inclusiveMs,
        row.exclusiveMs,
        kind === 'tracing' ? row.count : null,
      ]);
    const actual = hotspots.inclusive.map((row) => [
      `${row.module}!${row.name}`,
      row.inclusiveTime,
      row.exclusiveTime,
      row.callCount,
    ]);
    expect(inOrder(actual)).toEqual(
      inOrder(wanted).map(([name, inclusive, exclusive, calls]) => [name, near(inclusive), near(exclusive), calls]),
    );
  });

  test('a .NET Core 2.0 trace is refused for its version', async () => {
    const result = await dotflame([
      'parse',
      join(corpus, 'nettrace', 'eventpipe-dotnetcore2.0-linux-objver2.netperf.zip'),
    ]);
    expect(result).toMatchObject({ exitCode: 65, stderr: expect.stringMatching(/\.NET Core 2/) });
  });

  test('the first finding of nbody.dtp leads to Body.ToString', async () => {
    const { stdout } = await dotflame(['report', join(corpus, 'dtp', 'sampling-2025', 'nbody.dtp')]);
    expect(stdout).toMatch(/## Findings\s+1\. .*Body\.ToString/);
  });

  test.each([
    ['dtp/sampling-2024/before.dtp', /1\. \*\*TokenChannel.*SetToken/],
    ['nettrace/net10-threadpool.nettrace', /StarveThreadPool.*\n +- The thread pool starved/],
    ['nettrace/net10-wait.nettrace', /^(?!.*(First calls|UniqueProgramName))/s],
  ])('the findings of %s match %s', async (file, expected) => {
    expect((await dotflame(['report', join(corpus, file)])).stdout.split('## Where it went')[0]).toMatch(expected);
  });

  test('a pool thread that has left managed code is idle, not running in the last method that it was seen in', async () => {
    const file = join(corpus, 'nettrace', 'dotnet-5.0-SampleProfiler-webapp.golden.nettrace');
    const ownMs = async (state: string) =>
      (await dotflameJson('top', file, '--json', '--state', state, '--filter', 'EnsureThreadRequested')).rows[0]
        .exclusive;
    // One thread sits in an unnamed frame for the whole 26 s.
    expect((await dotflameJson('top', file, '--json')).total).toBeLessThan(5000);
    expect(await ownMs('all')).toBeGreaterThan(2000);
    expect(await ownMs('running')).toBeLessThan(300);
  });

  const traces = skipCorpus ? [] : Object.entries(expected('traces.json'));
  test.each(traces.filter(([, { events }]) => events))('the event counts of %s', async (file, { events, samples }) => {
    const profile = await openProfile(join(corpus, file));
    const countOf = (metric: string) => sumColumn(findMetric(profile, metric)?.rows.count ?? []);
    const { gc, jit, threadPool } = summarizeRuntime(profile, defaultQuery);
    const counts = {
      gc: gc.count,
      jit: jit.count,
      tpadjust: threadPool.count,
      alloctick: countOf('allocations'),
      contention: countOf('contention'),
      wait: countOf('wait'),
      exc: countOf('exceptions'),
    };
    expect(Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0))).toEqual(events);
    expect(countOf('time')).toBe(samples);
  });

  test.each(traces)(
    '%s',
    async (file, { totalMs = 0, threadsWithTime, topExclusive = [], complete, lostEvents, samples }) => {
      const { snapshot, callTree, hotspots } = await parse(file);
      expect(callTree.inclusiveTime).toEqual(near(totalMs));
      if (threadsWithTime !== undefined) expect(snapshot.threadCount).toBe(threadsWithTime);
      for (const { name, ms } of topExclusive) {
        const overloads = hotspots.exclusive.filter((row) => row.name === name);
        expect(
          overloads.reduce((sum, row) => sum + row.exclusiveTime, 0),
          name,
        ).toEqual(near(ms));
      }
      const warnings = snapshot.warnings.join('\n');
      expect(/truncated/i.test(warnings)).toBe(complete === false);
      if (lostEvents) expect(warnings.replaceAll(',', '')).toContain(String(lostEvents));
      if (samples === 0) expect(warnings).toMatch(/no .*samples/i);
    },
  );
});
