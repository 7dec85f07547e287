import { execa } from 'execa';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Finding } from '../contract/schemas/diagnosis.ts';
import type { StacksFile } from '../contract/schemas/stacks.ts';
import { incidentsCommand, recordDump, runtimes, withIncident, type Runtime } from '../testing/incidents.ts';
import { cookieFrom, dotflame, dotflameJson, serve, tempFolder } from '../testing/programs.ts';

/** A scenario's threads block a moment after it says that it is ready. */
const patiently = { timeout: 90_000, interval: 200 };

/** Without the ids of threads, lines, and the scenario's class. */
const plain = (text: string): string =>
  text.replace(/ \((\w+\.cs:)?\d+\)|\b(ThreadDeadlocks|AsyncDeadlocks|LongWaits)\./g, '');

/** The causes that `stacks` prints first: each one's title, and then its lines in order of the alphabet. */
const causesIn = (output: string): string[][] =>
  plain(output.replaceAll('\r', '').split(/^\d+ threads(?:;.*)?$/m)[0])
    .split('\n\n')
    .filter(Boolean)
    .map((block) => block.split('\n  '))
    .map(([title, ...lines]) => [title, ...lines.sort()]);

/** Looks at a scenario until it has these causes, and expects the same of its dump. */
const expectCauses = (scenario: string, runtime: Runtime, expected: unknown[][]) =>
  withIncident(scenario, runtime, async ({ pid }) => {
    const look = async () => causesIn((await dotflame(['stacks', '-p', String(pid), '--max-pause', '60s'])).stdout);
    await expect.poll(look, patiently).toEqual(expect.arrayContaining(expected));
    const dump = await recordDump(pid);
    const { stdout } = await dotflame(['stacks', dump], { reject: true });
    expect(causesIn(stdout)).toEqual(expect.arrayContaining(expected));
    const file: StacksFile = await dotflameJson('stacks', dump, '--json');
    const saved = join(dirname(dump), 'dump.stacks.json');
    writeFileSync(saved, JSON.stringify(file));
    expect((await dotflame(['stacks', saved])).stdout).toBe(stdout);
    const { findings }: { findings: Finding[] } = await dotflameJson('report', dump, '--json');
    rmSync(dump);
    return { file, findings, text: plain(stdout) };
  });

