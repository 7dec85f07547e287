import { execa } from 'execa';
import { copyFileSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import {
  dotflame,
  isAlive,
  isWindows,
  serve,
  shopStacks,
  tempFolder,
  wrappedDotnet,
  writeDtp,
  writeRandomDtp,
  type Server,
} from '../testing/programs.ts';
import { rawRequest } from '../testing/raw-request.ts';

let server: Server;
let outside: string;
beforeAll(async () => {
  const folder = tempFolder();
  await writeDtp(join(folder, 'team', 'shop.dtp'), shopStacks, '--family');
  writeFileSync(join(folder, 'team', 'shop.dtp.State'), '<state />');
  writeFileSync(join(folder, 'notes.md'), '# Notes');
  outside = await writeDtp(join(tempFolder(), 'secret.dtp'), shopStacks, '--family');
  if (!isWindows) {
    symlinkSync(outside, join(folder, 'link.dtp'));
    symlinkSync(join(outside, '..'), join(folder, 'linked'));
    copyFileSync(outside, join(folder, 'linked-part.dtp'));
    symlinkSync(`${outside}.0000`, join(folder, 'linked-part.dtp.0000'));
  }
  server = await serve(folder);
});
afterAll(() => server.stop());

test('a family is one row, and its sidecars, other files and links that lead outside are none', async () => {
  const { snapshots } = await server.get('api/snapshots');
  expect(snapshots).toMatchObject([{ path: 'team/shop.dtp', format: 'dtp', state: 'new' }]);
  expect(snapshots[0].sizeBytes).toBeGreaterThan(readFileSync(join(server.folder, 'team', 'shop.dtp.0000')).length);
});

test('a filter that does not apply is named by the tables and the report', async () => {
  const query = 'snapshot=team/shop.dtp&range=0-100';
  expect((await server.get(`api/hotspots?${query}`)).notices).toEqual([expect.stringContaining('has no times')]);
  expect((await server.get(`api/report?${query}`)).markdown).toContain('has no times');
});

test('a malformed address gets an error of the usual shape', async () => {
  expect(await (await fetch(`${server.url}api/%zz`)).json()).toMatchObject({ error: { code: 'usage' } });
});

test('nothing outside the folder is read', async () => {
  const relative = `../${outside.split(/[\\/]/).slice(-2).join('/')}`;
  for (const path of [
    relative,
    `team/../${relative}`,
    outside,
    'link.dtp',
    'linked/secret.dtp',
    'linked-part.dtp',
    'a\0b',
  ]) {
    expect((await rawRequest(server.url, `/api/parse?snapshot=${encodeURIComponent(path)}`)).status, path).toBe(404);
  }
  expect((await rawRequest(server.url, '/../../package.json')).body).not.toContain('dependencies');
});

test('a foreign Host is refused, and so is a write from another site', async () => {
  expect((await rawRequest(server.url, '/api/snapshots', { host: 'evil.example' })).status).toBe(403);
  expect((await rawRequest(server.url, '/', { host: 'localhost.evil.example' })).status).toBe(403);
  const retry = (origin: string) => rawRequest(server.url, '/api/retry?snapshot=team/shop.dtp', { origin }, 'POST');
  expect((await retry('http://evil.example')).status).toBe(403);
  expect((await retry(server.url.slice(0, -1))).status).toBe(200);
});

test('a bad parameter is a 400 that names it', async () => {
  const response = await fetch(`${server.url}api/hotspots?snapshot=team/shop.dtp&inclusiveSort=colour`);
  expect([response.status, (await response.json()).error.message]).toEqual([
    400,
    expect.stringContaining('inclusiveSort'),
  ]);
});

test('OpenAPI describes the routes from their schemas', async () => {
  const { openapi, paths } = await server.get('api/openapi.json');
  expect(openapi).toBe('3.1.0');
  const { parameters, responses } = paths['/api/hotspots'].get;
  expect(parameters.map(({ name }) => name)).toEqual(expect.arrayContaining(['snapshot', 'state', 'range', 'limit']));
  expect(responses[200].content['application/json'].schema.required).toContain('rows');
});

test('a busy port gets a clear message', async () => {
  const { port } = new URL(server.url);
  expect(await dotflame([server.folder, '--port', port])).toMatchObject({
    exitCode: 2,
    stderr: `dotflame: Port ${port} is in use: choose another with --port.`,
  });
});

test.skipIf(isWindows)('a decode can be cancelled, and does not outlive a server that is killed', async () => {
  const folder = tempFolder();
  await writeRandomDtp(join(folder, 'big.dtp'), 1000);
  // The helper is given a pipe that nobody writes to in place of the file, so it waits for ever.
  const [pidFile, pipe] = [join(tempFolder(), 'pid'), join(tempFolder(), 'pipe')];
  await execa('mkfifo', [pipe]);
  const stuck = await serve(folder, [], {
    DOTFLAME_DOTNET: wrappedDotnet(`echo $$ > "${pidFile}"; set -- "$1" "$2" "${pipe}" "$4" "$5"`),
  });
  onTestFinished(stuck.stop);
  const startDecode = async () => {
    writeFileSync(pidFile, '');
    expect(await stuck.get('api/status?snapshot=big.dtp')).toMatchObject({ state: 'decoding' });
    await expect.poll(() => existsSync(pidFile) && readFileSync(pidFile, 'utf8'), { timeout: 30_000 }).toMatch(/\d/);
    return Number(readFileSync(pidFile, 'utf8'));
  };
  const post = async (route: string) =>
    (await fetch(`${stuck.url}api/${route}?snapshot=big.dtp`, { method: 'POST' })).json();

  await expect.poll(async () => (await stuck.get('api/snapshots')).snapshots[0].state, { timeout: 30_000 }).toBe('new');
  const first = await startDecode();
  expect(await post('cancel')).toMatchObject({ state: 'failed', problem: { code: 'cancelled' } });
  expect(isAlive(first)).toBe(false);

  await post('retry');
  const second = await startDecode();
  expect(isAlive(second)).toBe(true);
  stuck.process.kill('SIGKILL');
  await expect.poll(() => isAlive(second), { timeout: 30_000 }).toBe(false);
});
