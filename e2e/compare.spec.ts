import { rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shopStacks, tempFolder, writeDtp } from '../server/testing/programs.ts';
import { expectNoSeriousFault } from './accessibility.ts';
import { crumbs, expect, frame, methodsIn, panel, test } from './fixtures.ts';

async function runsFolder() {
  const folder = tempFolder();
  await writeDtp(join(folder, 'monday.dtp'), shopStacks);
  await writeDtp(
    join(folder, 'tuesday.dtp'),
    shopStacks.replace('350 900', '950 900').replaceAll('Mail.Send', 'Mail.Queue'),
  );
  return folder;
}

function dated(folder: string, daysAgo: Record<string, number>) {
  for (const [name, days] of Object.entries(daysAgo)) {
    const seconds = Math.floor(Date.now() / 1000) - days * 86_400;
    utimesSync(join(folder, name), seconds, seconds);
  }
  return folder;
}

test('of two copies with the same date, the first ticked is before', async ({ page, start }) => {
  const { url } = await start(dated(await runsFolder(), { 'monday.dtp': 1, 'tuesday.dtp': 1 }));
  for (const names of [
    ['monday.dtp', 'tuesday.dtp'],
    ['tuesday.dtp', 'monday.dtp'],
  ]) {
    await page.goto(url);
    for (const name of names) await page.getByRole('checkbox', { name }).check();
    await page.getByRole('button', { name: 'Compare' }).click();
    await expect(page.getByRole('banner')).toContainText(`before ${names[0]}, after ${names[1]}`);
  }
});

test('a ticked snapshot that has gone is no side of the comparison', async ({ page, start }) => {
  const folder = await runsFolder();
  await writeDtp(join(folder, 'sunday.dtp'), shopStacks);
  await page.goto((await start(dated(folder, { 'sunday.dtp': 1, 'monday.dtp': 1, 'tuesday.dtp': 1 }))).url);
  const gone = page.getByRole('checkbox', { name: 'sunday.dtp' });
  await gone.check();
  rmSync(join(folder, 'sunday.dtp'));
  await expect(gone).toBeHidden();
  for (const name of ['monday.dtp', 'tuesday.dtp']) await page.getByRole('checkbox', { name }).check();
  await page.getByRole('button', { name: 'Compare' }).click();
  await expect(page.getByRole('banner')).toContainText('before monday.dtp, after tuesday.dtp');
});

test('two snapshots ticked in the list are compared, and the URL holds it all', async ({ page, start }) => {
  await page.goto((await start(dated(await runsFolder(), { 'monday.dtp': 2, 'tuesday.dtp': 1 }))).url);
  for (const name of ['tuesday.dtp', 'monday.dtp']) await page.getByRole('checkbox', { name }).check();
  await page.getByRole('button', { name: 'Compare' }).click();
  const firstRow = panel(page, 'Changes').locator('tbody tr').first();
  await expect(firstRow).toHaveText(/String\.Concat.*350 ms\s*950 ms\s*\+600 ms\s*\+171%/s);
  await frame(page, 'Mail.Send').hover();
  await expect(page.getByRole('tooltip')).toContainText('vanished');
  await expectNoSeriousFault(page);

  await page.getByRole('button', { name: 'Threads' }).click();
  await page.getByRole('checkbox', { name: 'Mailer' }).check();
  await expect(methodsIn(page, 'Changes')).toHaveText([/^Mail/, /^Mail/, /^Mail/]);
  await page.keyboard.press('Escape');
  await page.goBack();
  await page.getByRole('button', { name: 'New' }).click();
  await expect(methodsIn(page, 'Changes')).toHaveText(['Mail.Queue']);
  await page.goBack();
  await page.getByRole('button', { name: 'Shares' }).click();
  await frame(page, 'Cart.Total').click();
  await panel(page, 'Changes').getByRole('button', { name: 'Change' }).click();
  await page.reload();
  await expect(crumbs(page)).toHaveText(['All', 'Program.Main', 'Cart.Total']);
  await expect(firstRow).toHaveText(/String\.Concat.*35\.0%\s*59\.4%\s*\+24\.4 pt/s);

  await firstRow.click();
  await panel(page, 'Selection').getByRole('button', { name: 'Hide' }).click();
  await expect(firstRow).toHaveText(/Cart\.Total.*65\.0%\s*78\.1%/s);
  await expect(page.getByRole('button', { name: 'Remove Hidden: String.Concat' })).toBeVisible();
});

test("a method's history covers snapshots of any format that were never opened", async ({ page, start }) => {
  const folder = await runsFolder();
  writeFileSync(
    join(folder, 'wednesday.folded'),
    'Shop.Program.Main;System.String.Concat 9\nShop.Program.Main;Other 1\n',
  );
  await page.goto(`${(await start(folder)).url}?snapshot=monday.dtp`);
  await methodsIn(page, 'Exclusive').first().click();
  await page.getByRole('button', { name: 'History' }).click();
  await page.reload();
  await expect(panel(page, 'History').locator('tbody tr')).toHaveText([
    /monday.*35\.0%/s,
    /tuesday.*59\.4%/s,
    /wednesday.*90\.0%/s,
  ]);
  await expectNoSeriousFault(page);
});
