import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dotflame, dotflameJson, examples } from '../testing/programs.ts';
import { committedRecording } from '../testing/recordings.ts';

const orders = join(examples, 'orders-service.nettrace.gz');

test('requests leads from the routes to one route and to one request', async () => {
  expect((await dotflame(['requests', orders])).stdout).toMatch(/^ +40 .* GET \/orders calls SELECT /m);
  const { routes, slowest } = await dotflameJson('requests', orders, '--request', 'GET /quote', '--json');
  expect(routes).toMatchObject([{ name: 'GET /quote', calls: [{ kind: 'http', perRequest: 1 }] }]);
  expect((await dotflame(['requests', orders, '--request', slowest[0].key])).stdout).toMatch(/ http +GET 127/);
});

test('a route that the snapshot lacks is an error in every command', async () => {
  for (const command of ['requests', 'top']) {
    const { exitCode, stderr } = await dotflame([command, orders, '--request', 'GET /nothing']);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('has no route "GET /nothing"')]);
  }
});

test('a recording without requests says how to get them', async () => {
  const { routes, warnings } = await dotflameJson('requests', join(examples, 'shop-service.nettrace'), '--json');
  expect([routes, warnings]).toEqual([[], [expect.stringContaining('--requests')]]);
});

test('report lists the routes, and diff compares them', async () => {
  expect((await dotflame(['report', orders])).stdout).toMatch(/## Requests[^#]*`GET \/reserve`/);
  const { routes } = await dotflameJson('diff', committedRecording('healthy-service'), orders, '--json');
  const { before, after } = routes.find(({ name }) => name === 'GET /orders');
  expect([before.callsPerRequest, after.callsPerRequest]).toEqual([1, 41]);
  expect(routes.find(({ name }) => name === 'GET /quote')).not.toHaveProperty('before');
});

test('a route that has become slower is pointed out, and fails the gate on request', async () => {
  const gate = ['--request', 'GET /orders', '--fail-over', '10'];
  const [healthy, rerun] = ['healthy-service', 'orders-service.dotnet-trace'].map((name) => committedRecording(name));
  const slower = await dotflame(['diff', healthy, orders, ...gate, '--fail-on', 'latency']);
  expect([slower.exitCode, slower.stdout]).toEqual([1, expect.stringMatching(/Failed: .* in GET \/orders\.$/)]);
  expect((await dotflame(['diff', healthy, orders, ...gate, '--fail-on', 'running'])).stdout).toMatch(
    /WARNING: The median of GET \/orders grew from .* unless --fail-on includes latency/,
  );
  const same = ['--request', 'GET /quote', '--fail-over', '10', '--fail-on', 'latency'];
  expect(await dotflameJson('diff', rerun, orders, ...same, '--json')).toMatchObject({ slowerRoutes: [] });
  const none = join(examples, 'shop-service.nettrace');
  expect((await dotflame(['diff', none, none, '--fail-over', '10', '--fail-on', 'latency'])).exitCode).toBe(3);
});

test("writing the recording's own events is not given to the user's method", async () => {
  const { causes } = await dotflameJson('requests', orders, '--request', 'GET /orders', '--json');
  const own = causes.filter(({ isRecording }) => isRecording);
  expect(own.length).toBeGreaterThan(0);
  expect(own.map(({ method }) => method)).toEqual(own.map(() => undefined));
});

test('a route can be named with its constraints', async () => {
  const { routes } = await dotflameJson('requests', orders, '--request', '/orders/{id:int}', '--json');
  expect(routes[0].name).toBe('GET /orders/{id}');
});
