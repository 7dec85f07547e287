import { execa } from 'execa';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { dotflame, dotflameJson, isWindows, shopStacks, tempFolder, writeDtp } from '../testing/programs.ts';
import { Cache } from './cache.ts';
import { Decodes } from './decodes.ts';
import { SnapshotFolder } from './folder.ts';
import { inspect } from './snapshot.ts';
import { loadDataset } from './stored-dataset.ts';

const folded = Buffer.from('Main;Work 7\nMain 3\n');
let family: Record<string, Buffer>;
beforeAll(async () => {
  const folder = tempFolder();
  await writeDtp(join(folder, 'shop.dtp'), shopStacks, '--family');
  family = Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));
});

function folderWith(files: Record<string, Uint8Array | string>) {
  const folder = tempFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}
const list = async (folder: string) =>
  (await (await SnapshotFolder.open(folder)).list()).sort((a, b) => a.path.localeCompare(b.path));
const totalOf = async (path: string) => (await dotflameJson('parse', path)).callTree.inclusiveTime;

test('each snapshot of an archive is a row, and nothing is unpacked beside it', async () => {
  const archive = zipSync({
    'run 1': family,
    'other.txt': folded,
    'README.md': Buffer.from('# Hi'),
    __MACOSX: { '._shop.dtp': Buffer.from('x') },
  });
  const folder = folderWith({
    'runs.ZIP': archive,
    'one.zip': zipSync({ a: folded }),
    'photos.zip': zipSync({ 'a.png': Buffer.from([137, 0]) }),
  });
  expect((await list(folder)).map(({ path, format }) => [path, format])).toEqual([
    ['one.zip', 'collapsed'],
    ['runs.ZIP/other.txt', 'collapsed'],
    ['runs.ZIP/run 1/shop.dtp', 'dtp'],
  ]);
  expect(await totalOf(join(folder, 'runs.ZIP', 'run 1', 'shop.dtp'))).toBe(1000);
  expect(await totalOf(join(folder, 'one.zip'))).toBe(10);
  expect(await dotflame(['parse', join(folder, 'runs.ZIP')])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('run 1/shop.dtp'),
  });
  expect(readdirSync(folder)).toHaveLength(3);
});

test('a part opens its family, and a missing part or index is named', async () => {
  const folder = folderWith(family);
  expect(await totalOf(join(folder, 'shop.dtp.0001'))).toBe(1000);
  rmSync(join(folder, 'shop.dtp.0001'));
  expect(await dotflame(['parse', join(folder, 'shop.dtp')])).toMatchObject({
    exitCode: 65,
    stderr: expect.stringContaining('shop.dtp.0001'),
  });
  rmSync(join(folder, 'shop.dtp'));
  expect(await list(folder)).toMatchObject([
    { path: 'shop.dtp', refusal: expect.stringContaining('index file shop.dtp is missing') },
  ]);
});

test('a trace inside an archive opens in a command that takes filters, and a path through a plain file is not found', async () => {
  const trace = readFileSync(join(import.meta.dirname, '../../snapshots/examples/build-before.nettrace'));
  const folder = folderWith({ 'a.zip': zipSync({ 'one.nettrace': trace, 'other.txt': folded }), plain: folded });
  expect((await dotflame(['top', join(folder, 'a.zip', 'one.nettrace')])).stdout).toContain('HotLoop.');
  expect((await dotflame(['top', join(folder, 'plain', 'one.nettrace')])).stderr).toContain('no snapshot file');
});

