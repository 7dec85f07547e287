import { closeSync, existsSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { dotflame, dotflameJson, examples, shopStacks, tempFolder, writeDtp } from '../testing/programs.ts';

const shop = join(tempFolder(), 'shop.dtp');
beforeAll(() =>
  writeDtp(
    shop,
    `${shopStacks}\nMailer;Shop!Shop.Mail.Send();System.Private.CoreLib!System.Threading.Thread.Sleep(int32) 3000`,
  ),
);

test('top ranks running time by default', async () => {
  expect(await dotflameJson('top', shop, '-n', '2', '--json')).toMatchObject({
    metric: 'time',
    unit: 'milliseconds',
    total: 1000,
    rows: [
      {
        name: 'System.String.Concat',
        displayName: 'System.String.Concat(string[])',
        module: 'System.Private.CoreLib',
        inclusive: 350,
        exclusive: 350,
      },
      { displayName: 'Shop.Cart.Total(int)', inclusive: 650, exclusive: 300 },
    ],
  });
  expect((await dotflame(['top', shop])).stdout).toMatch(
    /^Running time: 1\.00 s \(thread time is 25\.0% running, 75\.0% blocked, 0\.0% idle; inferred\)/,
  );
});

test.each([
  [['--inclusive'], 'Shop.Program.Main', 1000],
  [['--state', 'blocked'], 'System.Threading.Thread.Sleep', 3000],
  [['--just-my-code'], 'Shop.Cart.Total', 1000],
  [['--focus', 'Cart.Total(string)'], 'Shop.Cart.Total', 70],
  [['--thread', '2'], 'Shop.Mail.Send', 180],
  [['--group', 'assembly'], 'Shop', 1000],
])('top %j', async (flags, first, total) => {
  const result = await dotflameJson('top', shop, '--json', ...flags);
  expect([result.rows[0].name, result.total]).toEqual([first, total]);
});

test.each([
  ['--focus', 'Nothing'],
  ['--range', '0-5'],
  ['--range', 'soon'],
  ['--metric', 'exceptions'],
])('%s %s cannot apply, and is an error', async (...flags) => {
  expect(await dotflame(['top', shop, ...flags])).toMatchObject({ exitCode: 2, stdout: '' });
});

test('a range that begins after the recording is an error', async () => {
  expect(await dotflame(['top', join(examples, 'shop-service.nettrace'), '--range', '5000-9000'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('ends at 3.11 s'),
  });
});

test.runIf(existsSync('/dev/full')).each(['top', 'report', 'parse'])(
  '%s fails when its output is lost',
  async (name) => {
    const full = openSync('/dev/full', 'w');
    onTestFinished(() => closeSync(full));
    expect(await dotflame([name, shop], { stdout: full as 3 })).toMatchObject({
      exitCode: 65,
      stderr: 'dotflame: The disk is full: free some space and try again.',
    });
  },
);

test('a mistyped command is named', async () => {
  expect((await dotflame(['tpo', shop])).stderr).toContain('tpo is no command');
});
