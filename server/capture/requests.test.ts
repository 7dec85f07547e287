import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { sumOf } from '../analysis/support/sums.ts';
import { defaultQuery } from '../contract/query.ts';
import type { Dataset } from '../model/dataset.ts';
import { SpanKind, spanStatuses } from '../model/spans.ts';
import { runQuery } from '../queries/run.ts';
import { callsProgram, publishWithLibraries, secret, startCalls } from '../testing/calls.ts';
import { withPostgres } from '../testing/cases/postgres.ts';
import { whileRecording } from '../testing/orders/while-recording.ts';
import { dotflame, tempFolder } from '../testing/programs.ts';
import { openProfile, recordWorkload } from '../testing/recordings.ts';

const newFile = () => join(tempFolder(), 'out.nettrace');
const encodingsOfSecret = (file: string) =>
  (['utf8', 'utf16le'] as const).filter((encoding) => readFileSync(file).includes(Buffer.from(secret, encoding)));

/** Each request in order, with its calls after colons, and any status but ok in brackets. */
function requestsOf({ spans, spanNames }: Dataset): string[] {
  const lines = new Map<number, string>();
  for (const [span, request] of spans.request.entries()) {
    const status = spanStatuses[spans.status[span]];
    const text =
      spanNames[spans.name[span]].replace(/127\.0\.0\.1:\d+/, 'self') + (status === 'ok' ? '' : ` [${status}]`);
    if (spans.kind[span] === SpanKind.request) lines.set(span, text);
    else if (request >= 0) lines.set(request, `${lines.get(request)}: ${text}`);
  }
  return [...lines.values()];
}

const routed = [
  ...Array(2).fill('GET /orders/{orderId}'),
  ...Array(2).fill('GET /users/{name}/files/{path}'),
  'GET /api/v{version}/stock/{item}.{format}',
  'GET /parse [failed]',
  'GET /busy [failed]',
  ...Array(2).fill('GET (no route)'),
  'GET /parallel: GET self/slow: GET self/slow: GET self/slow',
  ...Array(3).fill('GET /slow'),
  ...['GET /redirected: GET self/moved', 'GET /moved', 'GET /slow'],
  'GET /refused [failed]: self/pay/{id} [failed]',
  ...['GET /signed: self/slow: GET self/orders/{id}', 'GET /orders/{orderId}', 'GET /slow'],
];
const quick = (count: number) => ': GET self/orders/{id}'.repeat(count);
const many = (overlapping: string) => [
  `GET /many${quick(11)}: GET self/slow${quick(1)}${`: GET self/slow${overlapping}`.repeat(2)}`,
  ...Array(11).fill('GET /orders/{orderId}'),
  ...['GET /slow', 'GET /orders/{orderId}', 'GET /slow', 'GET /slow'],
];
const command = 'GET /command: SELECT Id FROM Users WHERE Password = ?';

describe('an attached service', () => {
  const file = newFile();
  let dataset: Dataset;

  beforeAll(async () => {
    const service = await startCalls([...callsProgram, `--ConnectionStrings:Unused=Password=${secret}`]);
    const flags = ['--requests', '--activity-source', 'Shop.Jobs'];
    await whileRecording({ recorder: 'dotflame', flags }, service.pid, file, service.visit).finally(service.end);
    dataset = await openProfile(file);
  });

  test('names the delay that a slow route awaits, as uncertain', () => {
    const found = runQuery('findings', [dataset], defaultQuery, {}).findings.filter(
      ({ kind }) => kind === 'slow-await',
    );
    expect(found).toMatchObject([
      { title: expect.stringMatching(/GET \/slow awaits .*, mostly in \[Task.Delay]/), isUncertain: true },
    ]);
  });

  test('has every request with its template, status and calls, and its jobs', () => {
    const jobs = ['', '', ' [failed]'].flatMap((status) => [
      `restock${status}: price: GET self/orders/{id}`,
      'GET /orders/{orderId}',
    ]);
    expect(requestsOf(dataset)).toEqual([...routed, 'GET /priced: price', command, ...many(' [untimed]'), ...jobs]);
    expect(dataset.spanGaps?.filter(({ code }) => code.startsWith('spans-'))).toMatchObject([
      { code: 'spans-untimed' },
    ]);
  });

  test('awaits after the tenth call of a request end in their own call', () => {
    const query = { ...defaultQuery, request: 'GET /many' };
    const [{ key }] = runQuery('requests/route', [dataset], query, { offset: 0, limit: 1 }).requests;
    const { causes } = runQuery('requests/route', [dataset], { ...query, request: key }, { offset: 0, limit: 1 });
    const slow = causes.filter(({ awaited }) => awaited?.endsWith('/slow]'));
    expect(sumOf(slow, ({ total }) => total)).toBeGreaterThan(50);
  });

  test('leaves no secret in the file, which is whole and still names the program and the exceptions', () => {
    expect(encodingsOfSecret(file)).toEqual([]);
    expect(dataset.warnings.map(({ code }) => code)).toEqual([]);
    expect(dataset.description.program).toBe('Cases.Requests.dll');
    expect(dataset.functions.name).toContain('System.FormatException');
  });
});

