import { zipSync } from 'fflate';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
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

test('a dropped folder keeps its shape, and the page says what became of each file', async ({ page, start }) => {
  const runs = join(tempFolder(), 'runs');
  await writeDtp(join(runs, 'monday', 'shop.dtp'), shopStacks, '--family');
  mkdirSync(join(runs, '.git'));
  writeFileSync(join(runs, 'a.folded'), 'Main;Work 1\n');
  writeFileSync(join(runs, 'letter.txt'), 'Dear reader,');
  await page.goto((await start(tempFolder())).url);
  await expect(page.getByRole('button', { name: 'Add files' })).toBeVisible();
  // A page cannot make up a folder, so the browser itself is told to drop one.
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [runs], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await browser.send('Input.dispatchDragEvent', { type, x: 300, y: 300, data });
  await expect(page.locator('tbody a')).toHaveCount(2);
  for (const text of ['runs/monday/shop.dtp', 'were added', 'runs/letter.txt was not added', 'runs/.git was not added'])
    await expect(page.getByRole('alert')).toContainText(text);
});

test('files that are added during an upload wait their turn', async ({ page, start }) => {
  await page.goto((await start(tempFolder())).url);
  let release = (): void => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route('**/api/upload*', (route) => released.then(() => route.continue()));
  const file = { name: 'a.folded', mimeType: 'text/plain', buffer: Buffer.from('Main;Work 1\n') };
  await page.locator('input[type=file]').setInputFiles(file);
  await expect(page.getByText('Adding files')).toBeVisible();
  await page.locator('input[type=file]').setInputFiles(file);
  release();
  await expect(page.locator('.toast')).toContainText('a.folded, a (2).folded were added');
  await expect(page.locator('.toast')).toContainText('its name was taken');
});

test('an open snapshot follows a file of the same size and date, and a zip that now holds two', async ({
  page,
  start,
}) => {
  const { url, folder } = await start(tempFolder());
  function pack(...methods: string[]) {
    const members = methods.map((method, index) => [`${index}.folded`, Buffer.from(`Main;${method} 1\n`)]);
    writeFileSync(join(folder, 'x.zip'), zipSync(Object.fromEntries(members), { level: 0 }));
    utimesSync(join(folder, 'x.zip'), 1e9, 1e9);
  }
  pack('One');
  await page.goto(`${url}?snapshot=x.zip`);
  await expect(frame(page, 'One')).toBeVisible();
  pack('Two');
  await expect(frame(page, 'Two')).toBeVisible();
  pack('One', 'Two');
  await expect(page.getByText('x.zip holds 2 snapshots')).toBeVisible();
  await expect(frame(page, 'Two')).toBeHidden();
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
