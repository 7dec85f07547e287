import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { defaultQuery, parseQuery, type Query } from '../../../contract/query.ts';
import { remarksOn } from '../../../contract/route-cells.ts';
import { findMetric, SampleType, timeRows } from '../../../model/dataset.ts';
import { SpanKind, SpanStatus } from '../../../model/spans.ts';
import { runQuery } from '../../../queries/run.ts';
import { examples } from '../../../testing/programs.ts';
import { committedRecording, openProfile } from '../../../testing/recordings.ts';
import { sumOf } from '../../support/sums.ts';

const page = { offset: 0, limit: 1000 };
const example = 'orders-service';
const opened = new Map<string, ReturnType<typeof openProfile>>();

async function open(name = example) {
  if (!opened.has(name))
    opened.set(name, openProfile(name === example ? join(examples, `${name}.nettrace.gz`) : committedRecording(name)));
  const dataset = await opened.get(name);
  const ask = (query, changes: Partial<Query> = {}, parameters: object = page) =>
    runQuery(
      query,
      query.startsWith('compare') ? [dataset, dataset] : [dataset],
      { ...defaultQuery, ...changes },
      parameters,
    );
  const total = (changes: Partial<Query>) => ask('graph', changes).frames[0].inclusive;
  return { dataset, ask, total, routes: ask('requests').routes };
}

const clientOf = (name: string) =>
  JSON.parse(readFileSync(join(import.meta.dirname, `../../../testing/recordings/${name}.json`), 'utf8')).routes;

describe.each([example, 'healthy-service', 'orders-service.dotnet-trace'])('in %s', (name) => {
  test("counts equal the client's, and medians are within 10% or 2 ms of the client's", async () => {
    const { routes } = await open(name);
    const client = clientOf(name);
    expect(routes.map((route) => route.name).sort()).toEqual(client.map((route) => route.name).sort());
    for (const { name, count, errors, open, p50 } of client) {
      const route = routes.find((each) => each.name === name);
      expect(route).toMatchObject({ count, errors, open });
      if (p50 === null) expect(route.p50).toBeNull();
      else expect(Math.abs(route.p50 - p50), name).toBeLessThanOrEqual(Math.max(2, p50 / 10));
    }
  });

  test("a route's time adds up to its latency, and its awaiting is that of the graph", async () => {
    const { routes, total } = await open(name);
    for (const { name, time, total: latency } of routes) {
      expect(time.running + time.blocked + time.awaiting).toBeCloseTo(latency);
      expect(total({ request: name, metric: 'await' })).toBeCloseTo(time.awaiting);
    }
  });

  test("a route's causes share out the parts of its time", async () => {
    const { ask, routes } = await open(name);
    for (const { name, time } of routes) {
      const { causes } = ask('requests/route', { request: name });
      const parts = { ...time, running: time.running - time.preempted };
      for (const part of ['running', 'preempted', 'blocked', 'awaiting']) {
        const own = causes.filter(({ state }) => state.replace('unknown', 'blocked') === part);
        if (own.length)
          expect(
            sumOf(own, ({ total }) => total),
            `${name} ${part}`,
          ).toBeCloseTo(parts[part]);
      }
    }
  });
});

const routeIn = (dataset, request: string) => runQuery('requests/route', [dataset], { ...defaultQuery, request }, page);

const withRows = (dataset, old, changes: object) => ({
  ...dataset,
  metrics: dataset.metrics.map((each) => (each.rows === old ? { ...each, rows: { ...old, ...changes } } : each)),
});

test("a route's wait for a core is not among its running causes", async () => {
  const { dataset } = await open();
  const rows = timeRows(dataset);
  const sampleType = rows.sampleType.map((type, row) =>
    type === SampleType.onCpu && row % 4 ? SampleType.preempted : type,
  );
  const crowded = withRows(dataset, rows, { sampleType });
  const { causes, route } = routeIn(crowded, 'GET /search');
  expect(sumOf(causes, ({ state, total }) => (state === 'running' ? total : 0))).toBeLessThan(route.time.running / 2);
  expect(remarksOn(route)).toEqual([expect.stringMatching(/running is waiting for a core/)]);

  const standsFor = dataset.spans.standsFor.map(() => 1000);
  const { time } = routeIn({ ...crowded, spans: { ...dataset.spans, standsFor } }, 'GET /search').route;
  expect(time.running - time.preempted).toBeCloseTo(
    runQuery('graph', [crowded], { ...defaultQuery, state: 'running' }, {}).frames[0].inclusive,
  );
});

