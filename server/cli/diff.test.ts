import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dotflame, tempFolder } from '../testing/programs.ts';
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
    /^\*\*Failed: .* in `HotLoop\.Compress`/,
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

test('a method that grows while the total falls a little fails, with a word on runs of a fixed time', async () => {
  const [before, after] = ['Main;Discount 9000\nMain;Tax 1000\n', 'Main;Discount 6000\nMain;Tax 3000\n'].map(
    (stacks) => {
      const file = join(tempFolder(), 'run.collapsed');
      writeFileSync(file, stacks);
      return file;
    },
  );
  expect(await dotflame(['diff', before, after, '--fail-over', '10'])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('WARNING: The total fell.'),
  });
  expect((await dotflame(['diff', base, slow, '--fail-over', '250'])).stdout).not.toContain('The total fell.');
});