test("the runtime's own recording holds the secret, and its gaps are named", async () => {
  const providers = 'Microsoft.AspNetCore.Hosting:0:4,System.Net.Http:0:4,System.Threading.Tasks.TplEventSource:0x80:4';
  const file = await recordWorkload(newFile(), [], providers, callsProgram[1]);
  const dataset = await openProfile(file);
  expect(encodingsOfSecret(file)).toEqual(['utf16le']);
  expect(dataset.spanNames?.join()).not.toContain(secret);
  expect(requestsOf(dataset)).toEqual(
    expect.arrayContaining([
      'GET /orders/{id}',
      'GET /parse [failed]',
      'GET /busy',
      'GET /parallel: self/slow: self/slow: self/slow',
    ]),
  );
  expect(dataset.spanGaps?.map(({ code }) => code)).toEqual(
    expect.arrayContaining(['spans-no-templates', 'spans-no-status']),
  );
});

// `npm test -- postgres` runs these.
test.runIf(process.env.DOTFLAME_TEST_POSTGRES === '1').each([10, 8])(
  'a launched service on .NET %i has each command of the real libraries once, and no secret',
  async (runtime) => {
    const [program, file] = [await publishWithLibraries(runtime), newFile()];
    const { exitCode } = await withPostgres((connection) =>
      dotflame(['record', '--requests', '--propagate-exit-code', '-o', file, '--', program], {
        env: { ConnectionStrings__Shop: `${connection};Application Name=${secret}` },
      }),
    );
    expect(exitCode).toBe(0);
    const dataset = await openProfile(file);
    const requests = requestsOf(dataset);
    // The connections of the two commands open in either order.
    const [slow, fast] = ['slow', 'quick'].map((name) => `: SELECT $1 AS ${name}, pg_sleep(?)`);
    expect(requests.map((line) => line.replace(fast + slow, slow + fast))).toEqual([
      ...routed,
      'GET /priced',
      command,
      ...many(runtime === 10 ? ' [untimed]' : ''),
      `GET /ef${': SELECT @p0 AS "Value" FROM pg_sleep(?)'.repeat(3)}`,
      'GET /ef-sync: SELECT ?, pg_sleep(?)',
      'GET /ef-failed [failed]: SELECT @p0::int [failed]',
      'GET /ef-cancelled [failed]: SELECT pg_sleep(?) [failed]',
      `GET /npgsql${slow}${fast}`,
      'GET /npgsql-rows: SELECT repeat(?, ?), pg_sleep(?) FROM generate_series(?, ?)',
      'GET /npgsql-failed [failed]: SELECT $1::int AS wrong [failed]',
      'GET /sqlclient: SELECT Newer = ? [failed]: SELECT Older = ? [failed]',
      ...['', '', ' [failed]'].map((status) => `POST /shop.v1.Shipping/Track${status}`),
      ...Array(3).fill('GET /orders/{orderId}'),
    ]);
    expect(encodingsOfSecret(file)).toEqual([]);
    const rows = { ...defaultQuery, request: 'GET /npgsql-rows' };
    const { causes } = runQuery('requests/route', [dataset], rows, { offset: 0, limit: 0 });
    expect(sumOf(causes, ({ awaited, total }) => (awaited?.startsWith('[SQL') ? total : 0))).toBeGreaterThan(150);
  },
  600_000,
);
