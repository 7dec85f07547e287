import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyClocks } from '../analysis/derive/clocks/apply-clocks.ts';
import { defaultQuery } from '../contract/query.ts';
import { SampleType } from '../model/dataset.ts';
import { drawProfile, withClocks } from '../testing/drawn-profile.ts';
import { examples, tempFolder } from '../testing/programs.ts';
import { openProfile } from '../testing/recordings.ts';
import { findingsOf } from '../testing/findings.ts';
import { judgeAccounts } from './judge.ts';
import { Account } from './ledgers/accounts.ts';
import { bookTime } from './ledgers/time.ts';
import { rank } from './rank.ts';

const core = 'System.Private.CoreLib!System.';
const [pool, dispatch] = ['PortableThreadPool+WorkerThread.WorkerThreadStart', 'ThreadPoolWorkQueue.Dispatch'].map(
  (name) => `${core}Threading.${name}`,
);
const receive = 'System.Net.Sockets!System.Net.Sockets.Socket.Receive';
const query = `Npgsql!Npgsql.NpgsqlCommand.ExecuteNonQuery;${receive}`;
const pooled = 'Microsoft.Data.SqlClient!Microsoft.Data.ProviderBase.DbConnectionPool.TryGetConnection';
const child = 'System.Diagnostics.Process!System.Diagnostics.Process.';
const semaphore = `${core}Threading.SemaphoreSlim.Wait`;
const lock = `${core}Threading.Monitor.Enter_Slowpath`;

/** A pool thread that goes back to the pool between calls. */
const requests = (stack: string) => Array(20).fill(`${pool};${dispatch};${stack} 190\n${pool} 10`).join('\n');
/** A thread that stays in one loop. */
const loop = (stack: string, start = 'Loop') => Array(20).fill(`${start};${stack} 199\n${start} 1`).join('\n');
const summaries = (stacks: string) =>
  findingsOf(drawProfile(stacks)).map(({ kind, isUncertain }) => kind + (isUncertain ? '?' : ''));

test.each([
  ['blocking-io', 'a request reads a socket', requests(`Get;${receive}`)],
  ['blocking-io', 'an inlined handler runs a query', requests(query)],
  ['blocking-io', 'a worker runs queries', loop(query)],
  ['blocking-io', 'a worker flushes a file', loop(`${core}IO.RandomAccess.FlushToDisk`)],
  [
    'connection-queue',
    "a request waits in a driver's pool",
    requests(`Get;${pooled};${core}Threading.WaitHandle.WaitAny`),
  ],
  [
    'connection-queue',
    'two methods wait in it',
    ['Get', 'Put'].map((name) => requests(`${name};${pooled};${core}Threading.WaitHandle.WaitAny`)).join('\n'),
  ],
  ['blocking-io', 'that pool opens a connection', requests(`Get;${pooled};${receive}`)],
  ['blocking-io', 'a worker sends mail', loop(`System.Net.Mail!System.Net.Mail.SmtpClient.Send;${receive}`)],
  ['blocking-call', 'a worker waits for one child after another', loop(`${child}WaitForExit`)],
  [
    'blocking-call',
    'a worker reads what each child prints',
    Array(20).fill(`Loop;Convert;${child}Start 2m\nLoop;Convert;${receive} 198`).join('\n'),
  ],
  [
    'blocking-io?',
    'a worker reads an answer to what it sent',
    Array(20)
      .fill(`Loop;Post;${receive.replace('Receive', 'Send')} 1m\nLoop;Post;${receive} 199`)
      .join('\n'),
  ],
  [
    'dominant-method',
    'a compiled expression makes closures',
    requests(`Get;${core}Reflection.Emit.DynamicMethod.CreateDelegate`).replaceAll('190', '190m'),
  ],
  ['blocking-call', 'a request sleeps', requests(`Get;${core}Threading.Thread.Sleep`)],
  [
    'blocking-call?',
    "a step of a worker's loop sleeps",
    Array(20).fill(`Loop;Poll;${core}Threading.Thread.Sleep 199\nLoop;Save 1m`).join('\n'),
  ],
  [
    'exceptions',
    'an awaiter rethrows',
    requests(`Get;${core}Runtime.CompilerServices.TaskAwaiter.HandleNonSuccess;${core}Runtime.EH.DispatchEx`),
  ],
  ['lock', 'requests queue at a semaphore', requests(`Get;${semaphore}`)],
  ['stuck', 'two threads wait for locks throughout', `1: A;${lock} 4000\n2: B;${lock} 4000`],
  ['blocking-io', 'four methods share one query', [...'ABCD'].map((name) => requests(`${name};${query}`)).join('\n')],
  ['blocking-io', 'ten do', [...'ABCDEFGHIJ'].map((name) => requests(`${name};${query}`)).join('\n')],
])('%s: %s', (expected, _, stacks) => {
  expect(summaries(stacks)).toEqual([expected]);
});

