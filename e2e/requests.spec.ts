import type { Page } from '@playwright/test';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { examples, settle, tempFolder } from '../server/testing/programs.ts';
import { expectNoSeriousFault } from './accessibility.ts';
import { expect, frame, panel, test } from './fixtures.ts';

const link = (page: Page, name: string) => page.getByRole('link', { name, exact: true });
const tab = (page: Page, name: string) => page.getByRole('navigation', { name: 'Views' }).getByRole('link', { name });

async function expectUsable(page: Page) {
  await expectNoSeriousFault(page);
  await page.setViewportSize({ width: 375, height: 768 });
  await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(375);
  await page.setViewportSize({ width: 1440, height: 900 });
}

test('from the routes to a route, a request, its flame graph and comparisons', async ({ page, start }) => {
  const folder = tempFolder();
  for (const name of ['orders', 'earlier'])
    cpSync(join(examples, 'orders-service.nettrace.gz'), join(folder, `${name}.nettrace`));
  settle(folder);
  const { url } = await start(folder);
  await page.goto(`${url}?snapshot=orders.nettrace&view=threads`);
  await tab(page, 'Requests').click();
  const requests = panel(page, 'Requests');
  await expect(requests.getByRole('row', { name: 'GET /reserve' }).getByRole('img')).toHaveAccessibleName(/Awaiting/);
  await expectUsable(page);

  await requests.getByRole('searchbox').fill('/orders');
  await requests.getByRole('button', { name: 'Route' }).click();
  await expect(requests.locator('tbody a')).toHaveText(['GET /orders', 'GET /orders/{id}']);
  await link(page, 'GET /orders').press('Enter');
  await expect(page.getByRole('button', { name: 'Remove Route: GET /orders' })).toBeVisible();
  await expect(requests).toBeFocused();
  await expect(panel(page, 'Latency').getByRole('img')).toHaveAccessibleName(/\d+ requests?/);
  const repeated = panel(page, 'What it calls').getByRole('row', { name: 'FROM "Lines"' });
  await expect(repeated).toContainText('OrderService.ListOrdersAsync');
  await expectUsable(page);

  await link(page, 'All routes').click();
  await requests.getByRole('searchbox').clear();
  await requests.getByRole('row', { name: 'GET /quote' }).getByRole('img').click();
  await panel(page, 'Slowest requests').getByRole('link').first().click();
  const waterfall = page.getByRole('table', { name: 'Waterfall' });
  await waterfall.getByRole('button', { name: /^HTTP GET .*\/quotes/ }).click();
  await expect(waterfall.locator('code')).toContainText('/quotes');
  await expectUsable(page);

  await link(page, 'Awaiting').click();
  await expect(frame(page, 'Supplier.GetQuoteAsync')).toBeVisible();
  await expect(frame(page, 'OrderService.ReserveAsync')).toHaveCount(0);
  await page.getByRole('button', { name: 'Remove Request: GET /quote' }).click();
  await expect(frame(page, 'OrderService.ReserveAsync')).toBeVisible();

  await tab(page, 'Requests').click();
  await link(page, 'GET /search').click();
  await page.getByRole('button', { name: 'Compare slowest with typical' }).click();
  await expect(page.getByRole('button', { name: 'Per request' })).toHaveAttribute('aria-pressed', 'true');
  await frame(page, 'OrderService.RebuildIndex').hover();
  await expect(page.getByRole('tooltip')).toContainText(/Typical.*Slowest.*only slowest/s);
  await page.getByRole('button', { name: 'Swap' }).click();
  await expect(page.getByText('The typical requests of GET /search, compared with the slowest')).toBeVisible();
  await page.getByRole('button', { name: 'Remove The typical requests' }).click();
  await expect(link(page, 'GET /search')).toBeVisible();
  expect(page.url()).not.toMatch(/base|scale/);

  await page.goto(`${url}?snapshot=orders.nettrace&base=earlier.nettrace`);
  await panel(page, 'Routes before and after').getByRole('button', { name: 'GET /search' }).click();
  await expect(page.getByRole('button', { name: 'Remove Route: GET /search' })).toBeVisible();
  await expectUsable(page);
});
