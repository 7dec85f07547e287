import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Profile, StringTable } from 'pprof-format';
import { expect, test } from 'vitest';
import { dotflame, dotflameJson, examples, tempFolder } from '../testing/programs.ts';
import { pyroscope, type Answer } from '../testing/pyroscope.ts';
import { committedRecording } from '../testing/recordings.ts';
import { withReadyWorkload } from '../testing/workload.ts';

const trace = join(examples, 'shop-service.nettrace');
/** For committed recordings, with a server that has no limit of age. */
const anyAge = { DOTFLAME_PUSH_MAX_AGE_HOURS: '1000000' };
const status =
  (code: number, headers = {}): Answer =>
  (response) =>
    response.writeHead(code, headers).end('as planned');

function written(name: string, content: string | Uint8Array) {
  const file = join(tempFolder(), name);
  writeFileSync(file, content);
  return file;
}
const push = (file: string, address: string, ...flags: string[]) =>
  dotflame(['export', file, '--push', address, '--service', 'shop', ...flags]);

test('export sends the documented request, with the totals of top and no thread labels', async () => {
  const { requests, address } = await pyroscope({ faults: [status(503)], maxAgeMs: Infinity });
  const env = {
    ...anyAge,
    PYROSCOPE_BASIC_AUTH_USER: 'me',
    PYROSCOPE_BASIC_AUTH_PASSWORD: 'pass',
    PYROSCOPE_TENANT_ID: 'team',
  };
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

  const [, { request, url, profile }] = requests;
  expect([request.method, url.pathname]).toEqual(['POST', '/profiles/ingest']);
  expect(request.headers).toMatchObject({ authorization: `Basic ${btoa('me:pass')}`, 'x-scope-orgid': 'team' });
  const { from, until, ...others } = Object.fromEntries(url.searchParams);
  expect(others).toEqual({ name: 'shop{env=prod,zone=eu 1}', format: 'pprof', spyName: 'dotflame' });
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
  const { requests, address } = await pyroscope({ faults: [answer, answer, answer] });
  const env = { ...anyAge, PYROSCOPE_AUTH_TOKEN: 'hush', DOTFLAME_PUSH_TIMEOUT_SECONDS: attempts > 1 ? '2' : '60' };
  const { exitCode, stderr } = await dotflame(['export', trace, '--push', address], { env });
  expect([exitCode, requests.length, requests[0].request.headers.authorization]).toEqual([75, attempts, 'Bearer hush']);
  expect(stderr).toContain(cause);
  expect(stderr).not.toContain('hush');
});

test("record pushes processor time under the program's name, and keeps the file when that fails", () =>
  withReadyWorkload('spike', async ({ pid, tell }) => {
    tell('60');
    const { requests, stored, address } = await pyroscope({ faults: [status(400)] });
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
    expect((await push(file, address)).exitCode).toBe(0);
    expect(stored.map(({ type }) => type)).toEqual(['process_cpu:cpu:nanoseconds:cpu:nanoseconds']);
  }));

const stacksOf = (count: number, stack: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => `${stack(index)} 3\n`).join('');
const chain = (depth: number, name: string) =>
  Array.from({ length: depth }, (_, index) => `F${index}${name}`).join(';');

test.each([
  ['more samples', 40_000, (index: number) => `Main;A${index % 200};B${Math.floor(index / 200)}`],
  ['more bytes', 9000, (index: number) => `Main;A${index}${'x'.repeat(500)}`],
  ['deeper stacks of longer names', 3, (index: number) => chain(1200, `_${index}${'é'.repeat(1200)}`)],
])('a profile with %s than one request may have arrives with its whole total', async (_, count, stack) => {
  const { requests, stored, total, address } = await pyroscope();
  expect((await push(written('a.folded', stacksOf(count, stack)), address)).exitCode).toBe(0);
  expect([total(), stored.length]).toEqual([3 * count, requests.length]);
});

