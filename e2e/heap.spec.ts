import { execa } from 'execa';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { plantedLeaks, recordHeap } from '../server/testing/heaps.ts';
import { incidentsCommand, recordDump, withIncident } from '../server/testing/incidents.ts';
import { withWorkload } from '../server/testing/workload.ts';
import { dotflame, examples, helperRoot, tempFolder } from '../server/testing/programs.ts';
import { expectNoSeriousFault } from './accessibility.ts';
import { crumbs, expect, frame, methodsIn, panel, openRecordDialog, test } from './fixtures.ts';

const [before, after] = ['before', 'after'].map((name) => `examples/heap-${name}.gcdump`);

test('a heap opens on retained bytes, and says why a type is alive', async ({ page, server }) => {
  await page.goto(`${server.url}?snapshot=${after}`);
  await frame(page, '[static OrderService.Products]').click();
  await expect(crumbs(page).last()).toHaveText('[static OrderService.Products]');
  await expect(methodsIn(page, 'Own hotspots').first()).toHaveText('byte[]');
  await panel(page, 'Retained hotspots')
    .getByRole('button', { name: 'Workload.Service.Faulty.Product', exact: true })
    .click();
  await panel(page, 'Selection').getByRole('button', { name: 'Why alive?' }).click();

  await page.reload();
  const why = panel(page, 'Why alive');
  await expect(why).toContainText(
    /400 objects.*The static field OrderService.Products.*ConcurrentDictionary<Guid, Product>/s,
  );
  await expect(why.getByRole('table', { name: 'Largest objects' })).toContainText(/0x[0-9a-f]+/);
  await expectNoSeriousFault(page);
  await why.getByRole('link', { name: 'Draw all paths as a graph' }).click();
  await expect(frame(page, '[static OrderService.Products]')).toBeVisible();

  await page.getByRole('link', { name: 'History' }).click();
  await expect(panel(page, 'History').locator('tbody tr')).toHaveText([/MB.*[14]00/s, /MB.*[14]00/s]);
});

test('a comparison counts objects, and its finding leads to the root', async ({ page, server }) => {
  await page.goto(`${server.url}?snapshot=${after}&base=${before}`);
  await expect(panel(page, 'Changes').locator('tbody tr').first()).toContainText('byte[]+300');
  await expectNoSeriousFault(page);
  await panel(page, 'Verdict')
    .getByRole('link', { name: /^Product grew by 300 objects/ })
    .click();
  await expect(panel(page, 'Why alive')).toContainText('The static field OrderService.Products');
  await expect(panel(page, 'Changes').locator('tr.selected')).toContainText('Product+300');
});

for (const { scenario, type, holder } of plantedLeaks) {
  test(`${scenario} is named after the dialog and one click`, async ({ page, start }) => {
    const server = await start(tempFolder());
    await withWorkload([scenario], async ({ pid, afterVisits }) => {
      await page.goto(server.url);
      await openRecordDialog(page);
      await page.getByRole('radio', { name: `Workload ${pid} ` }).check();
      await page.getByRole('radio', { name: /Memory grows.*pauses meanwhile/ }).check();
      await afterVisits(600);
      await page.getByRole('button', { name: 'Take the snapshot' }).click();
      await expect(frame(page, 'byte[]')).toBeVisible();
      await afterVisits(600);
      await page.getByRole('button', { name: 'Take another and compare' }).click();
      await page.waitForFunction(() => sessionStorage.getItem('dotflame-recording')?.includes('base'));
      await page.reload();
      await expect(page.getByRole('list', { name: 'Findings' }).getByRole('listitem')).toHaveText([
        new RegExp(`New\\s+${type} grew by.*${holder}`),
      ]);
    });
  });
}

test('a recording in the folder shows where a type is made', async ({ page, start }) => {
  const folder = tempFolder();
  cpSync(join(examples, 'shop-allocations.nettrace'), join(folder, 'other.nettrace'));
  await withWorkload(['allocations'], async ({ pid }) => {
    const record = ['record', '--allocations', '-p', String(pid), '--duration', '1s'];
    await expect.poll(async () => (await dotflame([...record, '-o', join(folder, 'made.nettrace')])).exitCode).toBe(0);
    await recordHeap(pid, join(folder, 'heap.gcdump'));
  });
  await page.goto(`${(await start(folder)).url}?snapshot=heap.gcdump&view=why&selected=Label`);
  await page.getByRole('link', { name: 'Made in AllocationStorm.BuildLabels' }).click();
  await expect(page).toHaveURL(/snapshot=made\.nettrace/);
  await expect(frame(page, 'AllocationStorm.BuildLabels')).toBeVisible();
});

test('a crash leads to its message', async ({ page, start }) => {
  test.skip(process.platform !== 'linux', 'The dump is written as on Linux');
  const [folder, [program, ...rest]] = [tempFolder(), incidentsCommand(10)];
  const env = { DOTNET_DbgEnableMiniDump: '1', DOTNET_DbgMiniDumpName: join(folder, 'crash.dmp') };
  await execa(program, [...rest, 'Crash'], { env, input: '\n', reject: false });
  await page.goto(`${(await start(folder)).url}?snapshot=crash.dmp&view=stacks`);
  await page.getByRole('link', { name: 'Its message and fields' }).first().click();
  await expect(panel(page, 'Object')).toContainText('SECRET-outer');
});

test("a dump's finding leads to its line, and its objects open for the owner", async ({ page, start }) => {
  const folder = tempFolder();
  await withIncident('PinnedBuffers', 10, ({ pid }) => recordDump(pid, join(folder, 'pinned.dmp')));
  await withIncident('Values', 10, ({ pid }) => recordDump(pid, join(folder, 'values.dmp')));
  const { url } = await start(folder, ['--source', helperRoot]);
  await page.goto(`${url}?snapshot=pinned.dmp`);
  await expect(page.getByRole('navigation', { name: 'Where it went' })).toContainText('PinnedBuffers.Receiver.Handle');
  await panel(page, 'Findings')
    .getByRole('link', { name: /^Leaks\.cs:\d+$/ })
    .click();
  await expect(panel(page, 'Source')).toContainText('GCHandleType.Pinned');

  await page.goto(`${url}?snapshot=values.dmp`);
  await page.getByRole('link', { name: /unreachable/ }).click();
  await expect(crumbs(page).last()).toHaveText('[unreachable]');
  await page.goto(`${url}?snapshot=values.dmp`);
  await page.getByRole('link', { name: 'Objects', exact: true }).click();
  await expect(page.getByRole('table', { name: 'Duplicate strings' })).toContainText(
    /"Z+"Values.Customer.Country1,000/,
  );
  await expectNoSeriousFault(page);
  await page.getByRole('link', { name: 'List<long>' }).first().click();
  await page.getByRole('link', { name: '100 items' }).click();
  await page.reload();
  await expect(panel(page, 'Object').locator('tbody tr')).toHaveCount(100);
  await expectNoSeriousFault(page);
});
