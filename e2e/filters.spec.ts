import type { Locator } from '@playwright/test';
import { filters, type FilterName } from '../server/contract/filters.ts';
import { crumbs, expect, frame, methodsIn, panel, test } from './fixtures.ts';

const allocations = '?snapshot=examples/shop-allocations.nettrace';

test('no filter is on without being in sight', async ({ page, server }) => {
  const chip = (text: string) => page.getByRole('button', { name: `Remove ${text}` });
  const pressed = (name: string | RegExp) => page.getByRole('button', { name, pressed: true });
  const signs: Record<FilterName | 'group', [value: string, sign: Locator]> = {
    state: ['idle', pressed(/^Idle/)],
    process: ['7', chip('Process 7')],
    thread: ['7', chip('Thread 7')],
    range: ['0-10', chip('0 ')],
    request: ['GET /', chip('Route')],
    tag: ['a=b', chip('Label')],
    measured: ['true', chip('Measured')],
    focus: ['Closeness', chip('Focus')],
    hide: ['EditDistance', chip('Hidden')],
    fold: ['System.Linq', chip('Folded')],
    justMyCode: ['true', chip('Just my code')],
    collapseRecursion: ['true', chip('Collapse')],
    mine: ['System.Linq', chip('My code')],
    notMine: ['Workload', chip('Not my code')],
    showPlumbing: ['true', chip('Show async')],
    showGcPolls: ['true', chip('Show GC')],
    showNative: ['true', chip('Show native')],
    types: ['true', pressed('By type')],
    group: ['assembly', chip('Rows: Assemblies')],
  };
  expect(Object.keys(signs)).toEqual(expect.arrayContaining(Object.keys(filters)));
  const all = new URLSearchParams(Object.entries(signs).map(([name, [value]]) => [name, value]));
  await page.goto(`${server.url}${allocations}&${all}`);
  for (const [name, [, sign]] of Object.entries(signs)) if (name !== 'types') await expect(sign).toBeVisible();
  await page.getByRole('combobox', { name: 'Metric' }).selectOption('allocations');
  await page.getByRole('link', { name: 'Timeline' }).click();
  await page.getByRole('button', { name: 'By type' }).click();
  await expect(signs.types[1]).toBeVisible();

  for (const [view, boxCount] of Object.entries({ flame: 3, events: 1 })) {
    await page.goto(`${server.url}${allocations}&view=${view}`);
    await expect(page.getByRole('searchbox')).toHaveCount(boxCount);
    for (const box of await page.getByRole('searchbox').all()) {
      await box.fill('nowhere');
      await expect(page).toHaveURL(/nowhere/);
      await box.press('Escape');
      await expect(box).toHaveValue('');
      await expect(page).not.toHaveURL(/nowhere/);
    }
  }
  await expect(page.getByRole('combobox', { name: 'Metric' })).toHaveCount(0);
  await panel(page, 'Event types').getByRole('button', { name: 'ProcessInfo' }).click();
  await page.getByRole('searchbox').fill('nowhere');
  await expect(panel(page, 'Event types').getByRole('button')).toHaveCount(3);
  await expect(pressed('ProcessInfo')).toBeVisible();
});

test("Hide and its undoing keep the keyboard's place and the selection", async ({ page, server }) => {
  await page.goto(`${server.url}?snapshot=shop.dtp`);
  await frame(page, 'Cart.Total').click({ button: 'right' });
  await panel(page, 'Selection').getByRole('button', { name: 'Hide' }).press('Enter');
  await expect(page.getByRole('button', { name: 'Remove Hidden: Cart.Total' })).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(panel(page, 'Selection')).toContainText('Total');
  await expect(page.getByRole('button', { name: 'Filters' })).toBeFocused();
});

test('Focus on an allocated type shows who allocates it', async ({ page, server }) => {
  await page.goto(`${server.url}${allocations}&metric=allocations&types=true`);
  await methodsIn(page, 'Exclusive').getByText('string', { exact: true }).click();
  await panel(page, 'Selection').getByRole('button', { name: 'Focus' }).click();
  await expect(crumbs(page)).toHaveText(['All', 'string']);
  await expect(frame(page, 'Catalog.Closeness')).toBeVisible();
});

test('a list that is cut short says so', async ({ page, server }) => {
  await page.goto(`${server.url}?snapshot=examples/shop-service.nettrace`);
  const inclusive = panel(page, 'Inclusive');
  await expect(methodsIn(page, 'Inclusive').nth(2)).toHaveText('Catalog.Search.lambda');
  await expect(inclusive).toContainText(/Not shown: \d+ methods/);
  await inclusive.getByRole('button', { name: 'Show them' }).click();
  await expect(methodsIn(page, 'Inclusive').nth(2)).toContainText('ToListNoPresizing');

  await page.route('**/api/runtime?**', async (route) => {
    const runtime = await (await route.fetch()).json();
    const exceptions = { count: 9, types: [{ name: 'Timeout', count: 7 }] };
    const exceptionMessages = [{ type: 'Timeout', message: 'order 1', count: 1 }];
    await route.fulfill({
      json: { ...runtime, jit: { ...runtime.jit, count: 3, rowCount: 3 }, exceptions, exceptionMessages },
    });
  });
  await page.getByRole('link', { name: 'Runtime', exact: true }).click();
  await expect(panel(page, 'JIT')).toContainText('Not shown: 3 quicker methods');
  await expect(panel(page, 'Exceptions')).toContainText(/6\s*with other messages.*Not shown: 2 other exceptions/s);
});

test("the list's search reads the State column", async ({ page, server }) => {
  await server.get('api/summary?snapshot=shop.dtp');
  await page.goto(`${server.url}?search=ready shop.dtp`);
  await expect(page.getByRole('link', { name: 'shop.dtp' })).toBeVisible();
  await page.getByRole('searchbox').fill('failed shop.dtp');
  await expect(page.getByText('No snapshot matches')).toBeVisible();
});
