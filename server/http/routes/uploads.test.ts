import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { serve, shopStacks, tempFolder, writeDtp, type Server } from '../../testing/programs.ts';

let server: Server;
beforeEach(async () => void (server = await serve(tempFolder())));
afterEach(() => server.stop());

async function upload(files: Record<string, Uint8Array | string>, headers = {}) {
  const body = new FormData();
  for (const [name, content] of Object.entries(files)) body.append('file', new Blob([content]), name);
  return (await fetch(`${server.url}api/upload`, { method: 'POST', body, headers })).json();
}

test('a family arrives whole, and a second copy gets a name of its own', async () => {
  const source = tempFolder();
  await writeDtp(join(source, 'shop.dtp'), shopStacks, '--family');
  const family = Object.fromEntries(readdirSync(source).map((name) => [name, readFileSync(join(source, name))]));
  writeFileSync(join(server.folder, 'shop.dtp.0000'), 'mine');

  expect(await upload({ ...family, 'shop.dtp.State': '<a/>' })).toEqual({ saved: ['shop (2).dtp'], skipped: [] });
  expect(readFileSync(join(server.folder, 'shop.dtp.0000'), 'utf8')).toBe('mine');
  expect((await server.get('api/hotspots?snapshot=shop (2).dtp')).total).toBe(1000);
  expect((await upload({ 'shop.dtp': family['shop.dtp'] })).skipped).toEqual([
    { name: 'shop.dtp', reason: expect.stringContaining('numbered parts') },
  ]);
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
  await expect.poll(everything, { timeout: 30_000 }).toHaveLength(2);
  expect((await server.get('api/snapshots')).snapshots).toEqual([]);
  sending.destroy();
  await expect.poll(everything, { timeout: 30_000 }).toEqual([]);
});