test('a stack that is too deep keeps both of its ends', async () => {
  const { stored, address } = await pyroscope();
  await push(written('a.folded', `${chain(3000, '')} 1\n`), address);
  const { frames } = stored[0].samples[0];
  expect([frames[0], frames[500], frames[999]]).toEqual(['F2999', '[frames left out]', 'F0']);
});

function pprofFile(type: string, unit: string, startMs: number, durationMs: number) {
  const stringTable = new StringTable();
  const profile = new Profile({
    stringTable,
    sampleType: [{ type: stringTable.dedup(type), unit: stringTable.dedup(unit) }],
    sample: [{ locationId: [1], value: [5] }],
    location: [{ id: 1, line: [{ functionId: 1 }] }],
    function: [{ id: 1, name: stringTable.dedup('Main') }],
    timeNanos: BigInt(startMs) * 1_000_000n,
    durationNanos: durationMs * 1e6,
  });
  return written('a.pb.gz', gzipSync(profile.encode()));
}

test('a snapshot is dated at its start, or at its end if only that is recent, and is else not sent', async () => {
  const { requests, stored, address } = await pyroscope();
  // Only whole seconds are exact as nanoseconds in a double.
  const nowMs = 1000 * Math.floor(Date.now() / 1000);
  const ago = (minutes: number) => nowMs - minutes * 60_000;
  const pushBetween = (from: number, to: number) =>
    push(pprofFile('lock-count', 'count', ago(from), ago(to) - ago(from)), address);
  expect((await pushBetween(30, 20)).stderr).toMatch(/^Pushed/);
  expect((await pushBetween(120, 10)).stderr).toContain('dated at its end');
  expect(await pushBetween(120, 61)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('older than 1 hour'),
  });
  expect([requests.length, stored.map(({ timeMs }) => timeMs)]).toEqual([2, [ago(30), ago(10)]]);
});

test('allocations have the type of Pyroscope, and each kind of waiting has its own', async () => {
  const { stored, address } = await pyroscope({ maxAgeMs: Infinity });
  const recordings = {
    allocations: 'allocations',
    contention: 'lock',
    wait: 'sync-over-async-waits',
    await: 'awaits',
  };
  for (const [metric, name] of Object.entries(recordings)) {
    const file = committedRecording(name);
    const { stderr } = await dotflame(['export', file, '--push', address, '--metric', metric], { env: anyAge });
    expect(stderr).toContain('Pushed');
  }
  expect(stored.map(({ type }) => type)).toEqual([
    'memory:alloc_space:bytes:space:bytes',
    'contention:contention:nanoseconds:contention:nanoseconds',
    'wait:wait:nanoseconds:wait:nanoseconds',
    'await:await:nanoseconds:await:nanoseconds',
  ]);
});

const labels = (count: number, value = 'x') =>
  Array.from({ length: count }, (_, index) => `--label=l${index}=${value}`);

test('as many labels as dotflame allows are accepted, at their longest', async () => {
  const { stored, address } = await pyroscope();
  await push(written('a.folded', 'Main;Work 1\n'), address, ...labels(25), `--label=long=${'x'.repeat(2048)}`);
  expect(stored).toHaveLength(1);
});

test.each([
  [['--push', 'http://me:pass@localhost:1'], 'without credentials'],
  [['--push', 'localhost:1'], 'needs an address'],
  [['--push', 'http://localhost:1', '--label', 'a=b,c=d'], 'is no label'],
  [['--push', 'http://localhost:1', ...labels(27)], '26 labels'],
  [['--push', 'http://localhost:1', ...labels(1, 'é'.repeat(1025))], 'shorten --label'],
  [['--format', 'csv', '--label', 'a=b'], 'only with --push'],
])('export refuses bad flags (%#)', async (flags, cause) => {
  expect(await dotflame(['export', trace, ...flags])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(cause),
  });
});
