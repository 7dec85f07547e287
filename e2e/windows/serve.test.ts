import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { dotflameJson, examples, shopStacks, writeDtp } from '../../server/testing/programs.ts';
import { serveOnWindows, startDotflame, userFolder, windowsPath } from './windows.ts';

const folder = userFolder();
const trace = 'nightly runs/größe.nettrace';
const outside = join(dirname(folder), 'outside.folded');
let server;

beforeAll(async () => {
  mkdirSync(join(folder, dirname(trace)));
  copyFileSync(join(examples, 'sync-over-async.nettrace'), join(folder, trace));
  writeFileSync(outside, 'Main;Work 1\n');
  await writeDtp(join(folder, 'shop.dtp'), shopStacks, '--family');
  server = await serveOnWindows(folder);
});

const hotspotsOf = (snapshot: string) => server.get(`api/hotspots?${new URLSearchParams({ snapshot })}`);
const listed = async () => (await server.get('api/snapshots')).snapshots.map(({ path }) => path).sort();

function upload(files: Record<string, Uint8Array | string>) {
  const body = new FormData();
  for (const [name, content] of Object.entries(files)) body.append('file', new Blob([content]), name);
  return server.get('api/upload', { method: 'POST', body });
}

test('serves the page and its script', async () => {
  const page = await (await server.request('')).text();
  const script = await server.request(/<script[^>]* src="\.?\/?([^"]+)"/.exec(page)?.[1]);
  expect([script.status, script.headers.get('content-type')]).toEqual([200, expect.stringContaining('javascript')]);
});

test('names its folder as Windows does, and lists snapshots with forward slashes', async () => {
  expect(server.root).toMatch(/^[A-Z]:\\.*\\Zoë Ōta$/);
  expect(await listed()).toEqual([trace, 'shop.dtp']);
});

test("opens a snapshot in a subfolder, with the total of the host's build", async () => {
  const { total } = await hotspotsOf(trace);
  expect(total).toBeGreaterThan(0);
  expect(total).toBe((await dotflameJson('top', join(folder, trace), '--json')).total);
});

test('exports a download', async () => {
  const response = await server.request('api/export?snapshot=shop.dtp&format=speedscope');
  expect(response.headers.get('content-disposition')).toContain('shop.dtp.speedscope.json');
  expect((await response.json()).shared.frames).toContainEqual(
    expect.objectContaining({ name: expect.stringContaining('Concat') }),
  );
});

test('no Windows spelling of a path leads out of the folder', async () => {
  const absolute = windowsPath(outside);
  const name = basename(outside);
  for (const path of [
    `..\\${name}`,
    `nightly runs\\..\\..\\${name}`,
    absolute,
    absolute.slice(2),
    `\\\\?\\${absolute}`,
  ])
    expect((await hotspotsOf(path)).error?.code, path).toBe('not-found');
});

test('an uploaded family opens, under a new name if its own differs from another only in case', async () => {
  const parts = readdirSync(folder).filter((name) => name.startsWith('shop.dtp'));
  const family = parts.map((name) => [name.replace('shop', 'Shop'), readFileSync(join(folder, name))]);
  expect(await upload(Object.fromEntries(family))).toEqual({
    saved: ['Shop (2).dtp'],
    skipped: [],
    notes: [expect.stringContaining('its name was taken')],
  });
  expect((await hotspotsOf('Shop (2).dtp')).total).toBe(1000);
  expect(readdirSync(folder).filter((name) => name.startsWith('.'))).toEqual([]);
});

test('an upload gets a name that Windows allows', async () => {
  const { saved } = await upload({ 'nul.folded': 'Main;Work 2\n', 'at 12:30?.folded': 'Main;Work 3\n' });
  expect(saved).toEqual(['_nul.folded', 'at 12_30_.folded']);
  expect([(await hotspotsOf(saved[0])).total, (await hotspotsOf(saved[1])).total]).toEqual([2, 3]);
});

test('a snapshot that has been opened can be replaced and deleted', async () => {
  const file = await writeDtp(join(folder, 'live.dtp'), shopStacks);
  expect((await hotspotsOf('live.dtp')).total).toBe(1000);
  await writeDtp(file, 'Main;Shop!Shop.Program.Main() 42 1');
  expect((await hotspotsOf('live.dtp')).total).toBe(42);
  rmSync(file);
  expect(await listed()).not.toContain('live.dtp');
});

test('a port that is in use is reported', async () => {
  const { port } = new URL((await server.request('api/snapshots')).url);
  const { stderr } = await startDotflame([windowsPath(folder), '--port', port]).ended;
  expect(stderr).toContain(`Port ${port} is `);
});
