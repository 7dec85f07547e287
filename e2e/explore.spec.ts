import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder, writeDtp } from '../server/testing/programs.ts';
import { crumbs, expect, frame, methodsIn, panel, test } from './fixtures.ts';

test('drill down, sort, search and select in a .dtp; Back, reload and a second browser agree', async ({
  page,
  server,
  browser,
}) => {
  await page.goto(server.url);
  await page.getByRole('link', { name: 'shop.dtp' }).click();
  await expect(page.getByRole('banner')).toContainText('dotTrace tracing');
  await expect(methodsIn(page, 'Exclusive').first()).toHaveText('String.Concat');
  await expect(panel(page, 'Inclusive').getByRole('row').nth(2)).toHaveText(
    /Cart\.Total\(int\)\s*Shop\s*650 ms\s*65\.0%\s*300 ms\s*47/,
  );

  await frame(page, 'Cart.Total').hover();
  await expect(page.getByRole('tooltip')).toHaveText(
    /Shop\.Cart\.Total\(int\).*Total\s*650 ms \(65\.0% of the profile\).*Own\s*200 ms.*Calls\s*40/s,
  );
  await frame(page, 'Cart.Total').click();
  await expect(crumbs(page)).toHaveText(['All', 'Program.Main', 'Cart.Total']);
  await expect(methodsIn(page, 'Inclusive')).toHaveText(['Cart.Total', 'String.Concat']);

  await panel(page, 'Inclusive').getByRole('button', { name: 'Calls' }).click();
  await page.getByRole('searchbox', { name: 'Search methods' }).pressSequentially('concat(');
  await panel(page, 'Exclusive')
    .getByRole('button', { name: /Cart\.Total/ })
    .click();

  const other = await (await browser.newContext()).newPage();
  await other.goto(page.url());
  await page.reload();
  for (const each of [page, other]) {
    await expect(crumbs(each)).toHaveCount(3);
    await expect(methodsIn(each, 'Inclusive')).toHaveText(['String.Concat', 'Cart.Total']);
    await expect(panel(each, 'Flame graph')).toContainText('1 method found: 53.8% of this drill-down');
    await expect(each.locator('g.marked')).toHaveCount(3);
  }
  await other.context().close();

  await page.goBack();
  await expect(page.locator('g.marked')).toHaveCount(1);
  await page.goBack();
  await expect(page.getByRole('searchbox', { name: 'Search methods' })).toHaveValue('');
  await page.getByRole('button', { name: 'Reset' }).click();
  await expect(frame(page, 'Mail.Send')).toBeVisible();
});

test('a real .nettrace opens, and its long tables can be read to the end', async ({ page, server }) => {
  await page.goto(server.url);
  await page.getByRole('link', { name: 'shop-service.nettrace' }).click();
  await expect(page.getByRole('banner')).toContainText(/Workload.*\.NET 10.*nettrace sampling.*threads/);
  await page.locator('g[data-frame="1"]').click();
  await expect(crumbs(page)).toHaveCount(2);
  await page.getByRole('button', { name: 'Reset' }).click();

  await panel(page, 'Inclusive').getByRole('button', { name: 'Show them' }).click();
  const { rowCount } = await server.get(`api/hotspots${new URL(page.url()).search}`);
  expect(rowCount).toBeGreaterThan(100);
  await expect(async () => {
    await methodsIn(page, 'Inclusive').last().scrollIntoViewIfNeeded();
    await panel(page, 'Inclusive')
      .locator('.panel-body')
      .evaluate((body) => body.scrollBy(0, 1e6));
    await expect(methodsIn(page, 'Inclusive')).toHaveCount(rowCount, { timeout: 1000 });
  }).toPass();
});

