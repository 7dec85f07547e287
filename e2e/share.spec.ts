import { chromium, type Browser } from '@playwright/test';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { browserLaunchOptions } from '../server/tasks/browser.ts';
import { shopStacks, tempFolder, writeDtp } from '../server/testing/programs.ts';
import { crumbs, expect, frame, test } from './fixtures.ts';

// The teammate's browser knows this machine's loopback under another name, so its page is plain HTTP on a foreign host.
let teammate: Browser;
test.beforeAll(async () => {
  const { args = [], ...options } = browserLaunchOptions();
  teammate = await chromium.launch({
    ...options,
    args: [...args, '--host-resolver-rules=MAP teammate.test 127.0.0.1', '--no-proxy-server'],
  });
});
test.afterAll(() => teammate.close());

async function shopFolder() {
  const folder = tempFolder();
  await writeDtp(join(folder, 'shop.dtp'), shopStacks);
  return folder;
}

test('with sharing off, Share says how to turn it on', async ({ page, server }) => {
  await page.goto(`${server.url}?snapshot=shop.dtp`);
  await page.getByRole('button', { name: 'Share' }).click();
  await expect(page.getByRole('dialog', { name: 'Sharing is off' })).toContainText('dotflame --share');
});

test('a teammate opens the exact view with the key, and nothing without it', async ({ page, start, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  const { ownLink, folder } = await start(await shopFolder(), ['--share', '--host', '127.0.0.1']);
  await page.goto(`${ownLink}&snapshot=shop.dtp`);
  await frame(page, 'Cart.Total').click();
  await expect(crumbs(page)).toHaveCount(3);
  await page.getByRole('button', { name: 'Share' }).click();
  await expect(page.getByRole('dialog', { name: 'Link copied' })).toBeVisible();
  const link = (await page.evaluate(() => navigator.clipboard.readText())).replace('127.0.0.1', 'teammate.test');

  const visitor = await teammate.newPage();
  for (const wrong of [link.replace(/key=.{4}/, 'key=AAAA'), link.replace(/key=[^&]+&/, '')]) {
    expect((await visitor.goto(wrong))?.status()).toBe(401);
    await expect(visitor.getByText('needs its key')).toBeVisible();
    await expect(visitor.locator('meta[name=viewport]')).toHaveAttribute('content', 'width=device-width');
  }
  await visitor.goto(link);
  await expect(crumbs(visitor)).toHaveText(['All', 'Program.Main', 'Cart.Total']);
  expect(visitor.url()).not.toContain('key=');

  expect(await visitor.evaluate(() => navigator.clipboard)).toBeUndefined();
  await visitor.getByRole('button', { name: 'Share' }).click();
  await visitor.getByRole('dialog', { name: 'Link copied' }).getByRole('button', { name: 'Close' }).click();
  await visitor.getByRole('searchbox', { name: 'Search methods' }).press('ControlOrMeta+v');
  await expect(visitor.getByRole('searchbox', { name: 'Search methods' })).toHaveValue(link);

  await visitor.getByRole('link', { name: 'dotflame' }).click();
  await expect(visitor.getByRole('link', { name: 'shop.dtp' })).toBeVisible();
  await expect(visitor.getByRole('button', { name: /Add files|Diagnose/ })).toHaveCount(0);
  await expect(visitor.getByRole('banner')).not.toContainText(folder);
  expect(await visitor.evaluate(async () => (await fetch('api/upload', { method: 'POST' })).status)).toBe(403);

  await writeDtp(join(folder, 'shop.dtp'), `${shopStacks}\nMain;Shop!Shop.Program.Main() 5`);
  await visitor.goto(link);
  await expect(visitor.getByText('has changed since this link was made')).toBeVisible();
});

for (const strips of [true, false]) {
  test(`it works under the sub-path of a proxy that ${strips ? 'strips' : 'keeps'} it`, async ({ start }) => {
    const proxy = createServer().listen(0, '127.0.0.1');
    await once(proxy, 'listening');
    const { url, shareLink } = await start(await shopFolder(), [
      '--public-url',
      `http://teammate.test:${(proxy.address() as AddressInfo).port}/team/flame`,
    ]);
    proxy.on('request', (incoming, outgoing) => {
      if (!incoming.url?.startsWith('/team/flame/')) return void outgoing.writeHead(404).end();
      const target = url + incoming.url.slice(strips ? '/team/flame/'.length : 1);
      const upstream = request(target, { headers: { cookie: incoming.headers.cookie ?? '' } }, (answer) =>
        answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers)),
      );
      upstream.on('error', () => outgoing.destroy()).end();
    });

    const visitor = await teammate.newPage();
    await visitor.goto(shareLink);
    await visitor.getByRole('link', { name: 'shop.dtp' }).click();
    await expect(frame(visitor, 'Program.Main')).toBeVisible();
    expect(visitor.url()).toContain('/team/flame/?snapshot=shop.dtp');
    expect(await visitor.evaluate(async () => (await (await fetch('api/session')).json()).role)).toBe('visitor');
    await visitor.close();
    proxy.close().closeAllConnections();
  });
}