test("the recording's own time is not scaled up to the requests between slices", async () => {
  const { dataset } = await open();
  const recordingIn = (each) =>
    sumOf(routeIn(each, 'GET /orders').causes, ({ isRecording, total }) => (isRecording ? total : 0));
  const tenfold = { ...dataset, spans: { ...dataset.spans, standsFor: dataset.spans.standsFor.map(() => 10) } };
  expect(recordingIn(tenfold)).toBeLessThan(5 * recordingIn(dataset));
});

test('an exception that shows only as a rethrow explains a failure', async () => {
  const { dataset } = await open();
  const metrics = dataset.metrics
    .filter(({ info }) => info.id !== 'rethrows')
    .map((each) => (each.info.id === 'exceptions' ? { ...each, info: { ...each.info, id: 'rethrows' } } : each));
  const { failures } = routeIn(dataset, 'POST /refunds');
  expect(failures).toHaveLength(1);
  expect(routeIn({ ...dataset, metrics }, 'POST /refunds').failures).toEqual(failures);
});

test('failures that ended in a slice of exceptions stand for the others', async () => {
  const { dataset } = await open();
  const { rows } = findMetric(dataset, 'exceptions');
  const route = dataset.spanNames.indexOf('POST /refunds');
  const thrower = rows.request.find((span) => dataset.spans.name[span] === route);
  const status = dataset.spans.status.map((own, span) =>
    dataset.spans.name[span] === route ? SpanStatus.failed : own,
  );
  const failing = { ...dataset, spans: { ...dataset.spans, status } };
  const exceptionWeight = Float64Array.from(status, (_, span) => Number(span === thrower));
  const sliced = routeIn({ ...failing, spans: { ...failing.spans, exceptionWeight } }, 'POST /refunds');
  expect(sliced.failures).toMatchObject([{ count: sliced.route.errors }]);
  expect(routeIn(failing, 'POST /refunds').failures[0].count).toBeLessThan(sliced.route.errors);
});

test('calls in parallel take longer in all than their request awaits', async () => {
  const { calls, time } = (await open('healthy-service')).routes.find(({ name }) => name === 'GET /products/{id}');
  expect(sumOf(calls, ({ total }) => total)).toBeGreaterThan(1.3 * time.awaiting);
});

test("statements that a pooled EF Core context keeps to itself at first do not lower a route's count", async () => {
  const { dataset, routes } = await open();
  const { kind, request, startMs } = dataset.spans;
  const silent = request.map((own, span) => (kind[span] === SpanKind.database && startMs[own] < 1200 ? -1 : own));
  const changed = { ...dataset, spans: { ...dataset.spans, request: silent } };
  const callOf = (all) => all.find(({ name }) => name === 'GET /orders').calls[0];
  expect(silent).not.toEqual(request);
  expect(callOf(runQuery('requests', [changed], defaultQuery, { offset: 0, limit: 50 }).routes)).toMatchObject({
    perRequest: expect.closeTo(40),
    count: callOf(routes).count,
  });
});

test("a request that the recording's end cuts short does not lower its route's calls", async () => {
  const { dataset } = await open();
  const { kind, name, request, status } = dataset.spans;
  const last = name.lastIndexOf(dataset.spanNames.indexOf('GET /orders'));
  const spans = {
    ...dataset.spans,
    status: status.with(last, SpanStatus.open),
    request: request.map((own, span) => (own === last && kind[span] === SpanKind.database && span % 2 ? -1 : own)),
  };
  const { routes } = runQuery('requests', [{ ...dataset, spans }], defaultQuery, page);
  expect(routes.find((route) => route.name === 'GET /orders')).toMatchObject({
    open: 1,
    calls: expect.arrayContaining([expect.objectContaining({ perRequest: 40 })]),
  });
});

test("a call that the recording's end cuts short does not lower the time of each", async () => {
  const { dataset } = await open();
  const { name, status, startMs, endMs } = dataset.spans;
  const quotes = dataset.spanNames.findIndex((each) => each.endsWith('/quotes'));
  const isCut = (span: number) => name[span] === quotes && span % 2 === 1;
  const spans = {
    ...dataset.spans,
    status: status.map((own, span) => (isCut(span) ? SpanStatus.open : own)),
    endMs: endMs.map((own, span) => (isCut(span) ? startMs[span] : own)),
  };
  const eachOf = (data) =>
    runQuery('requests', [data], defaultQuery, page).routes.find((route) => route.name === 'GET /quote').calls[0].each;
  expect(spans.status).not.toEqual(status);
  expect(eachOf({ ...dataset, spans }) / eachOf(dataset)).toBeGreaterThan(0.95);
});

