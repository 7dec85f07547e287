import { expectNoSeriousFault } from './accessibility.ts';
import { expect, panel, test } from './fixtures.ts';

test('a lane opens into its stacks, which zoom and select by pointer and by keys', async ({ page, server }) => {
  const rangeLength = () => {
    const [startMs, endMs] = new URL(page.url()).searchParams.get('range').split('-').map(Number);
    return endMs - startMs;
  };
  await page.goto(`${server.url}?snapshot=examples/sync-over-async.nettrace`);
  await page.getByRole('navigation', { name: 'Views' }).getByRole('link', { name: 'Timeline' }).click();
  const timeline = panel(page, 'Timeline');
  const lane = timeline
    .getByRole('row')
    .filter({ has: page.getByRole('img', { name: /Blocked/ }) })
    .first();
  await lane.getByRole('img').hover();
  await expect(page.getByRole('tooltip')).toContainText(/Running|Blocked|Idle/);

  await lane.getByRole('button').focus();
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL(/lane=\d+/);
  const chart = timeline.getByRole('application');
  await expect(chart).toBeVisible();
  await expectNoSeriousFault(page);

  const { x, y, width } = await chart.boundingBox();
  await page.mouse.move(x + width / 2, y + 8);
  await page.mouse.down();
  await page.mouse.move(x + (3 * width) / 4, y + 8, { steps: 3 });
  await page.mouse.up();
  await expect(page).toHaveURL(/range=/);
  expect(page.url()).not.toContain('selected=');
  const { durationMs } = await server.get('api/timeline?snapshot=examples/sync-over-async.nettrace');
  expect(rangeLength() / durationMs).toBeCloseTo(1 / 4, 2);
  await timeline.getByRole('button', { name: 'Zoom in' }).click();
  expect(rangeLength() / durationMs).toBeCloseTo(1 / 8, 2);

  // The link holds the zoom and the open lane.
  await page.reload();
  await chart.click({ position: { x: width / 2, y: 8 } });
  const pointed = await page.getByRole('tooltip').locator('b').textContent();
  await expect(panel(page, 'Selection').locator('.method')).toHaveAttribute(
    'title',
    new RegExp(`^${pointed.replace(/\W/g, '\\$&')}`),
  );
  const outermost = page.url();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Space');
  await expect(page).not.toHaveURL(outermost);
  await expect(page).toHaveURL(/selected=/);
  await timeline.getByRole('button', { name: 'All', exact: true }).click();
  await expect(page).not.toHaveURL(/range=/);
});
