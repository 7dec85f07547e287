import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { examples, isWindows, shopStacks, tempFolder, wrappedDotnet, writeDtp } from '../server/testing/programs.ts';
import { expect, frame, test } from './fixtures.ts';

test('the list can be searched and sorted', async ({ page, server }) => {
  await page.goto(server.url);
  const names = page.locator('tbody a');
  await page.getByRole('button', { name: 'Size' }).click();
  await expect(names.last()).toHaveText('shop.dtp');
  await page.getByRole('button', { name: 'Size' }).click();
  await expect(names.first()).toHaveText('shop.dtp');
  await page.getByRole('searchbox').fill('DTP');
  await expect(names).toHaveText(['shop.dtp']);
});

test('Back returns to the same place in a long list', async ({ page, start }) => {
  const folder = tempFolder();
  for (let index = 0; index < 100; index++) writeFileSync(join(folder, `run-${index}.folded`), 'main;work 5\n');
  await page.goto(`${(await start(folder)).url}?listSort=name`);
  const link = page.getByRole('link', { name: 'run-80.folded' });
  await expect(page.locator('tbody a').first()).toHaveText('run-0.folded');
  expect(await page.locator('tbody tr').count()).toBeLessThan(50);
  await page.getByRole('table').evaluate((table) => table.parentElement?.scrollTo(0, 2100));
  await page.getByRole('checkbox', { name: 'run-81.folded' }).check();
  await link.click();
  await expect(frame(page, 'work')).toBeVisible();
  await page.goBack();
  await expect(link).toBeInViewport();
  await expect(page.getByRole('checkbox', { name: 'run-81.folded' })).toBeChecked();

  await link.focus();
  for (let press = 0; press < 2 * 19; press++) await page.keyboard.press('Tab', { delay: 20 });
  await expect(page.getByRole('link', { name: 'run-99.folded' })).toBeFocused();
});

test('the list shows and searches what an opened snapshot holds, and its names at any width', async ({
  page,
  start,
}) => {
  const folder = tempFolder();
  const path = `web/${'a-long-folder-name/'.repeat(9)}checkout.nettrace`;
  mkdirSync(join(folder, path, '..'), { recursive: true });
  cpSync(join(examples, 'sync-over-async.nettrace'), join(folder, path));
  writeFileSync(join(folder, 'checkout.folded'), 'main;work 5\n');
  const server = await start(folder);
  const { program } = (await server.get(`api/summary?snapshot=${path}`)).description;
  const [{ title }] = (await server.get(`api/findings?snapshot=${path}`)).findings;
  await page.goto(server.url);
  for (const search of ['web checkout', program, title]) {
    await page.getByRole('searchbox').fill(search);
    await expect(page.locator('tbody a')).toHaveText([path]);
  }
  for (const width of [375, 1024, 1440]) {
    await page.setViewportSize({ width, height: 800 });
    for (const text of ['checkout.nettrace', program, title, /^[\d.]+ s$/])
      await expect(page.getByRole('table').getByText(text, { exact: true })).toBeInViewport({ ratio: 0.99 });
  }
});

test('an empty folder shows the commands that fill it', async ({ page, start }) => {
  await page.goto((await start(tempFolder())).url);
  await expect(page.getByText('dotnet-trace collect')).toBeVisible();
});

test('opening shows progress; opening again, even after a restart, does not run the decoder', async ({
  page,
  start,
}) => {
  test.skip(isWindows, 'The counting stand-in for dotnet is a shell script');
  const folder = tempFolder();
  await writeDtp(join(folder, 'shop.dtp'), shopStacks);
  const [runs, gate] = [join(tempFolder(), 'runs'), join(tempFolder(), 'gate')];
  const env = {
    DOTFLAME_DOTNET: wrappedDotnet(`echo run >> "${runs}"; until [ -e "${gate}" ]; do sleep 0.1; done`),
    DOTFLAME_CACHE_DIR: tempFolder(),
  };

  const first = await start(folder, [], env);
  await page.goto(`${first.url}?snapshot=shop.dtp`);
  await expect(page.getByRole('progressbar')).toBeVisible();
  await writeDtp(gate, shopStacks);
  await expect(frame(page, 'Program.Main')).toBeVisible();
  await page.reload();
  await expect(frame(page, 'Program.Main')).toBeVisible();
  await first.stop();

  await page.goto(`${(await start(folder, [], env)).url}?snapshot=shop.dtp`);
  await expect(frame(page, 'Program.Main')).toBeVisible();
  expect(readFileSync(runs, 'utf8')).toBe('run\n');
});

test('without .NET the page says what to install', async ({ page, server, start }) => {
  const { url } = await start(server.folder, [], { DOTFLAME_DOTNET: join(tempFolder(), 'absent') });
  await page.goto(`${url}?snapshot=shop.dtp`);
  await expect(page.getByRole('alert')).toContainText('install the runtime from https://dot.net');
});

test('frame and file names stay text', async ({ page, start }) => {
  const folder = tempFolder();
  const name = isWindows ? '&lt;img&gt;.dtp' : '<img src=x onerror=alert(1)>.dtp';
  await writeDtp(join(folder, name), 'Main;App!App.Type.<img>Run() 10');
  await page.goto((await start(folder)).url);
  await page.getByRole('link', { name }).click();
  await frame(page, 'Type.<img>Run').hover();
  await expect(page.getByRole('tooltip')).toContainText('App.Type.<img>Run()');
  await expect(page.locator('img')).toHaveCount(1);
});