test('a healthy service raises nothing', async () => {
  expect((await open('healthy-service')).ask('findings').findings).toEqual([]);
});

test.each([
  ['slow-dependency', /Supplier.GetQuoteAsync waits .* GET \/quote, .* "GET 127.0.0.1:\d+\/quotes"/],
  ['blocking-io', /GET \/report spends .* "SELECT sleep_ms\(\?\)"/],
  ['blocking-io', /GetLegacyQuote spends .* synchronous HTTP/],
  ['repeated-calls', /OrderService.ListOrdersAsync makes 40 per request of GET \/orders/],
  ['async-lock', /GET \/reserve .* OrderService.ReserveAsync/],
  ['rare-slow-path', /GET \/search .* OrderService.RebuildIndex/],
  ['pending-requests', /3 of the requests of GET \/never .* OrderService.WaitForPaymentAsync/],
])('the finding %s matches %s, and its link shows something', async (kind, title) => {
  const { ask, total } = await open();
  const found = ask('findings').findings.find((each) => each.kind === kind && title.test(each.title));
  expect(found.isUncertain).toBe(kind === 'pending-requests');
  expect(total({ state: 'all', ...parseQuery(new URLSearchParams(found.query)), metric: 'latency' })).toBeGreaterThan(
    0,
  );
});

test('a dependency that answers in 120 ms may be at its usual speed', async () => {
  const { dataset } = await open();
  const { kind, startMs, endMs } = dataset.spans;
  const quicker = endMs.map((ms, span) => (kind[span] === SpanKind.request ? ms : Math.min(ms, startMs[span] + 120)));
  const { findings } = runQuery(
    'findings',
    [{ ...dataset, spans: { ...dataset.spans, endMs: quicker } }],
    defaultQuery,
    {},
  );
  expect(findings.find(({ title }) => title.includes('GET /quote'))).toMatchObject({
    kind: 'slow-dependency',
    isUncertain: true,
  });
});

test('an open request whose awaits were not recorded does not make the calls of the others slow', async () => {
  const { dataset } = await open();
  const spans = structuredClone(dataset.spans);
  const hung = spans.name.findIndex((name) => dataset.spanNames[name] === 'GET /quote');
  [spans.status[hung], spans.endMs[hung], spans.isFollowed[hung]] = [SpanStatus.open, 600_000, 0];
  const { findings } = runQuery('findings', [{ ...dataset, spans }], defaultQuery, {});
  expect(findings.filter(({ title }) => title.includes('GET /quote'))).toMatchObject([{ kind: 'pending-requests' }]);
});

test("the routes that kept clients waiting longest come before a thread's shorter wait", async () => {
  const titles = (await open()).ask('findings').findings.map(({ title }) => title);
  expect(titles[0]).toContain('GET /reserve');
  expect(titles[1]).toContain('GET /quote');
});

test('a pool whose queue stands is starved, what blocks it comes first, and latencies get a warning', async () => {
  const { ask, routes } = await open('starved-service');
  const quick = (all) => all.find(({ name }) => name === 'GET /product').p50;
  expect(quick(clientOf('starved-service'))).toBeGreaterThan(100 * quick(routes));
  expect(ask('summary').warnings.map(({ code }) => code)).toContain('pool-queue');
  const [first] = ask('findings').findings;
  expect(first.title).toMatch(/Blocking I\/O: .* SQL/);
  expect(first.consequences[0].title).toMatch(/starved: work waited .* for a thread/);

  expect((await open()).ask('summary').warnings.map(({ code }) => code)).not.toContain('pool-queue');
});

test('a wait for a thread that would lie mostly before the recording is left out', async () => {
  const { dataset } = await open('starved-service');
  const counters = dataset.runtime.counters.map((counter) =>
    /queue.length/i.test(counter.name)
      ? { ...counter, values: counter.values.map((items) => 100 * items + 5000) }
      : counter,
  );
  expect(routeIn(dataset, 'GET /report').route.queued).toBeGreaterThan(0);
  expect(
    routeIn({ ...dataset, runtime: { ...dataset.runtime, counters } }, 'GET /report').route.queued,
  ).toBeUndefined();
});

