import { zipSync } from 'fflate';
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isWindows, settle, shopStacks, tempFolder, writeDtp } from '../testing/programs.ts';
import { SnapshotFolder } from './folder.ts';

const folded = 'Main;Work 1\n';
const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 12345\n`;
const listed = async (folder: SnapshotFolder, field: 'sizeBytes' | 'refusal' = 'sizeBytes') =>
  Object.fromEntries((await folder.list()).map((snapshot) => [snapshot.path, snapshot[field]]));

test('the list follows files and folders that come, change and go', async () => {
  const root = tempFolder();
  mkdirSync(join(root, 'a', 'b'), { recursive: true });
  writeFileSync(join(root, 'a', 'b', 'x.folded'), folded);
  writeFileSync(join(root, 'notes'), 'Dear reader,');
  settle(root);
  const folder = await SnapshotFolder.open(root);
  expect(await listed(folder)).toEqual({ 'a/b/x.folded': 12 });
  appendFileSync(join(root, 'a', 'b', 'x.folded'), folded);
  writeFileSync(join(root, 'notes'), folded);
  expect(await listed(folder)).toEqual({ 'a/b/x.folded': 24, notes: 12 });
  renameSync(join(root, 'a', 'b'), join(root, 'c'));
  rmSync(join(root, 'notes'));
  expect(await listed(folder)).toEqual({ 'c/x.folded': 24 });
});

test('a large folder is not read again, yet a file that is written over has its turn', async () => {
  const root = tempFolder();
  for (let index = 0; index < 2000; index++) writeFileSync(join(root, `${index}.folded`), folded);
  settle(root);
  utimesSync(root, 1e9, 1e9);
  const folder = await SnapshotFolder.open(root);
  const first = await folder.list();
  expect(await folder.list()).toBe(first);

  for (const name of ['7.folded', '999.folded']) appendFileSync(join(root, name), folded);
  await folder.find('999.folded');
  expect(await listed(folder)).toMatchObject({ '999.folded': 24 });
  for (let scan = 0; scan < 2000 / 250; scan++) await folder.list();
  expect(await listed(folder)).toMatchObject({ '7.folded': 24 });
});

test.skipIf(isWindows)('a link to a file outside is not listed, as a part either', async () => {
  const [root, outside] = [tempFolder(), tempFolder()];
  await writeDtp(join(root, 'x.dtp'), shopStacks, '--family');
  renameSync(join(root, 'x.dtp.0001'), join(outside, 'part'));
  symlinkSync(join(outside, 'part'), join(root, 'x.dtp.0001'));
  for (const each of [root, outside]) writeFileSync(join(each, 'a.folded'), folded);
  symlinkSync(join(outside, 'a.folded'), join(root, 'out.folded'));
  symlinkSync(join(root, 'a.folded'), join(root, 'in.folded'));
  expect(await listed(await SnapshotFolder.open(root))).toEqual({ 'a.folded': 12, 'in.folded': 12 });
});

test('a Git LFS pointer is named as one: as a part, in a zip and as an archive', async () => {
  const root = tempFolder();
  await writeDtp(join(root, 'x.dtp'), shopStacks, '--family');
  writeFileSync(join(root, 'x.dtp.0000'), pointer);
  const family = Object.fromEntries(readdirSync(root).map((name) => [name, readFileSync(join(root, name))]));
  writeFileSync(join(root, 'packed.zip'), zipSync(family));
  writeFileSync(join(root, 'y.zip'), pointer);
  expect(await listed(await SnapshotFolder.open(root), 'refusal')).toEqual({
    'x.dtp': expect.stringContaining('x.dtp.0000 is a Git LFS pointer'),
    'packed.zip': expect.stringContaining('x.dtp.0000 is a Git LFS pointer'),
    'y.zip': expect.stringContaining('git lfs pull'),
  });
});

test.runIf(process.platform === 'linux')('a Latin-1 name is listed, with what to do', async () => {
  const root = tempFolder();
  const latin1 = (path: string) => Buffer.from(join(root, path), 'latin1');
  mkdirSync(latin1('März'));
  for (const path of ['größe.folded', 'März/x.folded']) writeFileSync(latin1(path), folded);
  onTestFinished(() => ['größe.folded', 'März'].forEach((path) => rmSync(latin1(path), { recursive: true })));
  const folder = await SnapshotFolder.open(root);
  const remedy = expect.stringMatching(/not valid UTF-8.*rename it/);
  expect(await listed(folder, 'refusal')).toEqual({ 'größe.folded': remedy, 'März/x.folded': remedy });
  expect((await folder.find('größe.folded')).refusal).toEqual(remedy);
});

test('a served folder that was moved is not taken for an empty one', async () => {
  const root = tempFolder();
  const folder = await SnapshotFolder.open(root);
  renameSync(root, `${root}-moved`);
  await expect(folder.list()).rejects.toThrow(/served folder has been moved/);
  await expect(folder.find('x.dtp')).rejects.toThrow(/served folder has been moved/);
  renameSync(`${root}-moved`, root);
  expect(await folder.list()).toEqual([]);
});
