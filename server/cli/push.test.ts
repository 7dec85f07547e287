import { existsSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { Profile } from 'pprof-format';
import { expect, onTestFinished, test } from 'vitest';
import { dotflame, dotflameJson, examples, tempFolder } from '../testing/programs.ts';
import { withReadyWorkload } from '../testing/workload.ts';

const trace = join(examples, 'shop-service.nettrace');

/** Stands in for Pyroscope. Each request gets the next of the answers, and the last again. */
async function standIn(...answers: ((response: ServerResponse) => void)[]) {
  const requests: { request: IncomingMessage; url: URL; body: Buffer }[] = [];
  const server = createServer(async (request, response) => {
    const count = requests.push({
      request,
      url: new URL(request.url as string, 'http://localhost'),
      body: await buffer(request),
    });
    answers[Math.min(count, answers.length) - 1](response);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { requests, address: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}
const status =
  (code: number, headers = {}) =>
  (response: ServerResponse) =>
    response.writeHead(code, headers).end('as planned');

test('export sends the documented request, with the totals of top and no thread labels', async () => {
  const { requests, address } = await standIn(status(503), status(200));
  const env = { PYROSCOPE_BASIC_AUTH_USER: 'me', PYROSCOPE_BASIC_AUTH_PASSWORD: 'pass', PYROSCOPE_TENANT_ID: 'team' };
  const flags = [
    '--push',
    `${address}/profiles/`,
    '--service',
    'shop',
    '--label',
    'env=prod',
    '--label',
    'zone=eu 1',
    '--metric',
    'time',
  ];
  expect(await dotflame(['export', trace, ...flags], { env })).toMatchObject({ exitCode: 0, stdout: '' });

  const [, { request, url, body }] = requests;
  expect([request.method, url.pathname]).toEqual(['POST', '/profiles/ingest']);
  expect(request.headers).toMatchObject({ authorization: `Basic ${btoa('me:pass')}`, 'x-scope-orgid': 'team' });
  const { from, until, ...others } = Object.fromEntries(url.searchParams);
  expect(others).toEqual({ name: 'shop{env=prod,zone=eu 1}', format: 'pprof', spyName: 'dotflame' });
  const profile = Profile.decode(gunzipSync(body));
  expect(from).toMatch(/^1\d{9}$/);
  expect(Number(until) - Number(from) - Number(profile.durationNanos) / 1e9).toSatisfy(
    (spare: number) => spare >= 0 && spare < 2,
  );
  expect(profile.sample.flatMap(({ label }) => label)).toEqual([]);
  const totalMs = profile.sample.reduce((sum, { value }) => sum + Number(value[0]), 0) / 1e6;
  expect(totalMs).toBeCloseTo((await dotflameJson('top', trace, '--json')).total, 2);
});

test.each([
  ['a refusal', status(401), 1, 'PYROSCOPE_AUTH_TOKEN'],
  ['a redirect', status(302, { location: '/login' }), 1, 'answered 302'],
  ['a web page', status(200, { 'content-type': 'text/html' }), 1, 'no Pyroscope'],
  ['silence', () => {}, 3, 'did not answer within'],
])('%s fails the push, without showing the credential', async (_, answer, attempts, cause) => {
  const { requests, address } = await standIn(answer);
  const env = { PYROSCOPE_AUTH_TOKEN: 'hush', DOTFLAME_PUSH_TIMEOUT_SECONDS: attempts > 1 ? '2' : '60' };
  const { exitCode, stderr } = await dotflame(['export', trace, '--push', address], { env });
  expect([exitCode, requests.length, requests[0].request.headers.authorization]).toEqual([75, attempts, 'Bearer hush']);
  expect(stderr).toContain(cause);
  expect(stderr).not.toContain('hush');
});

test("record pushes processor time under the program's name, and keeps the file when that fails", () =>
  withReadyWorkload('spike', async ({ pid, tell }) => {
    tell('60');
    const { requests, address } = await standIn(status(400));
    const file = join(tempFolder(), 'a.nettrace');
    const { exitCode, stderr } = await dotflame([
      'record',
      '-p',
      String(pid),
      '--duration',
      '1s',
      '-o',
      file,
      '--push',
      address,
    ]);
    expect([exitCode, existsSync(file), requests[0].url.searchParams.get('name')]).toEqual([75, true, 'Workload{}']);
    expect(stderr).toContain('The snapshot is kept');
    const { sampleType, stringTable } = Profile.decode(gunzipSync(requests[0].body));
    expect(stringTable.strings[Number(sampleType[0].type)]).toBe('cpu');
  }));

test.each([
  [['--push', 'http://me:pass@localhost:1'], 'without credentials'],
  [['--push', 'localhost:1'], 'needs an address'],
  [['--push', 'http://localhost:1', '--label', 'a=b,c=d'], 'is no label'],
  [['--format', 'csv', '--label', 'a=b'], 'only with --push'],
])('export %j is refused', async (flags, cause) => {
  expect(await dotflame(['export', trace, ...flags])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(cause),
  });
});
