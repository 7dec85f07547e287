import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dotflame, dotflameJson, tempFolder } from '../testing/programs.ts';
import { committedRecording } from '../testing/recordings.ts';

const [base, rerun, slow] = ['gate-base', 'gate-rerun', 'gate-slow'].map((name) => committedRecording(name));
const cut = join(tempFolder(), 'cut.nettrace');
writeFileSync(cut, readFileSync(base).subarray(0, 60_000));

test('a rerun passes', async () => {
  expect(await dotflame(['diff', base, rerun, '--fail-over', '250'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('Passed'),
  });
});

test('a planted slowdown fails and is named first', async () => {
  const { exitCode, stdout } = await dotflame([
    'diff',
    '--base',
    base,
    '--base',
    rerun,
    slow,
    '--fail-over',
    '250%',
    '--json',
  ]);
  expect([exitCode, JSON.parse(stdout).methods[0]]).toMatchObject([
    1,
    { name: 'Workload.Scenarios.HotLoop.Compress', isRegression: true },
  ]);
  expect((await dotflame(['diff', base, slow, '--fail-over', '250', '--markdown'])).stdout).toMatch(
    /^\*\*Slower by .* in HotLoop\.Compress.*\*\*Failed/s,
  );
  expect((await dotflame(['diff', base, slow])).exitCode).toBe(0);
});

test('the verdict outlasts a reader that has gone', async () => {
  const command = dotflame(['diff', base, slow, '--fail-over', '250'], { buffer: false });
  command.stdout.destroy();
  expect((await command).exitCode).toBe(1);
});

test('samples against milliseconds are compared as shares, and cannot say', async () => {
  const counted = join(tempFolder(), 'x.folded');
  writeFileSync(counted, 'Main;Work 5000\n');
  const { stdout, exitCode } = await dotflame(['diff', base, counted, '--fail-over', '10', '--json']);
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([3, { scale: 'shares', total: { before: 1, after: 1 } }]);
});

test('a recording that was truncated cannot say', async () => {
  expect(await dotflame(['diff', cut, slow, '--fail-over', '10'])).toMatchObject({
    exitCode: 3,
    stdout: expect.stringMatching(/truncated/),
  });
});

test('a recording without samples cannot say, whatever else it holds', async () => {
  const file = committedRecording('allocations-no-samples');
  expect((await dotflame(['diff', file, file, '--fail-over', '10'])).exitCode).toBe(3);
});

test('one snapshot is wrong usage', async () => {
  expect((await dotflame(['diff', base])).exitCode).toBe(2);
});

test('several runs of both sides are compared by type', async () => {
  const { outcome, methods } = await dotflameJson(
    'diff',
    base,
    rerun,
    '--new',
    slow,
    slow,
    '--group',
    'type',
    '--json',
  );
  expect([outcome, methods[0].name]).toEqual(['slower', 'Workload.Scenarios.HotLoop']);
});

test('a queue for the thread pool is pointed out', async () => {
  const file = committedRecording('starved-service');
  expect((await dotflame(['diff', file, file])).stdout).toContain('waited for a pool thread');
});
