import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { join } from 'node:path';
import { tempFolder } from '../server/testing/programs.ts';
import { crumbs, expect, frame, methodsIn, panel, test } from './fixtures.ts';

// These also run in Firefox.

test('open, drill down, select, search, choose a range and export', async ({ page, server }) => {
  await page.goto(server.url);
  await page.getByRole('link', { name: 'shop-service.nettrace' }).click();
  await frame(page, 'Catalog.Closeness').click();
  await expect(crumbs(page).last()).toHaveText('Catalog.Closeness');
  await expect(methodsIn(page, 'Inclusive').first()).toHaveText('Catalog.Closeness');

  await frame(page, 'Catalog.EditDistance').click({ button: 'right' });
  await expect(panel(page, 'Selection')).toContainText('EditDistance');
  await page.getByRole('searchbox', { name: 'Search methods' }).fill('EditDistance');
  await expect(panel(page, 'Flame graph')).toContainText('1 method found');

  const own = panel(page, 'Exclusive').locator('tbody tr').first();
  const before = await own.textContent();
  const { x, y, width } = (await panel(page, 'Activity over time').boundingBox()) ?? { x: 0, y: 0, width: 0 };
  await page.mouse.move(x + width * 0.5, y + 15);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.7, y + 15);
  await page.mouse.up();
  await expect(page).toHaveURL(/range=15\d\d-2[12]\d\d/);
  await expect(own).not.toHaveText(before ?? '');

  await page.getByRole('button', { name: 'Export' }).click();
  const started = page.waitForEvent('download');
  await page.getByRole('link', { name: /HTML/ }).click();
  const file = join(tempFolder(), 'exported.html');
  await (await started).saveAs(file);
  expect(readFileSync(file, 'utf8')).toMatch(/^<!doctype html>/i);
  await page.goto(pathToFileURL(file).href);
  await expect(methodsIn(page, 'Exclusive').first()).toHaveText('Catalog.EditDistance');
});

test('a verdict that arrives during a click does not take the frame from under it', async ({ page, server }) => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const answered = new Promise((resolve) =>
    page.route('**/api/compare/judgement?**', async (route) => {
      const response = await route.fetch();
      resolve(null);
      await released;
      await route.fulfill({ response });
    }),
  );
  await page.clock.install();
  await page.goto(`${server.url}?snapshot=examples/shop-allocations.nettrace&base=examples/shop-service.nettrace`);
  await answered;
  await frame(page, 'Catalog.Closeness').hover();
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.mouse.down();
  const arrived = page.waitForEvent('requestfinished', (request) => request.url().includes('/judgement'));
  release();
  await arrived;
  await page.clock.runFor(100);
  await page.mouse.up();
  await page.clock.resume();
  await expect(crumbs(page).last()).toHaveText('Catalog.Closeness');
  await expect(panel(page, 'Verdict').getByRole('status')).toBeVisible();
});

test('compare two recordings', async ({ page, server }) => {
  await page.goto(server.url);
  for (const name of ['shop-allocations', 'shop-service']) await page.getByRole('checkbox', { name }).check();
  await page.getByRole('button', { name: 'Compare' }).click();
  await frame(page, 'Catalog.Closeness').click();
  await expect(crumbs(page).last()).toHaveText('Catalog.Closeness');
  await expect(methodsIn(page, 'Changes').first()).toHaveText('Catalog.EditDistance');
});