test('known files that cannot be opened are listed with what to do', async () => {
  const binary = Buffer.from([0, 0, 1, 0, 9, 9]);
  const folder = folderWith({
    'a.dtt': 'MFDTEM....',
    'b.ETL': binary,
    'c.bin': Buffer.from('\x14\0\0\0!FastSerialization.1\x04\x04\0\0\0\0TraceLog', 'latin1'),
    'd.dmw': zipSync({ data: binary }),
    'e.diagsession': zipSync({ 'metadata.xml': Buffer.from('<a/>'), 'x/sc.etl': binary }),
    'f.nettrace.gz': gzipSync(gzipSync(folded)),
    'g.2026': folded,
    'picture.png': 'version https://git-lfs.github.com/spec/v1\n',
  });
  expect((await list(folder)).map(({ refusal }) => refusal)).toEqual([
    ...[/Sampling or Tracing/, /copied whole/, /ETW/, /dotMemory/, /Visual Studio/, /inside an archive/].map((remedy) =>
      expect.stringMatching(remedy),
    ),
    undefined,
  ]);
});

test('an entry that points outside the archive lands nowhere', async () => {
  const folder = folderWith({ 'evil.zip': zipSync({ '../../escaped.folded': folded }) });
  const cache = join(tempFolder(), 'cache');
  expect(await dotflame(['parse', join(folder, 'evil.zip')], { env: { DOTFLAME_CACHE_DIR: cache } })).toMatchObject({
    exitCode: 65,
  });
  expect(readdirSync(join(cache, '..'), { recursive: true })).toEqual(['cache']);
});

test('a bomb and an oversized file are refused for their size', async () => {
  const block = gzipSync(Buffer.from('Main;Work 1\n'.repeat(4_000_000)));
  const folder = folderWith({ 'bomb.gz': Buffer.concat(Array(200).fill(block)), 'huge.nettrace': 'Nettrace' });
  expect((await dotflame(['parse', join(folder, 'bomb.gz')])).stderr).toMatch(/more than 250 times/);
  if (isWindows) return;
  truncateSync(join(folder, 'huge.nettrace'), 33e9);
  expect((await dotflame(['parse', join(folder, 'huge.nettrace')])).stderr).toMatch(/limit of 32\.0 GB/);
});

test.each([
  ['stored zip', zipSync({ 'a.folded': folded }, { level: 0 })],
  ['gzip', gzipSync(folded)],
])('a %s cut or altered anywhere gives the right total or a clear error', async (_, archive) => {
  const decodes = new Decodes(new Cache(tempFolder()));
  const damage = fc.record({
    at: fc.nat(archive.length - 1),
    flip: fc.integer({ min: 1, max: 255 }),
    cut: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(damage, async ({ at, flip, cut }) => {
      const bytes = cut
        ? archive.slice(0, at)
        : Uint8Array.from(archive, (byte, index) => (index === at ? byte ^ flip : byte));
      const file = join(folderWith({ 'x.folded.zip': bytes }), 'x.folded.zip');
      const outcome = await decodes
        .withEntries(await inspect(file, basename(file)), ([entry]) =>
          loadDataset(entry).metrics[0].rows.weight.reduce((sum, each) => sum + each),
        )
        .catch((error) => error.code);
      expect([10, 'unreadable']).toContain(outcome);
    }),
    { seed: 3, numRuns: 40 },
  );
});

const canMount = (await execa('unshare', ['-rm', 'true'], { reject: false })).exitCode === 0;

test.skipIf(!canMount).each([
  ['full', 'size=4k', { exitCode: 65, stderr: expect.stringMatching(/disk that holds the cache is full/) }],
  ['read-only', 'ro', { exitCode: 0, stdout: expect.stringContaining('"inclusiveTime":1000') }],
])('a cache on a %s disk', async (_, mountOptions, expected) => {
  const [cache, snapshot] = [tempFolder(), join(folderWith(family), 'shop.dtp')];
  const script = `mount -t tmpfs -o ${mountOptions} none "$DOTFLAME_CACHE_DIR" && exec "$@"`;
  const command = [process.execPath, 'dist/server/dotflame.js', 'parse', snapshot];
  expect(
    await execa('unshare', ['-rm', 'sh', '-c', script, 'sh', ...command], {
      env: { DOTFLAME_CACHE_DIR: cache },
      reject: false,
    }),
  ).toMatchObject(expected);
});
