import { tempFolder } from '../server/testing/programs.ts';
import { committedRecording } from '../server/testing/recordings.ts';
import { expectNoSeriousFault } from './accessibility.ts';
import { expect, panel, test } from './fixtures.ts';

test('events are chosen by type, text and keyboard, and the URL keeps the view', async ({ page, start }) => {
  const folder = tempFolder();
  // Without samples, the page opens on the Runtime tab.
  committedRecording('allocations-no-samples', folder);
  const { url } = await start(folder);
  await page.goto(`${url}?snapshot=allocations-no-samples.nettrace`);
  const views = page.getByRole('navigation', { name: 'Views' }).getByRole('link');
  await expect(views.last()).toHaveText('Events');
  await views.last().click();

  const list = page.getByRole('region', { name: 'Events', exact: true });
  const rows = list.locator('tbody tr');
  await panel(page, 'Event types').getByRole('button', { name: 'GCAllocationTick' }).click();
  await expect(rows.first()).toContainText('GCAllocationTick');
  await page.getByRole('searchbox', { name: 'Filter the events' }).fill('typename=system.string');
  await expect(panel(page, 'Event types').getByRole('button')).toHaveCount(3);
  await expect(list).toHaveAttribute('aria-busy', 'false');
  await rows.first().getByRole('button').focus();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');

  await page.reload();
  const selected = panel(page, 'Selected event');
  await expect(rows.nth(1).getByRole('button')).toHaveAttribute('aria-pressed', 'true');
  await expect(selected.getByRole('definition').filter({ hasText: 'System.String' })).toBeVisible();
  await expect(selected.getByRole('listitem').first()).toBeVisible();
  await expectNoSeriousFault(page);

  await page.setViewportSize({ width: 360, height: 740 });
  await selected.getByRole('link', { name: 'Only this thread' }).click();
  await expect(page.getByRole('button', { name: /^Remove Thread/ })).toBeVisible();
  await expect(page.getByText('ignores:')).toHaveCount(0);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  await expect(list).toHaveAttribute('aria-busy', 'false');
  await selected.getByRole('button', { name: 'Close the event' }).click();
  await expect(selected).toHaveCount(0);
  await expect(list.locator(':focus')).toHaveCount(1);
});
