import type { Locator, Page } from '@playwright/test';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../server/testing/programs.ts';
import { crumbs, expect, frame, methodsIn, panel, test } from './fixtures.ts';

// These also run in Firefox.

const shop = '?snapshot=examples/shop-service.nettrace';
const starved = '?snapshot=examples/sync-over-async.nettrace';
const tab = (page: Page, name: string) => page.getByRole('navigation', { name: 'Views' }).getByRole('link', { name });
const settled = (page: Page) => expect(page.locator('[aria-busy=true]')).toHaveCount(0);

async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Controls and headings that have no width, or reach past the window. */
const lostIn = (page: Page) =>
  page.evaluate(() =>
    [...document.querySelectorAll('h1, th, button, select, input, a, [role=application]')]
      .filter((element) => !element.closest('nav[aria-label^=Drill]'))
      .filter((element) => {
        const { left, right, width } = element.getBoundingClientRect();
        return left < 0 || right > innerWidth || width < (element.role === 'application' ? 300 : 5);
      })
      .map((element) => element.outerHTML.slice(0, 150)),
  );

/** Whether a click on its middle would reach it, as it would not under a header or outside its panel. */
const isInSight = (locator: Locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

test('nothing is lost from the width of a phone up', async ({ page, server }) => {
  async function expectNothingLost(widths = [375, 900, 1024, 1200]) {
    await settled(page);
    for (const width of widths) {
      await page.setViewportSize({ width, height: 768 });
      await expect.poll(() => lostIn(page)).toEqual([]);
    }
  }
  await page.goto(server.url + shop);
  await methodsIn(page, 'Exclusive').first().click();
  await expect(panel(page, 'Selection')).toBeVisible();
  await expectNothingLost();
  await panel(page, 'Selection').getByRole('button', { name: 'Callers' }).click();
  await expectNothingLost([375]);
  for (const name of ['Call tree', 'Threads', 'Runtime', 'Timeline']) {
    await tab(page, name).click();
    await expectNothingLost([375]);
  }
  await page.goto(`${server.url}${shop}&base=examples/shop-allocations.nettrace`);
  await expect(methodsIn(page, 'Changes').first()).toBeVisible();
  await page.getByRole('button', { name: 'Threads', exact: true }).click();
  await expectNothingLost();
});

test('every menu, dialog and panel opens inside the window', async ({ page, server }) => {
  const inWindow = (locator: Locator) => expect(locator).toBeInViewport({ ratio: 0.99 });
  const widths = [768, 900, 1024, 1280];
  for (const address of [
    '?snapshot=examples/shop-allocations.nettrace&metric=allocations',
    `${shop}&base=examples/shop-allocations.nettrace`,
  ]) {
    await page.goto(server.url + address);
    await expect(page.getByRole('combobox', { name: 'Metric' })).toBeVisible();
    await settled(page);
    const openers = page.locator('.menu > button').or(page.getByRole('button', { name: /^(More…|Share$|Keyboard)/ }));
    expect(await openers.count()).toBeGreaterThan(4);
    for (const opener of await openers.all()) {
      await opener.press('Enter');
      for (const width of widths) {
        await page.setViewportSize({ width, height: 600 });
        await inWindow(page.locator('.menu > .sheet, dialog'));
      }
      if (await opener.getAttribute('aria-expanded')) expect(await isInSight(opener)).toBe(true);
      await press(page, 'Escape');
    }
  }
  await page.goto(server.url + shop);
  for (const [index, width] of widths.entries()) {
    await page.setViewportSize({ width, height: 768 });
    await tab(page, 'Events').click();
    await page.getByRole('region', { name: 'Events', exact: true }).locator('[data-row]').nth(index).click();
    await inWindow(panel(page, 'Selected event'));
    await tab(page, 'Flame graph').click();
    await settled(page);
    const row = methodsIn(page, 'Exclusive').nth(index);
    await row.evaluate((element) => element.scrollIntoView({ block: 'end' }));
    await row.click();
    await inWindow(panel(page, 'Selection'));
    expect(await isInSight(row)).toBe(true);
    await press(page, 'Escape');
  }
});

test("large text cuts off none of a route's figures", async ({ page, server }) => {
  await page.setViewportSize({ width: 1024, height: 768 });
  await page.goto(`${server.url}?snapshot=examples/orders-service.nettrace.gz&view=requests&request=GET /quote`);
  await expect(panel(page, 'What it calls').getByRole('table')).toBeVisible();
  await page.addStyleTag({ content: '* { font-size: 22px !important }' });
  const cut = await page
    .locator('.halves .number')
    .evaluateAll((cells) =>
      cells.filter((cell) => cell.scrollWidth > cell.clientWidth).map((cell) => cell.textContent),
    );
  expect([cut, await lostIn(page)]).toEqual([[], []]);
});

test("a long folder gives way to the file's name", async ({ page, server }) => {
  await page.setViewportSize({ width: 375, height: 768 });
  await page.goto(`${server.url}?snapshot=${'a-long-folder/'.repeat(9)}checkout.nettrace`);
  const name = page.getByRole('heading', { level: 1 }).getByText('checkout.nettrace');
  expect(await name.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);
  expect(await isInSight(name)).toBe(true);
});

test('a table is one stop for Tab, keeps its place, and shows its focused row', async ({ page, server }) => {
  await page.goto(`${server.url}${shop}&view=threads`);
  await panel(page, 'Threads').getByRole('checkbox').first().focus();
  await press(page, 'Tab', 'Tab');
  await expect(panel(page, 'Threads').locator('tbody :focus')).toHaveCount(0);

  const rows = panel(page, 'Exclusive').locator('[data-row]');
  await rows.first().focus();
  await press(page, 'ArrowDown', 'Tab');
  await expect(panel(page, 'Inclusive').getByRole('searchbox')).toBeFocused();
  expect(
    await panel(page, 'Exclusive')
      .locator('.panel-body')
      .evaluate(({ scrollTop }) => scrollTop),
  ).toBe(0);
  await press(page, 'Shift+Tab');
  await expect(rows.nth(1)).toBeFocused();

  await press(page, 'End');
  await expect.poll(() => rows.count()).toBeGreaterThan(30);
  for (let step = 0; step < 14; step++) {
    await press(page, 'ArrowUp');
    expect(await isInSight(page.locator(':focus'))).toBe(true);
  }
});

test('Space keeps the place in the graph, and Enter drills down in the call tree', async ({ page, server }) => {
  await page.goto(`${server.url}?snapshot=shop.dtp`);
  await expect(frame(page, 'Cart.Total')).toBeVisible();
  await page.getByRole('application').focus();
  await press(page, 'ArrowDown', 'ArrowDown', 'Space');
  await expect(page.locator('g.marked.pointed')).toHaveAttribute('name', 'Cart.Total');
  // The bar comes with an answer of its own. Between the two keys, it would take the place that Shift+Tab returns to.
  await expect(panel(page, 'Selection')).toBeVisible();
  await press(page, 'Tab', 'Shift+Tab', 'ArrowDown');
  await expect(page.locator('g.pointed')).toHaveAttribute('name', 'String.Concat');

  await tab(page, 'Call tree').click();
  await panel(page, 'Call tree').getByRole('button', { name: 'Shop.Mail.Send()' }).focus();
  await press(page, 'Enter');
  await expect(crumbs(page)).toHaveText(['All', 'Mail.Send']);
  await expect(panel(page, 'Call tree').locator('[data-row]').first()).toBeFocused();
});

test('a range keeps its length at either end of the strip', async ({ page, server }) => {
  await page.goto(`${server.url}${shop}&range=100-1100`);
  await expect(panel(page, 'Activity over time')).toContainText('3.11 s');
  await page.getByRole('application', { name: /Time range/ }).focus();
  await press(page, 'ArrowLeft', 'ArrowLeft');
  await expect(page).toHaveURL(/range=0-1000\b/);
  await press(page, ...Array(12).fill('ArrowRight'));
  await expect(page).toHaveURL(/range=2(1\d\d)-3\1\b/);
});

test('a double click drills down once', async ({ page, server }) => {
  await page.goto(`${server.url}?snapshot=shop.dtp`);
  await frame(page, 'Program.Main').hover();
  await page.mouse.down();
  await page.mouse.up();
  // The second half comes after the answer, when Cart.Total lies under the pointer.
  await expect(page.locator('g[data-frame="1"]')).toHaveAttribute('name', 'Cart.Total');
  await frame(page, 'Cart.Total').dispatchEvent('click', { detail: 2 });
  await settled(page);
  await expect(crumbs(page)).toHaveText(['All', 'Program.Main']);
});

test("a selected frame's row is in sight, however far down it is", async ({ page, start }) => {
  const folder = tempFolder();
  const busy = Array.from({ length: 500 }, (_, index) => `Outer;Busy${index} 2\n`).join('');
  writeFileSync(join(folder, 'wide.folded'), busy);
  await page.goto(`${(await start(folder)).url}?snapshot=wide.folded`);
  await frame(page, 'Outer').click({ button: 'right' });
  for (const table of ['Exclusive', 'Inclusive']) {
    const row = panel(page, table).locator('tr.selected td').first();
    await expect(row).toContainText('Outer');
    expect(await isInSight(row)).toBe(true);
  }
});

test('the strip shows blocked threads grow, whichever state is chosen', async ({ page, server }) => {
  await page.goto(server.url + starved);
  const strip = panel(page, 'Activity over time');
  for (const state of [/^Running \d/, /^Blocked \d/]) {
    await page.getByRole('button', { name: state }).click();
    await expect(strip).toContainText(/Blocked, up to 2\d threads/);
    await settled(page);
    // At 60% of the height: clear early on, and covered near the end.
    const covered = await strip
      .locator('path.blocked')
      .evaluate((path: SVGPathElement) => [40.5, 280.5].map((x) => path.isPointInFill(new DOMPoint(x, 0.4))));
    expect(covered).toEqual([false, true]);
  }
});

test('a thread that never ran opens on its waits, and "(all)" has no Focus', async ({ page, server }) => {
  await page.goto(`${server.url}${shop}&view=threads`);
  await panel(page, 'Threads').locator('tbody tr').last().getByRole('link').first().click();
  await expect(page).toHaveURL(/state=idle/);
  await frame(page, '(all)').click({ button: 'right' });
  await expect(panel(page, 'Selection')).toContainText('(all)');
  await expect(panel(page, 'Selection').getByRole('button', { name: 'Focus' })).toHaveCount(0);
  await press(page, 'f');
  expect(page.url()).not.toContain('focus=');
});

test('sorted by assembly, a table shows the names that it is sorted by', async ({ page, server }) => {
  await page.goto(`${server.url}?snapshot=shop.dtp`);
  await panel(page, 'Exclusive').getByRole('button', { name: 'Assembly' }).click();
  await expect(panel(page, 'Exclusive').locator('td:nth-child(2)').last()).toHaveText('System.Private.CoreLib');
});

test('Runtime charts the vitals, the rest on request, and tells a range from a gap', async ({ page, server }) => {
  await page.goto(`${server.url}${starved}&view=runtime`);
  const counters = panel(page, 'Counters');
  const { counters: all, vitals } = await server.get(`api/runtime${starved}`);
  await expect(counters.locator('canvas')).toHaveCount(vitals.length);
  await expect(counters.locator('figcaption').first()).toContainText('Processor');
  await counters.getByRole('button', { name: /Show all \d+ counters/ }).click();
  await counters.getByRole('button', { name: /Show \d+ more/ }).click();
  await expect(counters.locator('canvas, dt')).toHaveCount(vitals.length + all.length);

  await page.goto(`${server.url}${starved}&view=runtime&range=0-10`);
  for (const name of ['Thread pool', 'Counters']) await expect(panel(page, name)).toContainText('none in this range');
  await expect(panel(page, 'JIT')).toContainText('No JIT times were recorded');
  await page.goto(`${server.url}${shop}&view=runtime&range=0-10`);
  await expect(panel(page, 'Garbage collection')).toContainText('none in this range');
});
