import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { findFailures } from '../analysis/views/requests/failures.ts';
import { routesOf } from '../analysis/views/requests/routes.ts';
import { findMetric } from '../model/dataset.ts';
import { secret } from '../testing/calls.ts';
import { findingsOf } from '../testing/findings.ts';
import { dotflame, dotflameJson } from '../testing/programs.ts';
import { recordScenario, type Scenario } from '../testing/scenarios.ts';

// Times are only compared with each other, or with a planted delay that no machine can shorten.

const printed = async ({ file }: Scenario, ...flags: string[]) => (await dotflame(['requests', file, ...flags])).stdout;

describe('waits for a connection', () => {
  let scenario: Scenario;
  beforeAll(async () => void (scenario = await recordScenario('connections')));

  test('ten clients of one connection mostly queue for it', async () => {
    const [{ total, queued, connecting, body }] = scenario.route('GET /limited').calls;
    expect(queued).toBeGreaterThan(0.7 * total);
    // The rest holds the dependency's own time.
    expect(total - queued - connecting - body).toBeGreaterThan(40 * 30);
    expect(scenario.waterfall('GET /limited').rows.find(({ kind }) => kind === 'http').queued).toBeGreaterThan(0);
    expect(await printed(scenario)).toMatch(/GET \/limited calls .*% queued for a connection/);
    expect(findingsOf(scenario.dataset)[0]).toMatchObject({
      kind: 'connection-queue',
      title: expect.stringContaining('GET /limited'),
    });
  });

  test.each(['GET /fresh', 'GET /unreachable'])('%s waits for a new one, which is no queue', (name) => {
    const [{ count, queued, connecting }] = scenario.route(name).calls;
    expect(queued).toBe(0);
    expect(connecting).toBeGreaterThan(count * 80);
  });
});

describe("a response's body", () => {
  let scenario: Scenario;
  beforeAll(async () => void (scenario = await recordScenario('bodies')));

  test.each(['buffered', 'copied', 'read', 'http2', 'both'])('is part of each call of /%s', (path) => {
    const { rows, request } = scenario.waterfall(`GET /${path}`);
    const calls = rows.filter(({ kind }) => kind === 'http');
    expect(calls).toHaveLength(path === 'both' ? 2 : 1);
    for (const { body, startMs, durationMs } of calls) {
      expect(durationMs).toBeGreaterThan(200);
      expect(body).toBeGreaterThan(0);
      expect(body).toBeLessThan(durationMs);
      expect(startMs + durationMs).toBeLessThanOrEqual(request.durationMs);
    }
    const { causes } = scenario.details(`GET /${path}`);
    expect(causes.find(({ state }) => state === 'awaiting').awaited).toMatch(/^\[HTTP .*\/report/);
  });

  test('is no part of a call if nobody reads it', () => {
    expect(scenario.route('GET /ignored').calls).toMatchObject([{ count: 2, body: 0 }]);
  });
});

describe('WebSockets and streams', () => {
  let scenario: Scenario;
  beforeAll(async () => void (scenario = await recordScenario('streams')));
  const namesOf = (areStreams: boolean) =>
    scenario.routes.flatMap(({ name, isStream }) => (isStream === areStreams ? name : [])).sort();

  test('are told from requests, also within one route and while still open', () => {
    expect(namesOf(true)).toEqual([
      'CONNECT /talk',
      'GET /graph (streams)',
      'GET /news',
      'GET /stay',
      'GET /talk',
      'GET /ticks',
    ]);
    expect(namesOf(false)).toEqual(['GET /graph', 'GET /health', 'POST /news/negotiate']);
    expect(scenario.route('GET /graph')).toMatchObject({ count: 3, statusCodes: [{ code: 200, count: 3 }] });
    expect(scenario.route('GET /stay')).toMatchObject({ count: 0, open: 1 });
  });

  test('are no finding', () => {
    expect(
      findingsOf(scenario.dataset).filter(({ title }) => /GET|CONNECT/.test(title) && !/health|negotiate/.test(title)),
    ).toEqual([]);
  });

  test('come last, and are in no latency', async () => {
    expect(scenario.routes.findIndex(({ isStream }) => isStream)).toBe(3);
    const { dataset } = scenario;
    const { request } = findMetric(dataset, 'latency').rows;
    expect(new Set(Array.from(request, (span) => dataset.spans.isStream[span]))).toEqual(new Set([0]));
    expect(await printed(scenario, '--request', 'GET /talk')).toMatch(/^Open for +Status +Longest streams/m);
    const { routes } = await dotflameJson('diff', scenario.file, scenario.file, '--json');
    expect(routes.map(({ name }) => name).sort()).toEqual(namesOf(false));
  });
});

describe('a failing route', () => {
  const name = 'GET /invoices/{number}';
  let scenario: Scenario;
  beforeAll(async () => void (scenario = await recordScenario('failures')));

  test('has its status codes', () => {
    expect(scenario.route(name).statusCodes).toEqual([
      { code: 200, count: 3 },
      { code: 404, count: 1 },
      { code: 500, count: 5 },
      { code: 503, count: 1 },
    ]);
  });

  test('has the exceptions and methods behind them, but not one that every request catches', async () => {
    const { dataset } = scenario;
    const failures = findFailures(dataset, routesOf(dataset).all[0]);
    expect(failures.map(({ exception, fn, count }) => [exception, dataset.functions.name[fn], count])).toEqual([
      ['System.FormatException', 'Calls.Invoices.Parse', 3],
      ['System.TimeoutException', expect.stringContaining('LoadAsync'), 2],
    ]);
    expect(await printed(scenario, '--request', name)).toMatch(/3 +System.FormatException, from Invoices.Parse/);
    expect(findingsOf(dataset).find(({ kind }) => kind === 'errors')).toMatchObject({
      title: `6 of the 10 requests of ${name} fail with 500 or 503, 3 of them by System.FormatException from Invoices.Parse, 2 of them by System.TimeoutException from Invoices.LoadAsync`,
      sourceQuery: expect.stringContaining('metric=exceptions'),
    });
    expect(readFileSync(scenario.file).includes(Buffer.from(secret, 'utf16le'))).toBe(false);
  });

  test('shows no wait for a thread, since the pool had no queue', () => {
    expect(scenario.route(name).queued).toBeUndefined();
  });
});

test("the wait for a pool thread is about what is missing from the clients' own times", async () => {
  let waitedMs = 0;
  const scenario = await recordScenario('pool', (address) =>
    Promise.all(
      Array.from({ length: 60 }, async () => {
        for (let call = 0; call < 12; call++) {
          const startMs = performance.now();
          await (await fetch(`${address}/blocking`)).text();
          waitedMs += performance.now() - startMs;
        }
      }),
    ),
  );
  const { total, queued } = scenario.route('GET /blocking');
  expect(queued / (waitedMs - total)).toBeGreaterThan(0.5);
  expect(queued / (waitedMs - total)).toBeLessThan(2);
  expect(await printed(scenario)).toMatch(/GET \/blocking: each first waited about .* for a thread \(estimate\)/);
});
