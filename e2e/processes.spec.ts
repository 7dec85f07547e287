import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shopTrace } from '../server/testing/etl.ts';
import { tempFolder } from '../server/testing/programs.ts';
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