test.each([
  ['GET /validate', 'OrderService.ValidateEmail'],
  ['GET /import', 'OrderService.Import'],
  ['GET /search', 'OrderService.RebuildIndex'],
])("the first of the user's methods in %s is %s", async (request, label) => {
  const { causes } = (await open()).ask('requests/route', { request });
  expect(causes.find(({ method }) => method).method.label).toContain(label);
});

test('causes that add up to less than the latency say so', async () => {
  const { dataset, routes } = await open();
  const rows = timeRows(dataset);
  const unsampled = withRows(dataset, rows, { request: rows.request.map(() => -1) });
  const notes = routes.map(({ name, total }) => {
    const { causes, causesNote } = routeIn(unsampled, name);
    const isShort = causes.length > 0 && sumOf(causes, (cause) => cause.total) < 0.9 * total;
    expect(causesNote?.startsWith('These add up to') ?? false, name).toBe(isShort);
    return isShort;
  });
  expect(new Set(notes)).toEqual(new Set([true, false]));
});

test("a route's stacks hold no other route's methods", async () => {
  const { ask } = await open();
  const handlersOf = (request: string) =>
    ask('hotspots', { request, metric: 'latency' }, { table: 'inclusive', ...page })
      .rows.map(({ method }) => method.label)
      .filter((label) => label.startsWith('OrderService.') && label !== 'OrderService.OrderService');
  expect(new Set(handlersOf('GET /reserve'))).toEqual(new Set(['OrderService.ReserveAsync']));
  expect(new Set(handlersOf('/quote'))).toEqual(new Set(['OrderService.GetQuoteAsync']));
});

test('a continuation is under its callers even where the JIT has inlined its box', async () => {
  const { total } = await open();
  const awaiting = { request: 'GET /reserve', metric: 'await' };
  expect(total({ ...awaiting, focus: 'EndpointMiddleware.Invoke' })).toBeGreaterThan(0.99 * total(awaiting));
});

test('the slowest requests differ from the typical ones by their rare path, per request', async () => {
  const { ask } = await open();
  const { slowest, typical } = ask('requests/route', { request: 'GET /search' }).cohorts;
  const query = { request: slowest.key, baseRequest: typical.key, metric: 'latency', scale: 'per-request' } as const;
  const { rows } = ask('compare/table', { ...query, compared: 'inclusive' });
  const rebuild = rows.find(({ method }) => method.label === 'OrderService.RebuildIndex');
  expect(rebuild.presence).toBe('new');
  expect(rebuild.after).toBeGreaterThan(0.8 * slowest.fromMs);
  expect(rebuild.after).toBeLessThan(1.1 * slowest.toMs);
});

test('one request has a waterfall and a graph of its own', async () => {
  const { ask, total } = await open();
  const { requests, histogram, route } = ask('requests/route', { request: 'GET /reserve' });
  expect(sumOf(histogram, ({ count }) => count)).toBe(route.count);
  const [{ key, time, durationMs }] = requests;
  expect(durationMs).toBe(route.max);
  const awaits = ask('requests/waterfall', { request: key }).rows.filter(({ durationMs }) => durationMs > 10);
  expect(awaits.map(({ name }) => name)).toEqual(['[SemaphoreSlim]', '[Task.Delay]']);
  expect(total({ request: key, metric: 'await' })).toBeCloseTo(time.awaiting);

  const [orders] = ask('requests/route', { request: 'GET /orders' }).requests;
  const { rows } = ask('requests/waterfall', { request: orders.key });
  expect(rows.filter(({ kind }) => kind === 'database')).toHaveLength(41);
});

test('two ranges have the requests and calls of the whole between them', async () => {
  const { ask } = await open();
  const countIn = (range) =>
    sumOf(ask('requests', { range }).routes, (route) => route.count + sumOf(route.calls, ({ count }) => count));
  expect(countIn([0, 1500])).toBeGreaterThan(0);
  expect(countIn([0, 1500]) + countIn([1500, 1e6])).toBe(countIn(null));
});

test.each([
  ['GET /nothing', 'no-route'],
  ['GET /quote@0.000001', 'no-request'],
])('the filter %s gives the notice %s, and no stacks', async (request, code) => {
  const { noticeDetails, frames } = (await open()).ask('graph', { request });
  expect([noticeDetails.map((each) => each.code), frames[0].inclusive]).toEqual([[code], 0]);
});

test('a dotnet-trace recording says what it lacks, and the example lacks nothing', async () => {
  expect((await open()).ask('requests').missing).toEqual([]);
  const { missing } = (await open('orders-service.dotnet-trace')).ask('requests');
  expect(missing.map(({ code }) => code)).toContain('no-switches');
});
