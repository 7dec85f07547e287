import { test as base, expect, type Page } from '@playwright/test';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { examples, serve, shopStacks, tempFolder, writeDtp, type Server } from '../server/testing/programs.ts';

export { expect };

export const test = base.extend<{ start: typeof serve; noPageFaults: undefined }, { server: Server }>({
  /** One server for all tests that only look: a tracing .dtp family, and the examples. */
  server: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const folder = tempFolder();
      await writeDtp(join(folder, 'shop.dtp'), shopStacks, '--tracing', '--family');
      cpSync(examples, join(folder, 'examples'), { recursive: true });
      const server = await serve(folder);
      await use(server);
      await server.stop();
    },
    { scope: 'worker' },
  ],
  /** Starts servers that end with the test, before its page does. */
  start: async ({ page }, use) => {
    const started: Server[] = [];
    await use(async (...serveArguments) => started[started.push(await serve(...serveArguments)) - 1]);
    await page.close();
    await Promise.all(started.map((server) => server.stop()));
  },
  noPageFaults: [
    async ({ page }, use) => {
      const faults: string[] = [];
      page.on('pageerror', (error) => faults.push(error.message));
      page.on('request', (request) => {
        if (!/^(data:|blob:|file:|http:\/\/(localhost|127\.))/.test(request.url()))
          faults.push(`loaded ${request.url()}`);
      });
      await use(undefined);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
});

export const frame = (page: Page, label: string) => page.locator(`.d3-flame-graph g[name="${label}"]`).first();
/** By the start of its name, so that "Requests" is not also "Slowest requests". */
export const panel = (page: Page, name: string) => page.getByRole('region', { name: new RegExp(`^${name}`) });
export const methodsIn = (page: Page, name: string) => panel(page, name).locator('tbody .label');
export const crumbs = (page: Page) => page.getByRole('navigation', { name: 'Drill-down path' }).getByRole('link');

/** The kinds of recording lie behind Diagnose. */
export async function openRecordDialog(page: Page): Promise<void> {
  await page.getByRole('button', { name: 'Diagnose', exact: true }).click();
  await page.getByRole('button', { name: 'Choose what to record' }).click();
}
