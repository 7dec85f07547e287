import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { dotflame, tempFolder } from '../testing/programs.ts';
import { providers, recordWorkload } from '../testing/recordings.ts';

const [base, rerun, slow, cut] = ['base', 'rerun', 'slow', 'cut'].map((name) => join(tempFolder(), `${name}.nettrace`));

// The slowdown and the limit are far apart, so that a busy machine cannot change the verdicts.
beforeAll(async () => {
  for (const file of [base, rerun]) await recordWorkload(file, ['hot-loop', '--work', '150'], providers.sampler);
  await recordWorkload(slow, ['hot-loop', '--work', '150', '--slowdown', '1200'], providers.sampler);
  writeFileSync(cut, readFileSync(base).subarray(0, 60_000));
});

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

test('a recording that was cut short cannot say', async () => {
  expect(await dotflame(['diff', cut, slow, '--fail-over', '10'])).toMatchObject({
    exitCode: 3,
    stdout: expect.stringMatching(/cut short/),
  });
});

test('a recording without samples cannot say, whatever else it holds', async () => {
  const file = await recordWorkload(
    join(tempFolder(), 'x.nettrace'),
    ['allocations', '--seconds', '0.5'],
    providers.noSamples,
  );
  expect((await dotflame(['diff', file, file, '--fail-over', '10'])).exitCode).toBe(3);
});

test('one snapshot is wrong usage', async () => {
  expect((await dotflame(['diff', base])).exitCode).toBe(2);
});
