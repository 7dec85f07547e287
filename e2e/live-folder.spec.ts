import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isWindows, shopStacks, tempFolder, wrappedDotnet, writeDtp } from '../server/testing/programs.ts';
import { expect, frame, test } from './fixtures.ts';

test('files appear, grow, change and vanish without a reload', async ({ page, start }) => {
  const { url, folder } = await start(tempFolder());
  const file = join(folder, 'live.folded');
  await page.goto(url);
  await expect(page.getByText('No snapshots yet')).toBeVisible();

  writeFileSync(file, 'Main;First 1\n');
  const writer = setInterval(() => appendFileSync(file, 'Main;First 1\n'), 100);
  try {
    await expect(page.getByRole('row', { name: /live\.folded/ })).toContainText('Being written');
    await page.getByRole('link', { name: 'live.folded' }).click();
    await expect(page.getByText('still being written')).toBeVisible();
  } finally {
    clearInterval(writer);
  }
  await expect(frame(page, 'First')).toBeVisible();

  writeFileSync(file, 'Main;Second 1\n');
  await expect(frame(page, 'Second')).toBeVisible();
  rmSync(file);
  await expect(page.getByRole('alert')).toContainText('moved or removed');
});

test('a family dropped on the page opens', async ({ page, start }) => {
  const source = tempFolder();
  await writeDtp(join(source, 'shop.dtp'), shopStacks, '--family');
  await page.goto((await start(tempFolder())).url);
  const files = readdirSync(source).map((name) => ({ name, bytes: [...readFileSync(join(source, name))] }));
  const dataTransfer = await page.evaluateHandle((dropped) => {
    const transfer = new DataTransfer();
    for (const { name, bytes } of dropped) transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, files);
  await page.getByRole('main').dispatchEvent('drop', { dataTransfer });
  await expect(frame(page, 'Program.Main')).toBeVisible();
});

test('a crashed decoder offers Retry, and warnings show in the page', async ({ page, start }) => {
  test.skip(isWindows, 'The crashing stand-in for dotnet is a shell script');
  const [folder, crashed] = [tempFolder(), join(tempFolder(), 'crashed')];
  await writeDtp(join(folder, 'short.dtp'), 'Main;App!App.Program.Main() 9');
  const { url } = await start(folder, [], {
    DOTFLAME_DOTNET: wrappedDotnet(`[ -e "${crashed}" ] || { touch "${crashed}"; exit 1; }`),
  });
  await page.goto(`${url}?snapshot=short.dtp`);
  await expect(page.getByRole('alert')).toContainText('The decoder crashed');
  await page.getByRole('button', { name: 'Retry' }).click();
  await expect(page.getByText('With only 9 samples')).toBeVisible();
});
