import type { Page } from '@playwright/test';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inputs, serve, tempFolder, writeDtp, type Server } from '../server/testing/programs.ts';
import { committedRecording } from '../server/testing/recordings.ts';
import { expectNoSeriousFault } from './accessibility.ts';
import { crumbs, expect, frame, methodsIn, panel, test } from './fixtures.ts';

let recorded: Server;
test.beforeAll(async () => {
  const folder = tempFolder();
  for (const name of ['hot-loop', 'exceptions', 'allocations']) committedRecording(name, folder);
  recorded = await serve(folder);
});
test.afterAll(() => recorded.stop());

/** What a view shows must also come back from its URL alone. */
async function beforeAndAfterReload(page: Page, check: () => Promise<void>) {
  await check();
  await page.reload();
  await check();
}
const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true });
const tab = (page: Page, name: string) => page.getByRole('navigation', { name: 'Views' }).getByRole('link', { name });

test('the first screen shows running time, and its finding leads to the proof', async ({ page }) => {
  await page.goto(`${recorded.url}?snapshot=hot-loop.nettrace`);
  await expect(methodsIn(page, 'Exclusive').first()).toHaveText('HotLoop.Checksum');
  await expectNoSeriousFault(page);

  await panel(page, 'Findings')
    .getByRole('link', { name: /HotLoop\.Checksum takes/ })
    .click();
  await beforeAndAfterReload(page, () => expect(page.getByText('Focus: HotLoop.Checksum')).toBeVisible());
  await page
    .getByRole('navigation', { name: 'Where it went' })
    .getByRole('link', { name: /waiting for a lock/ })
    .click();
  await expect(frame(page, 'HotLoop.WaitForLock')).toBeVisible();
  await expectNoSeriousFault(page);

  await button(page, /^Blocked \d/).click();
  await beforeAndAfterReload(page, () => expect(methodsIn(page, 'Exclusive').first()).toHaveText(/Wait|Sleep|Enter/));
});

test('choosing threads and dragging a range rescope the view', async ({ page }) => {
  await page.goto(`${recorded.url}?snapshot=hot-loop.nettrace&state=all`);
  const total = async () => (await recorded.get(`api/graph${new URL(page.url()).search}`)).total;
  const whole = await total();
  await tab(page, 'Threads').click();
  await panel(page, 'Threads').getByRole('checkbox').first().check();
  await beforeAndAfterReload(page, () => expect(methodsIn(page, 'Exclusive').first()).toHaveText('HotLoop.Checksum'));
  await expectNoSeriousFault(page);
  const oneThread = await total();
  expect(oneThread).toBeLessThan(whole / 3);

  const own = panel(page, 'Exclusive').locator('tbody tr').first();
  const before = await own.textContent();
  const { x, y, width } = (await panel(page, 'Activity over time').boundingBox()) ?? { x: 0, y: 0, width: 0 };
  await page.mouse.move(x + width * 0.5, y + 15);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.7, y + 15);
  await page.mouse.up();
  await beforeAndAfterReload(page, () => expect(own).not.toHaveText(before ?? ''));
  expect(await total()).toBeLessThan(oneThread / 2);
  await button(page, /^Remove .* to /).click();
  await expect(own).toHaveText(before ?? '');
});

test('exceptions by thrower and by type, allocations as an estimate, and the runtime page', async ({ page }) => {
  await page.goto(`${recorded.url}?snapshot=exceptions.nettrace`);
  await page.getByRole('combobox', { name: 'Metric' }).selectOption('exceptions');
  await expect(methodsIn(page, 'Exclusive').first()).toHaveText('ExceptionStorm.ParseQuantity');
  await button(page, 'By type').click();
  await beforeAndAfterReload(page, () => expect(methodsIn(page, 'Exclusive').first()).toHaveText(/^\w+Exception$/));

  await page.goto(`${recorded.url}?snapshot=allocations.nettrace&metric=allocations`);
  await expect(panel(page, 'Flame graph')).toContainText(/Allocated bytes \(estimate\): [\d.]+ [MG]B/);
  await tab(page, 'Runtime').click();
  await beforeAndAfterReload(page, async () => {
    await expect(panel(page, 'Garbage collection')).toContainText(/Collections\s*[1-9].*Reason: AllocSmall/s);
    await expect(panel(page, 'JIT')).toContainText('BuildLabels');
    await expect(panel(page, 'Counters').getByRole('img', { name: /^Allocation/ })).toBeVisible();
  });
  await expectNoSeriousFault(page);
});

test('the call tree shows a row chosen in a table, and another state keeps the drill-down', async ({
  page,
  server,
}) => {
  await page.goto(`${server.url}?snapshot=shop.dtp&view=tree`);
  const rows = panel(page, 'Exclusive').locator('tbody tr');
  await rows.first().locator('td').last().click();
  await expect(panel(page, 'Call tree').locator('tr.selected .label')).toHaveText('String.Concat');
  await page.keyboard.press('ArrowDown');
  await expect(rows.nth(1).getByRole('button')).toBeFocused();

  await panel(page, 'Call tree').getByRole('button', { name: 'Shop.Cart.Total(int)' }).first().dblclick();
  await page.getByRole('group', { name: 'Thread state' }).getByRole('button', { name: 'All' }).click();
  await expect(page).toHaveURL(/state=all/);
  await expect(crumbs(page)).toHaveText(['All', 'Program.Main', 'Cart.Total']);
});

