import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { tempFolder } from '../server/testing/programs.ts';
import { withReadyWorkload } from '../server/testing/workload.ts';
import { expectNoSeriousFault } from './accessibility.ts';
import { expect, methodsIn, panel, test } from './fixtures.ts';

test('a chosen process is charted with one cursor, and a trigger catches its spike', async ({ page, start }) => {
  const { url } = await start(tempFolder());
  await withReadyWorkload('spike', async ({ pid, tell }) => {
    await page.goto(url);
    await page.getByRole('button', { name: 'Watch' }).click();
    await page.getByRole('dialog').getByText(String(pid), { exact: true }).click();
    const counters = panel(page, 'Counters');
    // The charts move while their first readings arrive.
    await expect(async () => {
      await counters.getByRole('img', { name: /^Processor/ }).hover();
      await expect(counters.locator('figcaption', { hasText: 'Memory' })).toContainText(/MB at \d\d/, {
        timeout: 2000,
      });
    }).toPass();
    await counters.getByRole('button', { name: /^Show all/ }).click();
    await counters.getByRole('searchbox').fill('shop.stock');
    await expect(counters.getByRole('definition')).toHaveText('1,235');
    await expectNoSeriousFault(page);

    await page.getByRole('button', { name: 'Record when…' }).click();
    await page.getByLabel('Threshold').fill(String(20 / availableParallelism()));
    await page.getByLabel('Seconds that it must hold').fill('2');
    await page.getByLabel('For how long').selectOption('5');
    await page.getByRole('button', { name: 'Wait and record' }).click();
    await expect(page.getByRole('dialog')).toContainText(/Waiting for cpu>.*it is/);
    tell('120');
    await expect(methodsIn(page, 'Exclusive').first()).toHaveText('Spike.RebuildSearchIndex', { timeout: 60_000 });
    await expect(panel(page, 'Activity over time')).toContainText(/Triggered at .*: cpu is/);
  });
});

test('an armed recording is saved by hand, with a spike that is over', async ({ page, start }) => {
  const { url } = await start(tempFolder());
  await withReadyWorkload('spike', async ({ pid, tell, untilLine }) => {
    await page.goto(`${url}?pid=${pid}`);
    await page.getByRole('button', { name: 'Record when…' }).click();
    await page.getByLabel('Seconds that it must hold').fill('3600');
    await page.getByLabel('For how long').selectOption('5');
    await page.getByRole('button', { name: 'Wait and record' }).click();
    const save = page.getByRole('button', { name: 'Save now' });
    await expect(save).toBeVisible({ timeout: 60_000 });
    tell('2');
    await untilLine((line) => line.startsWith('Rebuilt'));
    await save.click();
    await expect(methodsIn(page, 'Exclusive').first()).toHaveText('Spike.RebuildSearchIndex', { timeout: 60_000 });
    await expect(page.getByRole('banner')).toContainText(/triggered at .*: the user asked/);
  });
});

test('the stacks of a hang are one button away, and a visitor sees them but nothing live', async ({ page, start }) => {
  const server = await start(tempFolder(), ['--share']);
  const key = new URL(server.shareLink).searchParams.get('key');
  const asVisitor = (route: string) => fetch(`${server.url}api/${route}&key=${key}`);
  await withReadyWorkload('deadlock', async ({ pid }) => {
    expect((await asVisitor(`live?pid=${pid}`)).status).toBe(403);
    expect(
      (
        await fetch(`${server.url}api/live?pid=${pid}`, {
          headers: { ...server.asOwner, 'sec-fetch-site': 'cross-site' },
        })
      ).status,
    ).toBe(403);
    await page.goto(`${server.ownLink}&pid=${pid}`);
    await page.getByRole('button', { name: 'Show stacks' }).click();
    await expect(panel(page, 'Deadlock 1')).toContainText(/Payer.*Hangs.Pay.*Refunder.*Hangs.Refund/s);
    await expect(panel(page, 'Threads')).toContainText(/Auditor \(\d+\): waiting for a lock in Hangs.Audit/);
    await expectNoSeriousFault(page);
    await panel(page, 'Threads').getByRole('link', { name: 'Hangs.Audit' }).click();
    await expect(panel(page, 'Selection').getByRole('button', { name: 'Source' })).toBeVisible();
    const snapshot = new URL(page.url()).searchParams.get('snapshot');
    expect((await (await asVisitor(`stacks?snapshot=${snapshot}`)).json()).deadlocks).toHaveLength(1);
    await page.goto(`${server.url}?pid=${pid}`);
    await expect(panel(page, 'Counters').getByRole('img', { name: /^Memory/ })).toBeVisible();
  });
  await expect(panel(page, 'Symptoms')).toContainText('The process has ended');
  await expect(panel(page, 'Symptoms').getByRole('button')).toHaveCount(0);
  await expect(panel(page, 'Counters').getByRole('img', { name: /^Memory/ })).toBeVisible();
});

test('a waiting condition leaves stacks and other tabs free, and its loss is told', async ({ page, start }) => {
  const server = await start(tempFolder());
  await withReadyWorkload('deadlock', async ({ pid }) => {
    const other = await page.context().newPage();
    for (const each of [other, page]) await each.goto(`${server.url}?pid=${pid}`);
    await page.getByRole('button', { name: 'Record when…' }).click();
    await page.getByLabel('Start').selectOption('Now');
    await page.getByLabel('For how long').selectOption('Until stopped');
    await page.getByLabel('Start').selectOption('queue');
    await expect(page.getByLabel('For how long')).toHaveValue('30');
    await page.getByRole('button', { name: 'Wait and record' }).click();
    await expect(page.getByRole('button', { name: 'Save now' })).toBeVisible({ timeout: 60_000 });
    await page.getByRole('button', { name: 'Close' }).click();
    // The browser tells the page a moment later that its dialog was closed.
    await expect(page.locator('dialog')).toHaveCount(0);
    await page.reload();
    for (const each of [other, page]) {
      await expect(each.getByRole('button', { name: 'Waiting to record…' })).toBeVisible();
      await expect(each.getByRole('dialog')).toHaveCount(0);
    }
    await other.close();

    await page.getByRole('button', { name: 'Show stacks' }).click();
    await expect(panel(page, 'Deadlock 1')).toBeVisible();
    expect((await server.get('api/recording')).recording).toMatchObject({ phase: 'waiting' });
    await server.stop();
  });
  await start(server.folder, ['--port', new URL(server.url).port]);
  await expect(page.getByRole('alert')).toContainText('no longer waits for queue>100 in Workload');
  await page.getByRole('alert').getByRole('button', { name: 'Dismiss' }).click();
  await expect(page.getByRole('alert')).toHaveCount(0);
});

test('watching stops when nobody looks', async ({ start }) => {
  test.skip(process.platform !== 'linux', 'It finds the helper in /proc');
  const server = await start(tempFolder());
  const children = () => readFileSync(`/proc/${server.process.pid}/task/${server.process.pid}/children`, 'utf8').trim();
  await withReadyWorkload('spike', async ({ pid }) => {
    await server.get(`api/live?pid=${pid}`);
    expect(children()).not.toBe('');
    await expect.poll(children, { timeout: 60_000 }).toBe('');
  });
});

test('ticked snapshots open merged', async ({ page, server }) => {
  await page.goto(server.url);
  for (const name of ['shop-service', 'sync-over-async'])
    await page.getByRole('checkbox', { name: new RegExp(name) }).check();
  await page.getByRole('button', { name: 'Merge 2' }).click();
  await expect(page.getByRole('banner')).toContainText(/shop-service.nettrace and 1 more.*2 snapshots merged/s);
});