test.each([
  ['a consumer of a socket', loop(receive)],
  ['a supervisor of one child', `Watch;${child}Start 2m\nWatch;${child}WaitForExit 4000`],
  ['a consumer of a semaphore', loop(semaphore)],
  ['a consumer that keeps a pool thread', loop(semaphore, `${pool};${dispatch};Loop`)],
  ['a consumer of a channel', loop(`${core}Threading.Tasks.Task.InternalWaitCore`)],
  ['a worker that mostly rests', Array(20).fill(`Loop;Work 60m\nLoop;${core}Threading.Thread.Sleep 140`).join('\n')],
  ['a loop that sleeps', loop(`${core}Threading.Thread.Sleep`)],
  ["the profiler's counters", `${core}Diagnostics.Tracing.CounterGroup.PollForValues;${core}GC.GetTotalMemory 3000m`],
  ["a library's own thread", 'Serilog!Serilog.Sinks.Pump.Run 3000m'],
  ['unnamed frames', 'Main;[unnamed frame] 3000m\nMain 10m'],
])('no finding comes from %s', (_, stacks) => {
  expect(summaries(stacks)).toEqual([]);
});

test.each([
  [[30, 60, 90, 120, 150, 180], 2, ['heap-growth']],
  [[30, 60, 90, 120, 150, 180], 1, ['heap-growth?']],
  [[30, 60, 90], 2, ['heap-growth?']],
  [[30, 150, 30, 150, 30, 150], 2, []],
  [[30, 180, 180, 180, 180, 180], 2, []],
  [[1, 2, 3, 4, 5, 6], 2, []],
])('a heap of %j MB after collections of generation %i gives %j', (sizes, generation, expected) => {
  const heap = sizes.map((megabytes, index) => ({ startMs: index * 500, bytes: megabytes * 1e6, generation }));
  const runtime = { gcs: [], pauses: [], jit: [], threadPool: [], counters: [], heap };
  const findings = findingsOf({ ...drawProfile('3000'), runtime });
  expect(findings.map(({ kind, isUncertain }) => kind + (isUncertain ? '?' : ''))).toEqual(expected);
});

test('a caller that goes on beneath the method which it awaited is not named as its callee', () => {
  const stack = `Loop;Batch;${core}Threading.Tasks.Task.RunContinuations;Loop;Batch;${core}Array.Sort 4000m`;
  expect(findingsOf(drawProfile(stack))[0].title).toMatch(/^Batch .*s\), mostly in Array\.Sort, under Loop$/);
});

test('middleware is not blamed for a handler that has lost its frame', () => {
  const endpoint = 'Microsoft.AspNetCore.Routing!Microsoft.AspNetCore.Routing.EndpointMiddleware.Invoke';
  const titles = (stack: string) =>
    findingsOf(drawProfile(requests(stack)))
      .map(({ title }) => title)
      .join();
  expect(titles(`Timing;${query}`)).toContain('Timing');
  expect(titles(`Timing;${endpoint};${query}`)).not.toContain('Timing');
});