test('even a long way to a search match stays open when a row above it is chosen', async ({ page, start }) => {
  const folder = tempFolder();
  const between = Array.from({ length: 990 }, (_, index) => `f${index}`).join(';');
  writeFileSync(join(folder, 'x.folded'), `outer;${between};needle 5\nother 50\n`);
  await page.goto(`${(await start(folder)).url}?snapshot=x.folded&view=tree&search=needle`);
  await panel(page, 'Call tree').getByRole('button', { name: 'outer', exact: true }).click();
  await beforeAndAfterReload(page, () =>
    expect(panel(page, 'Call tree').locator('tr.selected .label')).toHaveText(['outer', 'needle']),
  );
});

test('a program that only waits opens on where', async ({ page, start }) => {
  const folder = tempFolder();
  await writeDtp(
    join(folder, 'x.dtp'),
    'Main;App!App.Job.Poll();System.Private.CoreLib!System.Threading.Thread.Sleep(int32) 900',
  );
  await page.goto(`${(await start(folder)).url}?snapshot=x.dtp`);
  await expect(frame(page, 'Job.Poll')).toBeVisible();
  await expect(page).toHaveURL(/state=blocked/);
  await page.goto(new URL('?snapshot=x.dtp&state=running', page.url()).href);
  await panel(page, 'Findings').getByRole('link', { name: 'See where' }).click();
  await expect(frame(page, 'Job.Poll')).toBeVisible();
});

test('bottom-up, the call tree, callers and groups share one selection', async ({ page, server }) => {
  await page.goto(`${server.url}?snapshot=shop.dtp`);
  await button(page, 'Bottom-up').click();
  await expect(page.locator('g[data-frame="1"]')).toHaveAttribute('name', 'String.Concat');
  await frame(page, 'String.Concat').click();
  await beforeAndAfterReload(page, () => expect(crumbs(page)).toHaveText(['All', 'String.Concat']));
  await button(page, 'Top-down').click();

  await tab(page, 'Call tree').click();
  await button(page, 'Follow the hot path').click();
  await beforeAndAfterReload(page, () =>
    expect(page.locator('tr.hot .label')).toHaveText(['(all)', 'Program.Main', 'Cart.Total', 'String.Concat']),
  );
  await panel(page, 'Call tree').getByRole('button', { name: 'System.String.Concat' }).click();
  await expectNoSeriousFault(page);

  await button(page, 'Callers').click();
  await methodsIn(page, 'Callers').filter({ hasText: 'Cart.Total' }).click();
  await expect(methodsIn(page, 'Callees')).toHaveText(['String.Concat', 'Cart.Total']);

  await button(page, 'Filters').click();
  await page.getByRole('combobox', { name: 'Rows of the tables' }).selectOption('assembly');
  await beforeAndAfterReload(page, () =>
    expect(methodsIn(page, 'Exclusive')).toHaveText(['Shop', 'System.Private.CoreLib']),
  );
});

test('each filter is a chip that can be removed, and has a key', async ({ page, server, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.goto(`${server.url}?snapshot=shop.dtp`);
  await frame(page, 'Cart.Total').click({ button: 'right' });
  await button(page, 'Copy raw name').click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe('Shop!Shop.Cart.Total(int32)');

  for (const key of ['f', 'r', 'j']) await page.keyboard.press(key);
  const chips = page.getByRole('group', { name: 'Active filters' }).getByRole('button');
  await beforeAndAfterReload(page, async () => {
    await expect(chips).toHaveText([/Focus: Cart\.Total/, /Just my code/, /Collapse recursion/]);
    await expect(page.locator('g[data-frame]')).toHaveCount(2);
  });
  await button(page, 'Filters').click();
  await page.getByRole('checkbox', { name: 'System.Private.CoreLib' }).check();
  await expect(frame(page, 'String.Concat')).toBeVisible();
  await expectNoSeriousFault(page);
  await page.keyboard.press('Escape');
  for (let left = 4; left > 0; left--) await chips.first().click();
  await expect(frame(page, 'Mail.Send')).toBeVisible();

  await button(page, 'Export').click();
  await button(page, 'Copy a Markdown report').click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain('# Profile of `shop.dtp`');
  await page.keyboard.press('?');
  await expect(page.getByRole('dialog')).toContainText('Just my code');
  await expectNoSeriousFault(page);
});

test('a stack 20,000 frames deep shows in every view, and the list has no fault', async ({ page, start }) => {
  const folder = tempFolder();
  cpSync(inputs, folder, { recursive: true });
  const { url } = await start(folder);
  await page.goto(url);
  await expect(page.getByText('git lfs pull')).toBeVisible();
  await expectNoSeriousFault(page);

  await page.getByRole('link', { name: 'deep.folded' }).click();
  await frame(page, 'f1').hover();
  await page.mouse.wheel(0, 2000);
  await frame(page, 'f120').click();
  await expect(crumbs(page).last()).toHaveText('f120');
  await page.goto(`${url}?snapshot=deep.folded&view=tree&expand=*top&direction=bottom-up`);
  await expect(methodsIn(page, 'Call tree').nth(1)).toHaveText('f19999');
});