describe.each(runtimes)('on .NET %i', (runtime) => {
  test('a deadlock through each thing that a thread waits for is found, and equal ones are one finding', async () => {
    const { file, findings } = await expectCauses('ThreadDeadlocks', runtime, [
      [
        'DEADLOCK of 2 threads, 2 times',
        'Behind it: 2 threads wait in Ledger.Audit for the lock Ledger.accountsLock that Poster holds',
        'Closer waits in Ledger.Close for the lock Ledger.accountsLock that Poster holds',
        'Poster waits in Ledger.Post for the lock Ledger.journalLock that Closer holds',
      ],
      [
        'DEADLOCK of 2 threads',
        'Editor waits in Atlas.Edit for the reader-writer lock Atlas.maps that Viewer holds or has claimed',
        'Viewer waits in Atlas.View for the reader-writer lock Atlas.index that Editor holds or has claimed',
      ],
      [
        'DEADLOCK of 2 threads (inferred)',
        'Printing waits in Printer.Print for the semaphore Printer.Tray that Refilling holds (inferred)',
        'Refilling waits in Printer.Refill for the semaphore Printer.head that Printing holds (inferred)',
      ],
      [
        'DEADLOCK of 2 threads',
        'Canceller waits in Feed.OnClosed for the lock Feed.Gate that Unsubscriber holds',
        'Unsubscriber waits in Feed.Unsubscribe for a callback of the cancellation source Feed.closing that Canceller runs',
      ],
      [
        'DEADLOCK of 3 threads',
        '.NET TP Worker waits in Worker.Flush for the lock Worker.state that Stopper holds',
        'Joined waits in Worker.Drain for a task that .NET TP Worker must finish',
        'Stopper waits in Worker.Stop for the end of Joined',
      ],
      [
        'DEADLOCK of 2 threads',
        expect.stringMatching(/^.NET TP Worker waits in Rates.* for the static constructor of Rates that Starter runs/),
        'Starter waits in Rates.static Rates for a task that .NET TP Worker must finish',
      ],
      [
        'DEADLOCK of 1 thread and 1 async call',
        'An async call waits in Window.UploadAsync for its turn on a synchronization context (Mailbox) that Window serves',
        'Window waits in Window.Click for a task that the call in Window.UploadAsync must finish',
      ],
    ]);
    expect([file.deadlocks.length, file.cycles?.length]).toEqual([2, 8]);
    expect(file.awaiting).toMatchObject([{ count: 1, isReady: true, awaits: '' }]);
    expect(findings.map(({ kind }) => kind)).toEqual(Array(7).fill('deadlock'));
    expect(file.threads.find(({ name }) => name === 'Poster')).toMatchObject({ file: 'ThreadDeadlocks.cs', line: 38 });
    expect(findings[0]).toMatchObject({ file: 'ThreadDeadlocks.cs', sourceQuery: expect.stringContaining('source') });
    expect(findings.filter(({ isUncertain }) => isUncertain)).toMatchObject([
      { title: expect.stringContaining('Printer') },
    ]);
    expect(findings.flatMap(({ consequences }) => consequences.map(({ title }) => plain(title)))).toEqual([
      'Behind it: 2 threads, in Ledger.Audit',
    ]);
  });

  test('deadlocks of async methods are found, with what waits behind them', async () => {
    const transfer =
      'An async call waits in Account.TransferAsync for the semaphore Account.gate that another call in Account.TransferAsync holds (inferred)';
    const { findings } = await expectCauses('AsyncDeadlocks', runtime, [
      [
        'DEADLOCK of 2 async calls (inferred)',
        transfer,
        transfer,
        expect.stringMatching(/^Behind it: 12 async calls wait in Account.ReadAsync for the semaphore Account.gate/),
        expect.stringMatching(/^Behind it: Batch waits in .* for a task that the call in Account.TransferAsync/),
      ],
      [
        'DEADLOCK of 1 async call (inferred)',
        'An async call waits in Cache<T>.EnterAsync for the semaphore Cache.turn that it itself holds (inferred from Cache<T>.RefreshAsync)',
      ],
      [
        'DEADLOCK of 1 async call (inferred)',
        'An async call waits in Crawler.CrawlAsync for room in the full channel Crawler.links that it itself reads (inferred)',
      ],
      ['DEADLOCK of 1 async call', expect.stringMatching(/in Catalog.\w+ for a task that it itself must finish/)],
    ]);
    expect(findings.map(({ kind }) => kind)).toEqual(Array(4).fill('deadlock'));
  });

  test('queues, idle readers and cycles that a time-out ends are no deadlock', async () => {
    const { file, findings, text } = await expectCauses('LongWaits', runtime, [
      [
        '15 async calls wait for room in the full channel Outbox, of which no reader was found',
        '15 async calls in SendAsync',
      ],
      [
        expect.stringMatching(/^6 async calls wait for the semaphore Exports .*\(inferred/),
        '6 async calls in ExportAsync',
      ],
    ]);
    expect(file.cycles).toEqual([]);
    expect(text).toContain('1 call in GreetAsync, awaiting the TaskCompletionSource Connected');
    expect(file.awaiting.find(({ frames }) => frames[0].includes('GreetAsync'))?.line).toBe(36);
    expect(text).toContain('11 calls in ListenAsync, awaiting an item of the empty channel Inbox');
    expect(findings).toMatchObject([
      { kind: 'pending-work', isUncertain: true, title: expect.stringContaining('Outbox') },
    ]);
  });

  test('a stuck consumer, a dead task or service, and a service that does not stop are named', async () => {
    const { findings, text } = await expectCauses('Workers', runtime, [
      [
        '4 threads wait for room in the full BlockingCollection Workers.Lines that Sink reads (inferred), which is sleeping in Workers.Drain',
        '4 threads in Workers.Write',
      ],
      expect.arrayContaining([expect.stringMatching(/^The service Mailer has ended/)]),
    ]);
    expect(findings.map(({ kind, isUncertain, title, line }) => [kind, isUncertain, title, line])).toEqual([
      [
        'failed-task',
        false,
        'The service Mailer has ended with KeyNotFoundException in Workers.Mailer.ExecuteAsync',
        68,
      ],
      ['blocking-call', true, expect.stringMatching(/^4 threads wait for room/), 39],
      [
        'pending-work',
        true,
        expect.stringMatching(/^The host is stopping: 1 call in .*Flusher.StopAsync, .*drained$/),
        78,
      ],
      ['failed-task', true, '1 task failed unobserved, with TimeoutException in Workers.SyncAsync', 54],
    ]);
    const waitOf = (thread: string) => new RegExp(`^${thread}: .*\\n  (.*)`, 'm').exec(text)?.[1];
    expect(waitOf('Idle')).toBe('Waits for an item of the empty BlockingCollection Workers.Jobs.');
    expect(waitOf('Poller')).toMatch(/Workers.Jobs. The wait has a time-out.$/);
  });

  test('calls that wait for a connection of HttpClient say so', () =>
    withIncident('KeptResponse', runtime, async ({ pid }) => {
      const { findings } = await dotflameJson('report', await recordDump(pid), '--json');
      expect(findings.map(({ title }) => title)).toEqual([
        'Pending: 12 calls in KeptResponse.QuoteAsync, awaiting a connection of HttpClient',
      ]);
    }));

  test('threads that block on tasks have their line, and it is said that they fill the pool', () =>
    withIncident('StarvedPool', runtime, async ({ pid }) => {
      const file = join(tempFolder(), 'pool.stacks.json');
      const look = async () => {
        rmSync(file, { force: true });
        await dotflame(['stacks', '-p', String(pid), '--max-pause', '60s', '-o', file]);
        return (await dotflameJson('report', file, '--json')).findings[0];
      };
      const advice = expect.stringContaining('No pool thread is free');
      await expect.poll(look, patiently).toMatchObject({ kind: 'sync-over-async', line: 12, advice });
    }));

  test.runIf(process.platform === 'linux').each([
    ['StarvedPool', 'Environment.FailFast in StarvedPool.Run', 15],
    ['Overflow', 'StackOverflowException in Overflow.Category.Depth, by a recursion that Overflow.Run began', 12],
  ])('the crash of %s is called %s, at its line', async (scenario, ...expected) => {
    const [program, ...rest] = incidentsCommand(runtime);
    const dump = join(tempFolder(), 'crash.dmp');
    const env = { DOTNET_DbgEnableMiniDump: '1', DOTNET_DbgMiniDumpName: dump };
    await execa(program, [...rest, scenario], { env, input: '\n', reject: false });
    const [{ title, line }] = (await dotflameJson('report', dump, '--json')).findings;
    expect([title.replace(/^.*: /, ''), line]).toEqual(expected);
    rmSync(dump);
  });

  test('threads that handle an exception have their whole stacks, and their locks', () =>
    withIncident('Throwing', runtime, async ({ pid }) => {
      const expected =
        /Logger.*: waiting for a lock.*\s+The lock Throwing.Log is held[^]*(sleeping in Throwing.Rest[^]*){2}/;
      await expect
        .poll(async () => (await dotflame(['stacks', '-p', String(pid)])).stdout, patiently)
        .toMatch(expected);
      const dump = await recordDump(pid);
      expect((await dotflame(['stacks', dump])).stdout).toMatch(expected);
      rmSync(dump);
    }));

  test.runIf(process.platform === 'linux').each([
    ['a heap', '2'],
    ['no heap', '3'],
  ])('a crash dump with %s gives the exceptions of the thread that crashed, and no message', async (_, type) => {
    const [folder, [program, ...rest]] = [tempFolder(), incidentsCommand(runtime)];
    const dump = join(folder, 'crash.dmp');
    const env = { DOTNET_DbgEnableMiniDump: '1', DOTNET_DbgMiniDumpType: type, DOTNET_DbgMiniDumpName: dump };
    await execa(program, [...rest, 'Crash'], { env, input: '\n', reject: false });
    const { stdout, stderr } = await dotflame(['stacks', dump]);
    expect(stdout).toMatch(
      /^Crash of .*: InvalidOperationException in Crash.Run.*, caused by FormatException in Crash.ParseRow\n/,
    );
    expect(stderr.includes('no heap')).toBe(type === '3');
    writeFileSync(join(folder, 'a.stacks.json'), (await dotflame(['stacks', dump, '--json'])).stdout);
    const server = await serve(folder, ['--share', '--host', '127.0.0.1']);
    try {
      const { findings } = await server.get('api/findings?snapshot=crash.dmp');
      expect(findings).toMatchObject([{ kind: 'crash', isUncertain: false, file: 'Crash.cs', line: 38 }]);
      expect((await server.get(`api/lines?snapshot=crash.dmp&${findings[0].sourceQuery}`)).firstLine).toBe(38);
      const route = 'api/stacks?snapshot=crash.dmp';
      expect((await server.get(route)).crash.exceptions[1].address).toMatch(/^0x[\da-f]+$/);
      const visited = await (await fetch(server.url + route, { headers: await cookieFrom(server.shareLink) })).text();
      expect([visited.includes('FormatException'), visited.includes('"address"')]).toEqual([true, false]);
    } finally {
      await server.stop();
    }
    const cached = readdirSync(server.cache, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
    for (const file of [join(folder, 'a.stacks.json'), ...cached.map((each) => join(each.parentPath, each.name))])
      expect(readFileSync(file, 'latin1')).not.toContain('SECRET');
    rmSync(dump);
  });
});

test.runIf(process.platform === 'linux')(
  "a dump whose program is gone says what it lacks, until it is given the program's folder",
  async () => {
    const [dotnet, dll] = incidentsCommand(10);
    const copy = tempFolder();
    cpSync(dirname(dll), copy, { recursive: true });
    const dump = await withIncident('AsyncDeadlocks', [dotnet, join(copy, 'Incidents.dll')], ({ pid }) =>
      recordDump(pid),
    );
    rmSync(copy, { recursive: true });
    expect((await dotflame(['stacks', dump])).stderr).toContain('The code of Incidents was not found');
    const { stdout, stderr } = await dotflame(['stacks', dump, '--symbols', dirname(dll)]);
    expect([stdout.match(/^DEADLOCK/gm)?.length, stderr]).toEqual([4, '']);
    rmSync(dump);
  },
);

test('a frame has the line of its own stack', () =>
  withIncident('TwoLines', 10, async ({ pid }) => {
    const linesOf = ({ groups }) =>
      groups.flatMap(({ frames }) => frames.find(({ label }) => label === 'TwoLines.Pass')?.line ?? []).sort();
    const look = async () => {
      const server = await serve(dirname(await recordDump(pid)));
      return linesOf(await server.get('api/stacks?snapshot=taken.dmp').finally(server.stop));
    };
    await expect.poll(look, patiently).toEqual([18, 19]);
  }));