test('pure computing that fills the pool is not told to await', () => {
  const threadPool = [3, 4, 5].map((threads) => ({ startMs: threads, threads, reason: 'Starvation' }));
  const runtime = { gcs: [], pauses: [], jit: [], counters: [], threadPool };
  expect(findingsOf({ ...drawProfile(requests('Compile').replaceAll('190', '190m')), runtime })).toMatchObject([
    { kind: 'dominant-method', advice: '', consequences: [] },
  ]);
});

test('a wait where a method allocates is no second cause beside its collections, but a wait for an event is', () => {
  const concat = `Export;${core}String.Concat`;
  const beside = (wait: string) => {
    const stacks = [`${concat};[Garbage collection] 100`, `${wait} 90`].map((each) => `${pool};${dispatch};${each}`);
    const profile = drawProfile(
      Array(20)
        .fill(`${stacks.join('\n')}\n${pool} 10`)
        .join('\n'),
    );
    const { rows } = profile.metrics[0];
    rows.sampleType = Uint8Array.from(rows.weight, (ms) => (ms === 100 ? SampleType.onCpu : SampleType.offCpu));
    return findingsOf(profile).map(({ kind }) => kind);
  };
  expect(beside(concat)).toEqual(['gc']);
  expect(beside(`Export;${core}Threading.WaitHandle.WaitOneNoCheck`)).toEqual(['gc', 'blocking-call']);
});

test('Main is named only with what it does', () => {
  expect(summaries('Program.Main 3000')).toEqual([]);
  expect(findingsOf(drawProfile(`Program.Main;${core}Array.Sort 3000`))[0].title).toMatch(
    /Main .* mostly in Array.Sort/,
  );
});

test.each([
  [6, []],
  [300, ['lock']],
])('three samples of 300 ms in a monitor, whose waits the runtime timed at %i ms, give %j', (waitedMs, expected) => {
  const work = [...'ABCDE'].map((name) => `${pool};${dispatch};${name}.Serve 1940`).join('\n');
  const profile = drawProfile(Array(3).fill(`${work}\n${pool};${dispatch};Prices.Get;${lock} 300`).join('\n'));
  const [{ info, rows }] = profile.metrics;
  const waits = Object.entries(rows).map(([name, column]) => [name, column.filter((_, row) => row % 6 === 5)]);
  profile.metrics.push({
    info: { ...info, id: 'contention' },
    rows: { ...Object.fromEntries(waits), weight: new Float64Array(3).fill(waitedMs) },
  });
  expect(findingsOf(profile).map(({ kind }) => kind)).toEqual(expected);
});

test('a lock that a timer holds for 300 ms every 10 s is found beside steady work, with its period', () => {
  const thrice = (text: string) => Array(3).fill(text).join('\n');
  const work = [...'ABCDE'].map((name) => `2: ${pool};${dispatch};${name}.Serve 1940`).join('\n');
  const timer = `1: ${pool} 9700\n1: ${pool};${dispatch};Rates.Reload;${query} 300`;
  const reader = `${work}\n2: ${pool};${dispatch};Prices.Get;${lock} 300`;
  expect(findingsOf(drawProfile(`${thrice(timer)}\n${thrice(reader)}`)).map(({ title }) => title)).toEqual([
    'Contended lock: Prices.Get waits 900 ms while its holder is waiting for a dependency in Rates.Reload, for 300 ms every 10.0 s',
  ]);
});

