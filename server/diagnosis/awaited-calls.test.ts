import { describe, expect, test } from 'vitest';
import { interpret } from '../analysis/derive/interpret.ts';
import { drawProfile } from '../testing/drawn-profile.ts';
import { findingsOf } from '../testing/findings.ts';

type Await = [at: string, completedBy: string, startMs: number, endMs: number];

const core = 'System.Private.CoreLib!System.';
const handler = 'Store+<Get>d__1.MoveNext';
const completes = `${core}Threading.Tasks.Task.RunContinuations`;
const setsResult = `${core}Threading.Tasks.TaskCompletionSource\`1.TrySetResult;${completes}`;
const socket = `System.Net.Sockets!System.Net.Sockets.SocketAsyncEngine.Execute;${completes}`;
const redis = 'StackExchange.Redis!StackExchange.Redis.PhysicalConnection.OnResponseFrame';
const [requestCount, requestMs] = [20, 300];

/** The titles of the findings for requests or messages that follow one another, and each do nothing but these awaits. */
function titlesOf(
  awaits: Await[],
  { isInCall = false, isWorker = false, awaitsShare = 1, statusCode = 200 } = {},
): string[] {
  const stacks = awaits.flatMap(([at, completedBy]) => [at, completedBy]);
  const drawn = drawProfile([...stacks.map((stack) => `${stack} 0`), `${requestCount * requestMs}`].join('\n'));
  const { node } = drawn.metrics[0].rows;
  const requests = [...Array(requestCount).keys()];
  const rows = requests.flatMap((span) =>
    awaits.map(([, , startMs, endMs], index) => ({
      ...{
        kind: 0,
        thread: 0,
        lineFrame: 0,
        span: isWorker ? -1 : span + (isInCall ? requestCount : 0),
        node: node[2 * index],
        endNode: node[2 * index + 1],
      },
      ...{ startMs: span * requestMs + startMs, endMs: span * requestMs + endMs },
    })),
  );
  const table = (all: Record<string, number>[]) =>
    Object.fromEntries(
      Object.keys(all[0]).map((name) => [
        name,
        (/Ms$/.test(name) ? Float64Array : Int32Array).from(all.map((each) => each[name])),
      ]),
    );
  const zeros = { kind: 0, status: 0, name: 0, thread: 0, node: 0, isStream: 0, pathEnd: 0 };
  const timesOf = (request: number) => ({ request, startMs: request * requestMs, endMs: (request + 1) * requestMs });
  const recorded = {
    ...drawn,
    description: { ...drawn.description, awaitsShare },
    spanNames: ['GET /', 'GET stock/'],
    spans: table(
      (isInCall ? [0, 1] : [0]).flatMap((kind) =>
        requests.map((request) => ({
          ...{ ...zeros, ...timesOf(request), kind, name: kind, queuedMs: 0, connectingMs: 0, bodyMs: 0 },
          ...{ statusCode, standsFor: 1, exceptionWeight: 1, isFollowed: 1 },
        })),
      ),
    ),
    turns: table(requests.map((request) => ({ ...timesOf(request), thread: 0, endMs: request * requestMs }))),
    awaits: table(rows),
    resumes: table(
      rows
        .map(({ endMs }, row) => ({ thread: 0, timeMs: endMs, await: row, node: 0 }))
        .sort((a, b) => a.timeMs - b.timeMs),
    ),
  };
  const dataset = interpret(isWorker ? { ...recorded, spans: undefined, turns: undefined } : recorded);
  return findingsOf(dataset).map(({ title, isUncertain }) => title + (isUncertain && isWorker ? '?' : ''));
}

test.each([completes, setsResult])('a task that Redis completes through %s is a dependency', (completion) => {
  const calls = (count: number): Await[] =>
    Array.from({ length: count }, (_, call) => {
      return [handler, `${redis};${completion}`, (call * requestMs) / count, ((call + 1) * requestMs) / count];
    });
  expect(titlesOf(calls(1))).toEqual([
    'Slow dependency: Store.Get waits 300 ms per request of GET /, mostly in [Redis]',
  ]);
  expect(titlesOf(calls(30))).toEqual([
    'Repeated call: Store.Get makes at least 30 per request of GET /, each to Redis',
  ]);
});

test.each([completes, setsResult])('a call whose result is handed over through %s is one wait', (completion) => {
  const call = 'Grpc.Net.Client!Grpc.Net.Client.Internal.GrpcCall`2+<RunCall>d__82.MoveNext';
  const send = `${call};System.Net.Http!System.Net.Http.HttpClient.SendAsync;${call}`;
  expect(
    titlesOf([
      [`${handler};${send}`, socket, 0, requestMs - 1],
      [handler, `${call};${completion}`, 1, requestMs],
    ]),
  ).toEqual([expect.stringMatching(/^Slow dependency: Store.Get waits 299 ms per request/)]);
});

