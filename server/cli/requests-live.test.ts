import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import type { Requests } from '../contract/schemas/requests.ts';
import { withPostgres } from '../testing/cases/postgres.ts';
import { closingRoute, type ClientRoute } from '../testing/orders/client.ts';
import { privateEmail } from '../testing/orders/loads.ts';
import { recordService } from '../testing/orders/record-service.ts';
import { dotflameJson } from '../testing/programs.ts';

// Only what holds however busy the machine is. Medians and findings are tested on committed recordings.

const usesPostgres = process.env.DOTFLAME_TEST_POSTGRES === '1';
let file: string;
let answer: Pick<Requests, 'routes'> & { warnings: string[] };
let sent: ClientRoute[];

beforeAll(async () => {
  const record = (postgres?: string) =>
    recordService({
      scenario: 'orders',
      postgres,
      recorder: 'dotflame',
      flags: ['--requests', '--every-event'],
      warmUp: { seconds: 0 },
      // One of any five refunds fails.
      load: { seconds: 0, atLeast: 5 },
      // It leaks 60 MB. The limit makes collections frequent, whatever the size of the processor's cache.
      changes: { 'GET /product': { atLeast: 1500, pauseMs: 0 } },
      env: { DOTNET_gcServer: '0', DOTNET_GCgen0MaxBudget: '400000' },
    });
  const recorded = await (usesPostgres ? withPostgres(record) : record());
  [file, sent] = [recorded.file, recorded.client.routes];
  answer = await dotflameJson('requests', file, '--json');
});

const route = (name: string) => answer.routes.find((each) => each.name === name);
const answered = () => sent.filter(({ name, count }) => count > 0 && name !== closingRoute);

test("counts, errors and open requests are the clients'", () => {
  const figures = (routes: (ClientRoute | Requests['routes'][number])[]) =>
    Object.fromEntries(
      routes.map(({ name, count, errors, open }) => [
        name,
        // The recording may stop between such a request's answer and its end.
        name === closingRoute ? { errors, count: count + open } : { errors, count, open },
      ]),
    );
  expect(figures(answer.routes)).toEqual(figures(sent));
  expect(route('POST /refunds')).toMatchObject({ count: 5, errors: 1 });
  expect(route('GET /never')).toMatchObject({ count: 0, open: 3, p50: null });
  expect(answer.routes.filter(({ untimed }) => untimed > 0)).toEqual([]);
  expect(answer.warnings).toEqual([]);
});

test('a route takes no longer than its clients were connected', () => {
  for (const { name, connectedMs } of answered()) {
    expect(route(name).total, name).toBeGreaterThan(0);
    expect(route(name).total, name).toBeLessThanOrEqual(connectedMs);
  }
});

test.each([
  ['GET /quote', 'http', '/quotes', 300],
  ['GET /legacy', 'http', '/legacy/quotes', 100],
  ['GET /report', 'database', usesPostgres ? 'pg_sleep(' : 'sleep_ms(', 100],
])('%s takes at least as long as its one call', (name, kind, text, delayMs) => {
  const { calls, count, p50, total } = route(name);
  // A timer can fire early by a tick of its clock.
  const leastMs = delayMs - 16;
  expect(calls).toMatchObject([{ kind, name: expect.stringContaining(text), count, perRequest: 1, errors: 0 }]);
  expect(p50).toBeGreaterThan(leastMs);
  expect(calls[0].total).toBeGreaterThan(count * leastMs);
  expect(calls[0].total).toBeLessThanOrEqual(total);
});

test('/orders runs one statement once and another 40 times', () => {
  expect(route('GET /orders').calls.toSorted((a, b) => a.count - b.count)).toMatchObject([
    { kind: 'database', name: expect.stringContaining('FROM "Orders"'), perRequest: 1 },
    { kind: 'database', name: expect.stringContaining('FROM "Lines"'), perRequest: 40 },
  ]);
});

test("no route gets another's calls", () => {
  for (const name of ['/validate', '/reserve', '/product', '/search', '/import', '/never', '/health'])
    expect(route(`GET ${name}`).calls, name).toEqual([]);
});

test('running, blocked and awaiting add up to the latency', () => {
  for (const { name, time, total } of answer.routes) {
    const { running, blocked, awaiting } = time;
    expect(Math.min(running, blocked, awaiting), name).toBeGreaterThanOrEqual(0);
    expect(running + blocked + awaiting, name).toBeCloseTo(total, 1);
  }
});

test('a route that waits on its thread is blocked, and one that awaits is not', () => {
  const { running, blocked } = route('GET /legacy').time;
  expect(blocked).toBeGreaterThan(running);
  expect(route('GET /quote').time.blocked).toBeLessThan(route('GET /quote').time.awaiting);
});

test('the leak of /product is a finding', async () => {
  const { findings } = await dotflameJson('report', file, '--json');
  expect(findings.map(({ kind }) => kind)).toContain('heap-growth');
});

test('the file holds no query string and no connection string', () => {
  const trace = readFileSync(file);
  const holds = (text: string) => trace.includes(text) || trace.includes(Buffer.from(text, 'utf16le'));
  expect(holds('/validate')).toBe(true);
  expect([privateEmail, 'ms=300', 'Username=', 'Data Source='].filter(holds)).toEqual([]);
});