test.each([
  [300, /while its holder is waiting for a dependency in Rates.Reload/],
  [0, /^Contended lock: Prices.Get waits [\d.]+ s, mostly in/],
])('a lock that is waited for most of the time is charged to who is there only then (%i ms)', (heldMs, title) => {
  const rounds = (text: string) => Array(20).fill(text).join('\n');
  const timer = `1: ${pool};${dispatch};Rates.Reload;${query} ${heldMs || 499}\n1: ${pool} ${heldMs ? 200 : 1}`;
  const reader = (thread: number) => `${thread}: ${pool};${dispatch};Prices.Get;${lock} 300\n${thread}: ${pool} 200`;
  expect(findingsOf(drawProfile([timer, reader(2), reader(3)].map(rounds).join('\n')))[0].title).toMatch(title);
});

test.each([
  [50, /^I\/O on the processor: Load spends/],
  [1, /^Blocking I\/O: Load spends/],
])('reading a file with %i of 50 ms on the processor is %s', (cpuMs, title) => {
  const reads = drawProfile(requests(`Load;${core}IO.RandomAccess.ReadAtOffset`).replaceAll('190', '190e'));
  expect(findingsOf(applyClocks(withClocks(reads, { 1: Array(80).fill(cpuMs) })))[0].title).toMatch(title);
});

test('logging names the method that makes it costly, and not the runtime beneath that', () => {
  const stack = `Audit;log4net!log4net.Core.LogImpl.Info;${core}Diagnostics.StackTrace.CaptureStackTrace;native![libcoreclr.so]`;
  expect(findingsOf(drawProfile(requests(stack)))[0].title).toMatch(
    /in logging calls, mostly in LogImpl.Info and there in StackTrace.CaptureStackTrace$/,
  );
});

test('a logger that writes exceptions is not told to write less', () => {
  const logs = `Take;log4net!log4net.Core.LogImpl.Warn;${core}Diagnostics.StackTrace.ToString`;
  const profile = drawProfile(
    `Take;Parse;FormatException 0\n${requests(logs).replaceAll('190', '190m')}`.replace(
      'Take;Parse',
      `${pool};${dispatch};Take;Parse`,
    ),
  );
  const [{ info, rows }] = profile.metrics;
  expect(findingsOf(profile)[0]).toMatchObject({ kind: 'logging' });
  const thrown = { node: rows.node.slice(0, 1), thread: rows.thread.slice(0, 1), weight: Float64Array.of(900) };
  const metrics = [...profile.metrics, { info: { ...info, id: 'exceptions' }, rows: thrown }];
  expect(findingsOf({ ...profile, metrics })).toMatchObject([
    { kind: 'exceptions', title: expect.stringMatching(/Take spends 3.80 s logging 900 FormatException/), advice: '' },
  ]);
});

test('a child that never ends is not cured by awaiting it', () => {
  const hung = [1, 2, 3].map((thread) => `${thread}: ${pool};${dispatch};Convert;${child}WaitForExit 4000`).join('\n');
  expect(findingsOf(drawProfile(hung))[0].advice).toContain('a full pipe');
  expect(findingsOf(drawProfile(requests(`Convert;${child}WaitForExit`)))[0].advice).not.toContain('pipe');
});

test('a route that fails comes after a large cause, and before a small one', () => {
  const claim = (kind, share, isAside = false) => ({ kind, title: '', link: {}, impact: { share }, isAside });
  const claims = [claim('logging', 0.04), claim('errors', 0.97, true), claim('lock', 0.5)];
  expect(rank(drawProfile('1'), claims).map(({ kind }) => kind)).toEqual(['lock', 'errors', 'logging']);
});

test('waits for a core are not named for the work of the first that waited', () => {
  const drawn = drawProfile(loop(`log4net!log4net.Core.LogImpl.Info`));
  const ledger = bookTime(drawn, defaultQuery);
  const waits = ledger.entries.map((entry) => ({ ...entry, mechanism: 'core', state: 'caused' }));
  expect(waits[0].family).toBe('logging');
  expect(judgeAccounts(ledger, [new Account(ledger, waits)]).map(({ kind }) => kind)).not.toContain('logging');
});

