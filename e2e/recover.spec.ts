import { execa } from 'execa';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { dotnet, isWindows, shopStacks, tempFolder, workloadDll, writeDtp } from '../server/testing/programs.ts';
import { committedRecording } from '../server/testing/recordings.ts';
import { expect, frame, methodsIn, panel, openRecordDialog, test } from './fixtures.ts';

test('when the server returns, every panel catches up by itself', async ({ page, start }) => {
  const folder = tempFolder();
  committedRecording('hot-loop', folder);
  const server = await start(folder);
  await page.goto(`${server.url}?snapshot=hot-loop.nettrace&view=threads`);
  const shares = page.getByRole('group', { name: 'Thread state' });
  await expect(methodsIn(page, 'Exclusive').first()).toBeVisible();
  const before = await shares.textContent();

  await server.stop();
  await panel(page, 'Threads').getByRole('checkbox').first().check();
  await expect(panel(page, 'Exclusive')).toContainText('does not answer');
  await expect(shares).toHaveCount(0);
  await page.getByRole('button', { name: 'Share' }).click();
  await expect(page.getByRole('dialog', { name: 'No link was copied' })).toContainText('does not answer');
  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: 'Export' }).click();
  await page.getByRole('link', { name: 'pprof' }).click();
  await expect(page.getByRole('group', { name: 'Export' })).toContainText('does not answer');
  await page.keyboard.press('Escape');

  await start(folder, ['--port', new URL(server.url).port], { DOTFLAME_CACHE_DIR: server.cache });
  await expect(shares).not.toHaveText(before ?? '');
  await expect(methodsIn(page, 'Exclusive').first()).toHaveText('HotLoop.Checksum');
  await expect(page.getByRole('alert')).toHaveCount(0);
});

test('a recording that fails is reported on any page, until it is dismissed', async ({ page, start }) => {
  test.skip(isWindows, 'A file that is being written cannot be removed');
  const folder = join(tempFolder(), 'served');
  await writeDtp(join(folder, 'shop.dtp'), shopStacks);
  const server = await start(folder);
  const workload = execa(dotnet, [workloadDll, 'sync-over-async', '--seconds', '120'], { reject: false });
  try {
    await page.goto(server.url);
    await openRecordDialog(page);
    await page.getByRole('radio', { name: `Workload ${workload.pid} ` }).check();
    await page.getByLabel('For how long').selectOption('Until stopped');
    await page.getByRole('button', { name: 'Start recording' }).click();
    await expect(page.getByRole('dialog').getByRole('status')).toContainText('Recording Workload');
    await page.getByRole('button', { name: 'Close' }).click();
    await page.getByRole('link', { name: 'shop.dtp' }).click();
    await expect(frame(page, 'Program.Main')).toBeVisible();

    // Takes the unfinished file away, so that it cannot be saved.
    for (const name of readdirSync(folder).filter((each) => each.startsWith('.')))
      rmSync(join(folder, name), { recursive: true });
    await fetch(`${server.url}api/recording/stop`, { method: 'POST' });
    await expect(page.getByRole('alert')).toContainText('The recording failed');
    await page.reload();
    await page.getByRole('button', { name: 'Dismiss' }).click();
    await Promise.all([page.waitForResponse('**/api/recording'), page.reload()]);
    await expect(frame(page, 'Program.Main')).toBeVisible();
    await expect(page.getByRole('alert')).toHaveCount(0);
  } finally {
    workload.kill('SIGKILL');
    await workload;
  }
});
