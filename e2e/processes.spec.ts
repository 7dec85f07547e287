import { cpSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shopTrace } from '../server/testing/etl.ts';
import { examples, tempFolder } from '../server/testing/programs.ts';
import { expectNoSeriousFault } from './accessibility.ts';
import { expect, frame, methodsIn, test } from './fixtures.ts';

test('a trace of the whole machine opens on the .NET program, and its picker shows another', async ({
  page,
  start,
}) => {
  const folder = tempFolder();
  writeFileSync(join(folder, 'machine.etl'), shopTrace(8));
  await page.goto(`${(await start(folder)).url}?snapshot=machine.etl`);
  await expect(methodsIn(page, 'Inclusive')).toHaveText(['Program.Main', 'Cart.Total']);
  await expectNoSeriousFault(page);
  await frame(page, 'Cart.Total').click({ button: 'right' });
  await page.getByRole('button', { name: 'Focus' }).click();
  await page.getByLabel('Process', { exact: true }).selectOption('20');
  await expect(page.getByRole('banner')).toContainText('PerfView.exe');
  await expect(frame(page, '[clr]')).toBeVisible();
  await page.getByRole('button', { name: 'Remove Process 20' }).click();
  await expect(page.getByRole('banner')).toContainText('Shop.exe');
  await page.getByLabel('Process', { exact: true }).selectOption('all');
  await page.getByRole('link', { name: 'Runtime' }).click();
  await expect(page.getByRole('group', { name: 'Runtime' })).toContainText('Choose one process');
});

test("a launch's picker leads from one process's recording to another's", async ({ page, start }) => {
  const folder = tempFolder();
  const date = new Date('2025-01-31');
  for (const name of ['a~b.nettrace', 'a~b~Worker.nettrace', 'a~b~Earlier.nettrace']) {
    cpSync(join(examples, 'build-before.nettrace'), join(folder, name));
    utimesSync(join(folder, name), date, name.includes('Earlier') ? new Date('2025-01-30') : date);
  }
  await page.goto(`${(await start(folder)).url}?snapshot=a~b.nettrace`);
  const picker = page.getByLabel('Process', { exact: true });
  await expect(picker.getByRole('option')).toHaveText(['Process: Workload', 'Process: Worker']);
  await picker.selectOption('Process: Worker');
  await expect(page.getByRole('banner')).toContainText('a~b~Worker.nettrace');
  await expect(picker.getByRole('option')).toHaveText(['Process: Workload', 'Process: Worker']);
});