test('saved counters get the findings that live ones do', async () => {
  const lines = Array.from({ length: 600 }, (_, second) => {
    const time = new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString();
    const values = { 'GC Heap Size (MB)': 1 + second * 23, 'CPU Usage (%)': second < 300 ? 5 : 95 };
    return Object.entries(values).map(([name, value]) => `${time},System.Runtime,${name},Metric,${value}`);
  });
  const file = join(tempFolder(), 'counters.csv');
  writeFileSync(file, ['Timestamp,Provider,Counter Name,Counter Type,Mean/Increment', ...lines.flat(), ''].join('\n'));
  expect(findingsOf(await openProfile(file))).toMatchObject([
    { kind: 'heap-growth', title: expect.stringContaining('from 1.00 MB to 13.8 GB') },
    { kind: 'cpu', impact: { share: expect.closeTo(0.5, 1) } },
  ]);
});

test('a job that takes every core of a server for a moment is found, with its period', () => {
  const server =
    'Microsoft.AspNetCore.Server.Kestrel.Core!Microsoft.AspNetCore.Server.Kestrel.Core.Internal.Http.HttpProtocol+<ProcessRequests>d__1.MoveNext';
  const round = (thread: number) =>
    `${thread}: ${pool} 2799\n${thread}: ${server};Get 1m\n${thread}: ${pool};${dispatch};Job.Hash 200m`;
  const stacks = [1, 1, 1, 2, 2, 2].map(round).join('\n');
  expect(findingsOf(drawProfile(stacks, { coreCount: 2 }))[0].title).toMatch(/^Job.Hash .* 200 ms every 3.00 s$/);
  expect(findingsOf(drawProfile(stacks, { coreCount: 8 }))).toEqual([]);
});

test("sleeping inside SQLite's provider is a wait for the database's lock", () => {
  const busy = `Save;Microsoft.Data.Sqlite!Microsoft.Data.Sqlite.SqliteDataReader.NextResult;${core}Threading.Thread.Sleep`;
  expect(findingsOf(drawProfile(requests(busy)))[0].title).toMatch(
    /^Locked database: .*Save waits .* another connection's/,
  );
});

test.each([
  ['System.Threading.SemaphoreSlim+TaskNode', true, [/3 calls in Permits.Find, .*SemaphoreSlim.* no holder was found/]],
  ['System.Threading.Tasks.Task<System.String>', true, [/3 calls in Permits.Find, .* no method was found/]],
  ['System.Threading.Tasks.Task<System.Net.Http.HttpConnection>', true, [/3 calls .* HttpClient, and none is free/]],
  ['System.Threading.Tasks.Task+DelayPromise', true, []],
  ['System.Threading.SemaphoreSlim+TaskNode', false, []],
])('three calls that await %s, in requests: %s', async (awaits, areRequests, titles) => {
  const server =
    'Microsoft.AspNetCore.Server.Kestrel.Core!Microsoft.AspNetCore.Server.Kestrel.Core.Internal.Http.HttpProtocol+<ProcessRequests>d__237`1.MoveNext()';
  const frames = ['Shop!Shop.Permits+<Find>d__4.MoveNext()', ...(areRequests ? [server] : [])];
  // The framework's frames above them may differ.
  const awaiting = [
    { count: 2, awaits, frames },
    { count: 1, awaits, frames: frames.toSpliced(1, 0, 'System!System.Logged()') },
  ];
  const file = join(tempFolder(), 'a.stacks.json');
  const stacks = JSON.parse(readFileSync(join(examples, 'deadlock.stacks.json'), 'utf8'));
  writeFileSync(file, JSON.stringify({ ...stacks, threads: [], deadlocks: [], cycles: [], awaiting }));
  expect(findingsOf(await openProfile(file)).map(({ title }) => title)).toEqual(
    titles.map((each) => expect.stringMatching(each)),
  );
});
