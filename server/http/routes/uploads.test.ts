import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { isWindows, serve, shopStacks, tempFolder, writeDtp, type Server } from '../../testing/programs.ts';

let server: Server;
beforeEach(async () => void (server = await serve(tempFolder())));
afterEach(() => server.stop());

async function upload(files: Record<string, Uint8Array | string>, headers = {}, folder = '') {
  const body = new FormData();
  for (const [name, content] of Object.entries(files)) body.append('file', new Blob([content]), name);
  return (await fetch(`${server.url}api/upload?folder=${folder}`, { method: 'POST', body, headers })).json();
}

async function familyOf(stacks: string, name = 'shop.dtp') {
  const source = tempFolder();
  await writeDtp(join(source, 'x'), stacks, '--family');
  return Object.fromEntries(
    readdirSync(source).map((each) => [name + each.slice(1), readFileSync(join(source, each))]),
  );
}
const some = (family: Record<string, Buffer>, ...endings: string[]) =>
  Object.fromEntries(endings.map((ending) => [`shop.dtp${ending}`, family[`shop.dtp${ending}`]]));
const [firstHalf, secondHalf] = [
  ['', '.0000', '.0001'],
  ['.0002', '.0003'],
];
const totalOf = async (path: string) => (await server.get(`api/hotspots?snapshot=${path}`)).total;

test('a family arrives whole, and a second copy gets a name of its own', async () => {
  const family = await familyOf(shopStacks);
  writeFileSync(join(server.folder, 'shop.dtp.0000'), 'mine');

  expect(await upload({ ...family, 'shop.dtp.State': '<a/>' })).toEqual({
    saved: ['shop (2).dtp'],
    skipped: [],
    notes: [expect.stringMatching(/is now shop \(2\)\.dtp.*was taken/), expect.stringMatching(/State was left out/)],
  });
  expect(readFileSync(join(server.folder, 'shop.dtp.0000'), 'utf8')).toBe('mine');
  expect((await server.get('api/hotspots?snapshot=shop (2).dtp')).total).toBe(1000);
  expect((await upload({ 'shop.dtp': family['shop.dtp'] })).skipped).toEqual([
    { name: 'shop.dtp', reason: expect.stringContaining('numbered parts') },
  ]);
});

test('a family can be completed, also under the number that it was given', async () => {
  const family = await familyOf(shopStacks);
  for (const name of ['shop.dtp', 'shop (2).dtp']) {
    expect((await upload(some(family, ...firstHalf))).notes).toContain(
      `${name} opens once you add shop.dtp.0002, shop.dtp.0003.`,
    );
    expect(await upload(some(family, ...secondHalf))).toMatchObject({ saved: [name], skipped: [] });
    expect(await totalOf(name)).toBe(1000);
  }
});

test('parts of another snapshot never join a family, even if their sizes fit', async () => {
  const family = await familyOf(shopStacks);
  const [alike, unlike] = [await familyOf(shopStacks.replace(' 350 ', ' 351 ')), await familyOf('Main;A!A.B.C() 5')];
  expect(alike['shop.dtp']).toEqual(family['shop.dtp']);
  // The first thread's tree is in this part, and its totals are in the last.
  await upload(some(family, ...firstHalf, '.0002'));
  for (const other of [alike, unlike]) {
    expect((await upload(some(other, '.0003'))).skipped).toEqual([
      { name: 'shop.dtp', reason: expect.stringContaining('fit no incomplete family') },
    ]);
  }
  expect((await upload({ ...family, ...some(unlike, '.0000') })).skipped[0].reason).toContain('size for shop.dtp.0000');
  expect((await upload(alike)).saved).toEqual(['shop (2).dtp']);
  expect((await upload(family)).saved).toEqual(['shop.dtp']);
  expect([await totalOf('shop.dtp'), await totalOf('shop (2).dtp')]).toEqual([1000, 1001]);
});

test('a number goes before the whole extension, and a long name is shortened', async () => {
  const names = { 'Shop.Api.folded': 'Shop.Api (2).folded', 'a.b.speedscope.json.gz': 'a.b (2).speedscope.json.gz' };
  const files = Object.fromEntries(Object.keys(names).map((name) => [name, 'Main;Work 1\n']));
  await upload(files);
  expect((await upload(files)).saved).toEqual(Object.values(names));

  const long = '한'.repeat(90);
  const { saved, notes } = await upload({
    ...(await familyOf(shopStacks, `${long}1.dtp`)),
    ...(await familyOf('Main;A!A.B.C() 5', `${long}2.dtp`)),
  });
  expect(saved).toEqual([`${'한'.repeat(78)}.dtp`, `${'한'.repeat(78)} (2).dtp`]);
  expect([notes.length, await totalOf(saved[0]), await totalOf(saved[1])]).toEqual([2, 1000, 5]);
});

test.skipIf(isWindows)('files go into a subfolder, which cannot lead outside', async () => {
  const [files, outside] = [{ 'a.folded': 'Main;Work 1\n' }, tempFolder()];
  symlinkSync(outside, join(server.folder, 'link'));
  expect((await upload(files, {}, 'runs/monday/')).saved).toEqual(['runs/monday/a.folded']);
  expect((await upload(files, {}, '../node_modules')).saved).toEqual(['__/_node_modules/a.folded']);
  expect([(await upload(files, {}, 'link/x')).error.code, readdirSync(outside)]).toEqual(['usage', []]);
});

test('a name cannot lead out of the folder, and what is no snapshot is not kept', async () => {
  const result = await upload({ '../../.größe.folded': 'Main;Work 1\n', 'run.sh': 'echo hello' });
  expect(result).toMatchObject({ saved: ['_größe.folded'], skipped: [{ name: 'run.sh' }] });
  expect(readdirSync(server.folder)).toEqual(['_größe.folded']);
});

test('another site cannot upload', async () => {
  for (const headers of [{ origin: 'http://localhost:1' }, { origin: 'null' }, { 'sec-fetch-site': 'cross-site' }]) {
    expect((await upload({ 'a.folded': 'Main;Work 1\n' }, headers)).error.code).toBe('forbidden');
  }
  expect(readdirSync(server.folder)).toEqual([]);
});

test('an upload that breaks off leaves nothing', async () => {
  const sending = request(`${server.url}api/upload`, {
    method: 'POST',
    headers: { 'content-type': 'multipart/form-data; boundary=b' },
  });
  sending
    .on('error', () => {})
    .write(
      `--b\r\nContent-Disposition: form-data; name="file"; filename="a.folded"\r\n\r\n${'Main;Work 1\n'.repeat(1000)}`,
    );
  const everything = () => readdirSync(server.folder, { recursive: true });
  await expect.poll(everything, { timeout: 30_000 }).toHaveLength(3);
  expect((await server.get('api/snapshots')).snapshots).toEqual([]);
  sending.destroy();
  await expect.poll(everything, { timeout: 30_000 }).toEqual([]);
});