test('narrow frames appear on zoom, and the keyboard reaches them', async ({ page, server }) => {
  await page.goto(`${server.url}?snapshot=shop.dtp`);
  await expect(frame(page, 'Mail.Send')).toBeVisible();
  await expect(frame(page, 'Mail.Tiny')).toHaveCount(0);
  await page.getByRole('application').focus();
  for (const key of ['ArrowDown', 'ArrowRight', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  await expect(crumbs(page)).toHaveText(['All', 'Mail.Send', 'smaller calls']);
  await expect(methodsIn(page, 'Exclusive')).toHaveText(['Mail.Tiny']);
  await frame(page, 'Mail.Tiny').click();
  await expect(crumbs(page)).toHaveText(['All', 'Mail.Send', 'Mail.Tiny']);
});

test('a path that is gone shows its nearest ancestor, with a notice', async ({ page, server }) => {
  await page.goto(`${server.url}?snapshot=shop.dtp`);
  await frame(page, 'Program.Main').click();
  await page.goto(`${page.url()}.gone`);
  await expect(panel(page, 'Flame graph')).toContainText('nearest ancestor, Program.Main');
  await expect(crumbs(page)).toHaveText(['All', 'Program.Main']);
});

test('the graph follows the window, and everything fits at 1024 px', async ({ page, server }) => {
  await page.goto(`${server.url}?snapshot=shop.dtp`);
  const width = async () => (await page.locator('.d3-flame-graph').boundingBox())?.width ?? Infinity;
  const wide = await width();
  await page.setViewportSize({ width: 1024, height: 768 });
  // The tables move below the graph.
  await expect.poll(width).toBeGreaterThan(wide + 100);
  await expect(methodsIn(page, 'Inclusive').first()).toBeInViewport();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(1024);
});

test('the raw JSON is a download', async ({ page, server }) => {
  await page.goto(`${server.url}?snapshot=shop.dtp`);
  await page.getByRole('button', { name: 'Export' }).click();
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: /JSON/ }).click();
  expect(JSON.parse(readFileSync(await (await download).path(), 'utf8')).callTree.inclusiveTime).toBe(1000);
});

test('a frame too narrow for a label is painted, and can be pointed at and clicked', async ({ page, start }) => {
  const folder = tempFolder();
  await writeDtp(join(folder, 'a.dtp'), 'Main;Shop!Shop.Cart.Wide() 990\nMain;Shop!Shop.Cart.Narrow() 10');
  await page.goto(`${(await start(folder)).url}?snapshot=a.dtp`);
  await expect(frame(page, 'Cart.Wide')).toBeVisible();
  await expect(frame(page, 'Cart.Narrow')).toHaveCount(0);

  const canvas = panel(page, 'Flame graph').locator('canvas');
  const { width, height } = await canvas.boundingBox();
  const opacities = await canvas.evaluate((element) =>
    [0.5, 0.995].map((x) => element.getContext('2d').getImageData(element.width * x, 1, 1, 1).data[3]),
  );
  expect(opacities).toEqual([0, 255]);
  const position = { x: width * 0.995, y: height - 8 };
  await canvas.hover({ position });
  await expect(page.getByRole('tooltip')).toContainText('Shop.Cart.Narrow');
  await canvas.click({ position });
  await expect(crumbs(page).last()).toHaveText('Cart.Narrow');
});

test('a view that the snapshot cannot fill has no tab, and says how to record it', async ({ page, server }) => {
  await page.goto(`${server.url}?snapshot=examples/shop-service.nettrace`);
  const views = page.getByRole('navigation', { name: 'Views' });
  await views.getByRole('button', { name: 'More…' }).click();
  await expect(views.getByRole('link', { name: 'Requests' })).toHaveCount(0);
  await expect(page.getByRole('dialog').getByRole('term')).toHaveText(['Requests', 'Why alive?', 'Stacks', 'Source']);
  await expect(page.getByRole('dialog')).toContainText('choose “Slow requests”, or run dotflame record --requests');
});

test('a drill-down is fetched while the button is down, and shown only when it comes up', async ({ page, server }) => {
  await page.goto(`${server.url}?snapshot=shop.dtp`);
  await frame(page, 'Cart.Total').hover();
  const asked: string[] = [];
  page.on('request', (request) => request.url().includes('path=') && asked.push(new URL(request.url()).pathname));
  // The page drops an early answer after a second, which a busy machine could pass.
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.mouse.down();
  await expect.poll(() => asked).toEqual(['/api/graph', '/api/hotspots', '/api/hotspots']);
  await expect(crumbs(page)).toHaveText(['All']);
  await page.mouse.up();
  await expect(methodsIn(page, 'Inclusive')).toHaveText(['Cart.Total', 'String.Concat']);
  await expect(crumbs(page)).toHaveText(['All', 'Program.Main', 'Cart.Total']);
  expect(asked).toHaveLength(3);
});
