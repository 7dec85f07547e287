import type { Page } from '@playwright/test';
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import {
  dotflame,
  dotflameJson,
  examples,
  inputs,
  shopStacks,
  tempFolder,
  writeDtp,
} from '../server/testing/programs.ts';
import { crumbs, expect, frame, methodsIn, panel, test } from './fixtures.ts';

const speedscopePage = createRequire(import.meta.url).resolve('speedscope/dist/release/index.html');

async function exported(snapshot: string, format: string, ...flags: string[]) {
  const file = join(tempFolder(), `exported.${format === 'speedscope' ? 'speedscope.json' : format}`);
  const { exitCode, stderr } = await dotflame(['export', snapshot, '--format', format, '--out', file, ...flags]);
  expect(exitCode, stderr).toBe(0);
  return file;
}

async function download(page: Page, label: string) {
  const started = page.waitForEvent('download');
  await page.getByRole('link', { name: label }).click();
  const file = join(tempFolder(), (await started).suggestedFilename());
  await (await started).saveAs(file);
  return file;
}

/** Checks the three hottest methods of the file's first thread in speedscope's own table. */
async function expectSameInSpeedscope(page: Page, snapshot: string, ...flags: string[]) {
  const file = await exported(snapshot, 'speedscope', ...flags);
  const thread = /\d+/.exec(JSON.parse(readFileSync(file, 'utf8')).profiles[0].name)?.[0] as string;
  const { rows } = await dotflameJson('top', snapshot, '--json', '-n', '3', '--thread', thread, ...flags);
  await page.goto(pathToFileURL(speedscopePage).href);
  await page.locator('input[type=file]').setInputFiles(file);
  await page.getByText('Sandwich').click();
  expect(rows).toHaveLength(3);
  for (const { module, name, signature, inclusive, exclusive } of rows) {
    const row = page.locator('tr', { has: page.getByText(`${module}!${name}${signature}`, { exact: true }) });
    await expect(row).toBeVisible();
    const shown = [...(await row.innerText()).matchAll(/([\d.]+)(ns|µs|ms|s) \(/g)];
    for (const [index, expectedMs] of [inclusive, exclusive].entries()) {
      const unitMs = { ns: 1e-6, µs: 1e-3, ms: 1, s: 1e3 }[shown[index][2]] as number;
      expect(Math.abs(Number(shown[index][1]) - expectedMs / unitMs)).toBeLessThan(0.011);
    }
  }
}

test('speedscope shows the methods and totals of a .dtp', async ({ page }) => {
  await expectSameInSpeedscope(page, await writeDtp(join(tempFolder(), 'shop.dtp'), shopStacks));
});

test('speedscope shows the methods and totals of a .nettrace', async ({ page }) => {
  await expectSameInSpeedscope(page, join(examples, 'shop-service.nettrace'));
});

test('the page exports its drill-down, and the HTML file works without the server', async ({ page, start }) => {
  const folder = tempFolder();
  await writeDtp(join(folder, 'shop.dtp'), shopStacks, '--tracing');
  const server = await start(folder);
  await page.goto(`${server.url}?snapshot=shop.dtp`);
  await frame(page, 'Mail.Send').click();
  await expect(crumbs(page)).toHaveText(['All', 'Mail.Send']);
  await page.getByRole('button', { name: 'Export' }).click();
  expect(readFileSync(await download(page, 'Collapsed stacks'), 'utf8')).toBe(
    'Shop!Shop.Mail.Send() 179900\nShop!Shop.Mail.Send();Shop!Shop.Mail.Tiny() 100\n',
  );
  expect(String(gunzipSync(readFileSync(await download(page, 'pprof'))))).toContain('Shop.Mail.Tiny()');
  const file = await download(page, 'Interactive page');
  expect(file).toMatch(/shop\.dtp\.html$/);
  expect((await fetch(`${server.url}api/export?snapshot=shop.dtp&format=png`)).status).toBe(400);
  await server.stop();

  // The served page polls for as long as it is open.
  await page.goto('about:blank');
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  await expect(crumbs(page)).toHaveText(['All', 'Mail.Send']);
  await expect(methodsIn(page, 'Exclusive hotspots')).toHaveText([/Send/, /Tiny/]);
  await crumbs(page).first().click();
  await frame(page, 'Program.Main').click();
  await expect(crumbs(page)).toHaveText(['All', 'Program.Main']);
  await page.getByLabel('Search methods').fill('concat');
  await expect(page.getByText('1 method found: 42.7% of this drill-down')).toBeVisible();
  await expect(frame(page, 'String.Concat')).toHaveClass(/marked/);
  for (const [table, hottest] of [
    ['Exclusive', /Concat/],
    ['Inclusive', /Main/],
  ] as const) {
    const methods = methodsIn(page, `${table} hotspots`);
    await expect(methods.first()).toHaveText(hottest);
    await panel(page, `${table} hotspots`).getByRole('button', { name: 'Method' }).click();
    await expect(methods).toHaveText([/Total/, /Total/, /Main/, /Concat/]);
    await page.getByLabel(`Filter the ${table.toLowerCase()} table`).fill('cart');
    await expect(methods).toHaveText([/Total/, /Total/]);
  }
  expect(requests.filter((url) => !url.startsWith('data:'))).toEqual([pathToFileURL(file).href]);
});

const svgTitles = (page: Page, file: string) =>
  page.evaluate(
    (source) => {
      const image = new DOMParser().parseFromString(source, 'image/svg+xml');
      if (image.querySelector('parsererror, script, b')) throw new Error('The SVG is not well-formed, or has markup.');
      return [...image.querySelectorAll('g > title')].map(({ textContent }) => textContent);
    },
    readFileSync(file, 'utf8'),
  );

test('names stay text in SVG and HTML', async ({ page }) => {
  const breakout = '</script><script>throw 1</script><!--';
  const snapshot = join(tempFolder(), "a&b's.folded");
  const markup = readFileSync(join(inputs, 'markup.folded'), 'utf8');
  writeFileSync(snapshot, `${markup}Main;${breakout} 9\nMain;odd\u001b\uffff 1\n`);
  expect(await svgTitles(page, await exported(snapshot, 'svg'))).toEqual(
    expect.arrayContaining([
      `${breakout} (9, 45.0% of 20)`,
      '<b>bold</b> & "quoted" (2, 10.0% of 20)',
      'Größe.計算 (4, 20.0% of 20)',
      'odd\ufffd\ufffd (1, 5.0% of 20)',
    ]),
  );
  await page.goto(pathToFileURL(await exported(snapshot, 'html')).href);
  await expect(methodsIn(page, 'Exclusive hotspots')).toContainText([
    breakout,
    '計算',
    '=1+1',
    '<b>bold</b> & "quoted"',
  ]);
});

test('a stack 20,000 deep goes into SVG and HTML', async ({ page }) => {
  const snapshot = join(inputs, 'deep.folded');
  const titles = await svgTitles(page, await exported(snapshot, 'svg'));
  expect([titles[1], titles.at(-1)]).toEqual(['f0 (10, 100% of 10)', 'smaller calls (10, 100% of 10)']);
  await page.goto(pathToFileURL(await exported(snapshot, 'html')).href);
  await expect(methodsIn(page, 'Exclusive hotspots').first()).toHaveText('f19999');
  await frame(page, 'f2').click();
  await expect(crumbs(page)).toHaveText(['All', 'f0', 'f1', 'f2']);
});