test.each([
  ['System.Net.Sockets!System.Net.Sockets.SocketAsyncEngine.Execute', /^Slow dependency: .* for each "GET stock\/"$/],
  [`${core}Threading.Tasks.Task+DelayPromise.CompleteTimedOut`, /^Retries: Store.Get pauses 300 ms per request/],
  ['System.Threading.RateLimiting!System.Threading.RateLimiting.ConcurrencyLimiter.Release', /in \[rate limiter]$/],
])("a wait in an HTTP call's handler that %s ends is %s", (completer, title) => {
  const policy = completer.includes('Delay') ? 'Retry.RetryResilienceStrategy' : 'Telemetry.ExecutingComponent';
  const at = `${handler};Polly.Core!Polly.${policy}+<ExecuteCore>d__1.MoveNext`;
  expect(titlesOf([[at, `${completer};${completes}`, 0, requestMs]], { isInCall: true })).toEqual([
    expect.stringMatching(title),
  ]);
});

test("a wait in MongoDB's pool is a queue for a connection", () => {
  const pool = 'MongoDB.Driver!MongoDB.Driver.Core.Misc.SemaphoreSlimSignalable+<WaitSignaledAsync>d__14.MoveNext';
  const release = `${core}Threading.SemaphoreSlim.Release;${completes}`;
  expect(titlesOf([[`${handler};${pool}`, release, 0, requestMs]])).toEqual([
    expect.stringMatching(/^Queue for a connection: Store.Get waits 300 ms .* database driver's pool$/),
  ]);
});

const rabbit = (method: string) => `${handler};RabbitMQ.Client!RabbitMQ.Client.Channel+<${method}>d__1.MoveNext`;

test('many quick answers are not called slow', () => {
  const confirms = Array.from({ length: 300 }, (_, at): Await => [rabbit('BasicPublishAsync'), socket, at, at + 1]);
  expect(titlesOf(confirms)).toEqual([
    expect.stringMatching(/^Many short waits: Store.Get waits 300 ms per request of GET \/, 1.00 ms each time/),
  ]);
  const together = confirms.map(([at]): Await => [at, socket, 0, requestMs]);
  expect(titlesOf(together)).toEqual([expect.stringMatching(/^Slow dependency: .* of GET \/, mostly in/)]);
});

test('a connection for each request is named', () => {
  expect(titlesOf([[rabbit('CreateConnectionAsync'), socket, 0, requestMs]])).toEqual([
    expect.stringMatching(/^New connections: Store.Get spends 300 ms per request/),
  ]);
});

describe('a worker', () => {
  const call = (startMs: number, endMs: number): Await => [rabbit('BasicPublishAsync'), socket, startMs, endMs];
  const titles = (awaits: Await[], awaitsShare = 1) => titlesOf(awaits, { isWorker: true, awaitsShare });

  test('is held up by its calls only if it has no rest, and surely only if it has no room for more', () => {
    expect(titles([call(0, 150)])).toEqual([]);
    expect(titles([call(0, 150), call(150, 300)])).toEqual([
      expect.stringMatching(/waits 6.00 s, 150 ms each time and one after another, .*]$/),
    ]);
    expect(titles(Array(4).fill(call(0, 100)))).toEqual([expect.stringMatching(/up to 4 at once.*\?$/)]);
  });

  test('has its awaits scaled from the slices to the whole', () => {
    expect(titles([call(0, 30)], 0.1)).toEqual([expect.stringMatching(/waits 6.00 s, 30.0 ms each time/)]);
  });

  test("does not rest in a driver's pool", () => {
    const rent = `${handler};Npgsql!Npgsql.PoolingDataSource+<<Get>g__RentAsync|34_0>d.MoveNext`;
    const written = `System.Threading.Channels!System.Threading.Channels.UnboundedChannelWriter.TryWrite;${completes}`;
    expect(titles([[rent, written, 0, requestMs]])).toEqual([expect.stringMatching(/^Queue for a connection: /)]);
  });
});

test('a route that refuses its requests is a finding', () => {
  const refusals = (statusCode: number) =>
    titlesOf([[handler, socket, 0, 300]], { statusCode }).filter((title) => title.includes('refused'));
  expect([refusals(429), refusals(404)]).toEqual([['20 of the 20 requests of GET / are refused with 429'], []]);
});
