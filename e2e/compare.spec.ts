import { copyFileSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dotflameJson, examples, shopStacks, tempFolder, writeDtp } from '../server/testing/programs.ts';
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
    await expect(page.getByRole('banner')).toContainText(new RegExp(`before ${names[0]}.*, after\\s+${names[1]}`));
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
  await expect(page.getByRole('banner')).toContainText(/before monday.dtp.*, after\s+tuesday.dtp/);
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
  await page.keyboard.press('Escape');
  await expect(panel(page, 'Verdict')).toContainText(/^\s*Unclear.*6 samples/s);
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

/** The later build's file is the older, as after a checkout. */
function buildsFolder() {
  const folder = tempFolder();
  for (const name of ['build-before.nettrace', 'build-after.nettrace'])
    copyFileSync(join(examples, name), join(folder, name));
  return dated(folder, { 'build-before.nettrace': 1, 'build-after.nettrace': 2 });
}

test('before and after follow the time of recording, and no tick is hidden or left', async ({ page, start }) => {
  await page.goto((await start(buildsFolder())).url);
  await page.getByRole('checkbox', { name: 'build-after' }).check();
  await page.getByRole('searchbox').fill('before');
  await page.getByRole('checkbox', { name: 'build-before' }).check();
  await expect(page.getByText('1 snapshot', { exact: true })).toBeVisible();
  await expect(page.getByRole('checkbox', { checked: true })).toHaveCount(2);
  await page.getByRole('button', { name: 'Compare' }).click();
  await expect(panel(page, 'Verdict')).toContainText(/^\s*Slower by/);
  await page.getByRole('link', { name: 'computing in HotLoop.Compress' }).click();
  await expect(panel(page, 'Changes').locator('tr.selected')).toContainText('HotLoop.Compress');
  await expectNoSeriousFault(page);
  await page.getByRole('link', { name: 'dotflame' }).click();
  await expect(page.getByRole('checkbox')).toHaveCount(2);
  await expect(page.getByRole('checkbox', { checked: true })).toHaveCount(0);
});

test('History marks the step, and its comparison keeps the method', async ({ page, start }) => {
  await page.goto(`${(await start(buildsFolder())).url}?snapshot=build-before.nettrace`);
  await methodsIn(page, 'Exclusive').getByText('HotLoop.Compress').click();
  await page.getByRole('button', { name: 'History' }).click();
  await expect(panel(page, 'History').locator('tbody tr')).toHaveText([/build-before[^+]*$/, /build-after.*\+50\.1%/s]);
  await panel(page, 'History').getByRole('link', { name: 'Compare' }).click();
  await expect(panel(page, 'Changes').locator('tr.selected')).toContainText(/HotLoop\.Compress.*\+421 ms/s);
});

for (const range of ['', '1000-1500'])
  test(`the verdict and the colours are those of diff, for the range "${range}"`, async ({ page, server }) => {
    const files = ['before', 'after'].map((side) => join(examples, `build-${side}.nettrace`));
    const { sentence, methods } = await dotflameJson('diff', ...files, ...(range ? ['--range', range] : []), '--json');
    const sides = 'base=examples/build-before.nettrace&snapshot=examples/build-after.nettrace';
    await page.goto(`${server.url}?${sides}&range=${range}&compared=inclusive`);
    await expect(panel(page, 'Verdict').getByRole('status')).toHaveText(sentence.split(' The cause')[0]);
    const changed = methods.filter(({ before, after, noise }) => Math.abs(after - before) > noise);
    expect(changed).toHaveLength(range ? 0 : 1);
    await expect(methodsIn(page, 'Changes')).toHaveCount(changed.length);

    await page.getByRole('button', { name: /^Show .* within the noise/ }).click();
    for (const method of methods) {
      const label = /(\w+\.[\w<>$]+)$/.exec(method.name)?.[1] ?? '';
      if (!label.startsWith('HotLoop.')) continue;
      const row = panel(page, 'Changes').locator('tbody tr', { has: page.getByText(label, { exact: true }) });
      await expect(row.locator('.ratio span[style*="--grew"]')).toHaveCount(Number(changed.includes(method)));
      const fill = await frame(page, label)
        .locator('rect')
        .evaluate((rect) => rect.outerHTML);
      expect(fill.includes('--grew')).toBe(changed.includes(method));
    }
  });

test('several runs are sorted into two sides', async ({ page, start }) => {
  const folder = tempFolder();
  const runs = { 'main-1': 1000, 'change-1': 1500, 'main-2': 1020, 'change-2': 1520 };
  for (const [name, ms] of Object.entries(runs))
    writeFileSync(join(folder, `${name}.folded`), `Main;Price ${ms}\nMain;Tax 1000\n`);
  await page.goto(
    (await start(dated(folder, Object.fromEntries(Object.keys(runs).map((name) => [`${name}.folded`, 1]))))).url,
  );
  for (const name of Object.keys(runs)) await page.getByRole('checkbox', { name }).check();
  await page.getByRole('button', { name: 'Compare' }).click();
  await expectNoSeriousFault(page);
  await page.getByRole('button', { name: 'Compare 2 with 2' }).click();
  await expect(panel(page, 'Verdict')).toContainText(/Slower .* from 2,010 to 2,510/);
  await expect(methodsIn(page, 'Changes')).toHaveText(['Price']);
});

test('stacks are not compared with a trace', async ({ page, server }) => {
  await page.goto(`${server.url}?base=examples/deadlock.stacks.json&snapshot=examples/build-after.nettrace`);
  await expect(page.getByRole('alert')).toHaveText([/cannot be compared.*only the stacks of one moment/s]);
});

test('a file that is added keeps its date', async ({ page, start }) => {
  const [from, folder] = [dated(await runsFolder(), { 'monday.dtp': 30 }), tempFolder()];
  await page.goto((await start(folder)).url);
  await page.locator('input[type=file]').first().setInputFiles(join(from, 'monday.dtp'));
  await expect(page).toHaveURL(/snapshot=monday/);
  const [added, original] = [folder, from].map((each) => join(each, 'monday.dtp'));
  expect([readFileSync(added), statSync(added).mtimeMs]).toEqual([readFileSync(original), statSync(original).mtimeMs]);
});
