import { copyFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { helperRoot, tempFolder } from '../server/testing/programs.ts';
import { withWorkload } from '../server/testing/workload.ts';
import { expectNoSeriousFault } from './accessibility.ts';
import { expect, panel, test } from './fixtures.ts';

test('Diagnose leads from its button to the line, and is one row in the list', async ({ page, start }) => {
  test.slow();
  const folder = tempFolder();
  const server = await start(folder, ['--source', helperRoot]);
  await withWorkload(['leak-static'], async ({ pid, afterVisits }) => {
    await afterVisits(100);
    await page.goto(server.url);
    await page.getByRole('button', { name: 'Diagnose', exact: true }).click();
    await page.getByRole('radio', { name: `Workload ${pid} ` }).check();
    await page.getByRole('checkbox', { name: /Allow pauses/ }).check();
    await page.getByRole('button', { name: 'Find the cause' }).click();
    await expect(page.getByRole('list', { name: 'Steps' })).toContainText('To see where the time and the memory go');
    const cause = panel(page, 'Cause');
    await expect(cause.getByRole('heading')).toHaveText(/^Session grew by .* Leaks\.Sessions$/, { timeout: 120_000 });
    await expect(cause.locator('[aria-current]')).toContainText('ConcurrentDictionary<int, Session> Sessions');
    await expect(page.getByRole('button', { name: /^Check my fix/ }).first()).toBeEnabled();
    await expectNoSeriousFault(page);
  });
  await panel(page, 'Cause')
    .getByRole('link', { name: /^Leaks\.cs:\d+$/ })
    .click();
  await expect(panel(page, 'Source')).toContainText('Sessions = []');
  await page.goto(server.url);
  await expect(page.locator('tbody tr')).toHaveText([/\.case\.zip.*Session grew by/s]);

  const name = readdirSync(folder).find((each) => each.endsWith('.case.zip'));
  copyFileSync(join(folder, name), join(folder, 'later.case.zip'));
  await page.goto(`${server.url}?snapshot=later.case.zip&base=${name}`);
  await expect(page).toHaveURL(/snapshot=later\.case\.zip.+-heap\.gcdump.*base=.+-heap\.gcdump/);
  await expect(page.getByText(/^The same.* the live heap went from/)).toBeVisible();
});
