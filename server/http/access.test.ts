import { once } from 'node:events';
import { cpSync, readdirSync, statSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { caseFile } from '../testing/cases/recorded.ts';
import { examples, isWindows, serve, settle, tempFolder, type Server } from '../testing/programs.ts';
import { rawRequest } from '../testing/raw-request.ts';

const folder = tempFolder();
const env = { DOTFLAME_CONFIG_DIR: join(tempFolder(), 'config') };
const share = ['--share', '--host', '127.0.0.1'];
const teammate = { host: 'teammate.test' };
const keyOf = ({ shareLink }: Server) => new URL(shareLink).searchParams.get('key');

let server: Server;
let cookie: string;
beforeAll(async () => {
  cpSync(join(examples, 'shop-service.nettrace'), join(folder, 'x.nettrace'));
  server = await serve(folder, share, env);
  const { headers } = await rawRequest(server.url, `/?key=${keyOf(server)}`, teammate);
  cookie = String(headers['set-cookie']).split(';')[0];
});
afterAll(() => server.stop());

async function routes() {
  const { paths } = await server.get('api/openapi.json');
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods as object).map((method) => [method.toUpperCase(), path]),
  );
}

test('the right key becomes a cookie and leaves the address', async () => {
  const { status, headers } = await rawRequest(server.url, `/?key=${keyOf(server)}&snapshot=a/b.dtp`, teammate);
  expect([status, headers.location, String(headers['set-cookie'])]).toEqual([
    303,
    './?snapshot=a/b.dtp',
    expect.stringMatching(/HttpOnly.*SameSite=Lax/),
  ]);
});

test('only the owner sees the messages of exceptions', async () => {
  const name = basename(caseFile('rethrow', 'dotflame', folder));
  settle(folder);
  const routesWithText = ['runtime', 'report', 'findings', 'summary'];
  const answers = (headers: Record<string, string>) =>
    Promise.all(routesWithText.map((route) => rawRequest(server.url, `/api/${route}?snapshot=${name}`, headers)));
  expect((await answers(server.asOwner))[0].body).toContain('stock service');
  const seen = await answers({ ...teammate, cookie });
  expect(seen[0].status).toBe(200);
  expect(seen.map(({ body }) => body).join()).not.toContain('stock service');
});

test('without the right key nothing is served, however the request comes', async () => {
  const strangers = [
    {},
    teammate,
    { ...teammate, cookie: `${cookie.slice(0, -4)}AAAA` },
    { 'x-forwarded-for': '127.0.0.1' },
    { forwarded: 'for=x' },
    { via: '1.1 x' },
  ];
  for (const [method, path] of [...(await routes()), ['GET', '/'], ['GET', '/index.html'], ['GET', '/nothing']]) {
    for (const headers of strangers)
      expect((await rawRequest(server.url, `${path}?key=wrong`, headers, method)).status, path).toBe(401);
  }
});

test('a visitor is refused every writing route', async () => {
  const writing = (await routes()).filter(([method]) => method !== 'GET');
  expect(writing.length).toBeGreaterThanOrEqual(3);
  for (const [method, path] of writing) {
    for (const from of [{}, teammate, { 'x-forwarded-for': '127.0.0.1' }]) {
      expect(
        (await rawRequest(server.url, `${path}?snapshot=x.nettrace`, { ...from, cookie }, method)).status,
        path,
      ).toBe(403);
    }
  }
});

test('no reading route shows a visitor a path or a command line', async () => {
  const { commandLine } = (await server.get('api/summary?snapshot=x.nettrace')).description;
  expect(commandLine).toContain('Workload.dll ');
  const secrets = [folder, server.cache, homedir(), 'Workload.dll '].map((text) => JSON.stringify(text).slice(1, -1));
  for (const [, path] of (await routes()).filter(([method]) => method === 'GET')) {
    const { body } = await rawRequest(server.url, `${path}?snapshot=x.nettrace&base=x.nettrace&format=speedscope`, {
      ...teammate,
      cookie,
    });
    for (const secret of secrets) expect(body.replaceAll('Workload.dll ·', ''), path).not.toContain(secret);
  }
});

test("the key outlives a restart, is the user's alone, belongs to one folder, and can be replaced", async () => {
  const keyAfterStart = async (...serveArguments: Parameters<typeof serve>) => {
    const other = await serve(...serveArguments);
    await other.stop();
    return keyOf(other);
  };
  expect(await keyAfterStart(folder, share, env)).toBe(keyOf(server));
  if (!isWindows)
    expect(statSync(join(env.DOTFLAME_CONFIG_DIR, readdirSync(env.DOTFLAME_CONFIG_DIR)[0])).mode & 0o777).toBe(0o600);
  expect(await keyAfterStart(tempFolder(), share, env)).not.toBe(keyOf(server));
  const replaced = await keyAfterStart(folder, [...share, '--new-key'], env);
  expect(replaced).not.toBe(keyOf(server));
  expect(await keyAfterStart(folder, share, env)).toBe(replaced);
});

test('behind a proxy that does not announce itself, a request from this machine still needs a key', async () => {
  const proxied = await serve(folder, ['--public-url', 'https://example.test/flame']);
  onTestFinished(proxied.stop);
  expect(proxied.shareLink).toMatch(/^https:\/\/example\.test\/flame\/\?key=/);
  const roleWith = async (key: unknown) =>
    JSON.parse((await rawRequest(proxied.url, `/flame/api/session?key=${key}`)).body).role;
  expect([
    await roleWith(''),
    await roleWith(keyOf(proxied)),
    await roleWith(/key=(\S+)/.exec(proxied.output)?.[1]),
  ]).toEqual([undefined, 'visitor', 'owner']);
});

test('whoever comes through a TCP tunnel is what their key makes them', async () => {
  const tunnel = createServer((near) => {
    pipeline(near, connect(Number(new URL(server.url).port), '127.0.0.1'), near, () => {});
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void tunnel.close());
  await once(tunnel, 'listening');
  const url = `http://127.0.0.1:${(tunnel.address() as AddressInfo).port}/`;
  for (const path of ['/', '/api/snapshots', '/api/processes']) expect((await rawRequest(url, path)).status).toBe(401);
  const { body } = await rawRequest(url, `/api/session?key=${keyOf(server)}`);
  expect(JSON.parse(body).role).toBe('visitor');
  expect((await server.get('api/session')).role).toBe('owner');
});

test('with sharing off, a request through a proxy is refused', async () => {
  const local = await serve(folder);
  onTestFinished(local.stop);
  expect((await rawRequest(local.url, '/api/snapshots', { 'x-forwarded-for': '127.0.0.1' })).status).toBe(403);
});
