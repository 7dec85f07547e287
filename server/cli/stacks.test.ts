import { execa } from 'execa';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import type { StacksFile } from '../contract/schemas/stacks.ts';
import { helperCommand } from '../platform/dotnet.ts';
import { runtimes, withIncident } from '../testing/incidents.ts';
import { dotflame, dotflameJson, dotnet, inputs, tempFolder, workloadDll, wrappedDotnet } from '../testing/programs.ts';
import { withReadyWorkload, withWorkload } from '../testing/workload.ts';

const isLinux = process.platform === 'linux';
const stacksOf = (pid: number, ...flags: string[]): Promise<StacksFile> =>
  dotflameJson('stacks', '-p', String(pid), '--json', ...flags);
const ownMethods = (frames: string[]) =>
  frames.flatMap((frame) => /^Workload!.*?(\w+)(>d__\d+\.MoveNext)?\(/.exec(frame)?.[1] ?? []);
const cyclesOf = ({ deadlocks, threads }: StacksFile) =>
  deadlocks.map((cycle) => cycle.map((id) => ownMethods(threads.find((thread) => thread.id === id)?.frames ?? [])[0]));
const threadStates = (pid: number) =>
  readdirSync(`/proc/${pid}/task`).map(
    (id) => /\) (\w)/.exec(readFileSync(`/proc/${pid}/task/${id}/stat`, 'utf8'))?.[1],
  );

test('a deadlock of two is named, a thread behind it is not in it, and no object is kept', () =>
  withReadyWorkload('deadlock', async ({ pid }) => {
    const folder = tempFolder();
    const stacks = await stacksOf(pid, '-o', folder);
    expect(cyclesOf(stacks)).toEqual([['Pay', 'Refund']]);
    const [payer, auditor] = ['Payer', 'Auditor'].map((name) => stacks.threads.find((thread) => thread.name === name));
    expect([payer?.state, auditor?.state, auditor?.waitsFor?.heldBy]).toEqual(['deadlocked', 'lock', payer?.id]);

    const file = join(folder, readdirSync(folder)[0]);
    expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual(stacks);
    if (isLinux) expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(readFileSync(file, 'utf8')).not.toContain('SECRET');
    const { findings } = await dotflameJson('report', file, '--json');
    expect(findings).toMatchObject([
      { kind: 'deadlock', title: 'Deadlock of 2 threads, in Hangs.Pay and Hangs.Refund', isUncertain: false },
    ]);
  }));

test('a cycle of three through Locks and a monitor is found by attaching, and in a dump that is not left', () =>
  withReadyWorkload('deadlock-of-three', async ({ pid }) => {
    expect(cyclesOf(await stacksOf(pid))).toEqual([['Restock', 'Reprice', 'Reorder']]);
    if (!isLinux) return;
    const temporary = tempFolder();
    const port = readdirSync(process.env.TMPDIR ?? '/tmp').find((name) =>
      name.startsWith(`dotnet-diagnostic-${pid}-`),
    ) as string;
    await execa('ln', ['-s', join(process.env.TMPDIR ?? '/tmp', port), temporary]);
    const { stdout } = await dotflame(['stacks', '-p', String(pid), '--source', 'dump', '--json'], {
      env: { TMPDIR: temporary },
    });
    expect(cyclesOf(JSON.parse(stdout))).toEqual([['Restock', 'Reprice', 'Reorder']]);
    expect(readdirSync(temporary)).toEqual([port]);
  }));

test('a cycle with a time-out in it is no deadlock', () =>
  withReadyWorkload('timed-cycles', async ({ pid }) => {
    const { deadlocks, threads } = await stacksOf(pid);
    expect(deadlocks).toEqual([]);
    expect(threads.flatMap(({ name, waitsFor }) => (waitsFor?.heldBy ? `${name} ${waitsFor.hasTimeout}` : []))).toEqual(
      ['Stock false', 'Prices true', 'Payer false', 'Refunder true'],
    );
  }));

test('a contended lock is no deadlock: equal stacks are merged, and the holder is named', () =>
  withWorkload(['lock'], async ({ pid }) => {
    const run = async () => {
      const { stdout } = await dotflame(['stacks', '-p', String(pid)]);
      expect(stdout).not.toMatch(/DEADLOCK|deadlocked/);
      return stdout;
    };
    // At some moments the lock is just changing hands.
    await expect
      .poll(run, { timeout: 60_000 })
      .toMatch(
        /[2-5] threads: waiting for a lock in ContendedLock.UpdateLedger\n.*\n.*held by Thread \d+, which is sleeping in ContendedLock.UpdateLedger/,
      );
  }));

test('a task that never completes is shown with its callers and their number', () =>
  withReadyWorkload('never-completes', async ({ pid }) => {
    const { awaiting } = await stacksOf(pid);
    expect(awaiting.map(({ count, frames }) => [count, ...ownMethods(frames)])).toEqual([
      [50, 'AwaitReplyAsync', 'ChargeCardAsync', 'CheckOutAsync'],
      [6, 'AwaitReplyAsync', 'SettleBatchAsync'],
    ]);
    if (!isLinux) return;
    expect((await stacksOf(pid, '--max-pause', '1ms')).warnings).toMatchObject([{ code: 'awaits-incomplete' }]);
  }));

test.runIf(isLinux)('where memory cannot be read, the sampler gives the stacks and says what is missing', () =>
  withReadyWorkload('deadlock', async ({ pid }) => {
    const crashing = wrappedDotnet('case "$4" in attach|dump) exit 134;; esac');
    const { stdout, stderr } = await dotflame(['stacks', '-p', String(pid), '--json'], {
      env: { DOTFLAME_DOTNET: crashing },
    });
    const { source, threads, deadlocks }: StacksFile = JSON.parse(stdout);
    expect([source, deadlocks]).toEqual(['sampler', []]);
    expect(threads.flatMap(({ state, frames }) => (state === 'lock' ? ownMethods(frames)[0] : [])).sort()).toEqual([
      'Audit',
      'Pay',
      'Refund',
    ]);
    expect(stderr).toMatch(/deadlocks and pending async methods are missing.*attaching failed.*a dump failed/);
  }),
);

test.runIf(isLinux)('a program at work that cannot be attached is not paused for a dump', () =>
  withReadyWorkload('native-work', async ({ pid }) => {
    const { stdout, stderr } = await dotflame(['stacks', '-p', String(pid), '--json'], {
      env: { DOTFLAME_DOTNET: wrappedDotnet('[ "$4" = attach ] && exit 134') },
    });
    expect([JSON.parse(stdout).source, stderr]).toEqual(['sampler', expect.stringMatching(/at work.*--source dump/)]);
  }),
);

test.runIf(isLinux)('the program runs on when the reader is killed while it holds it', () =>
  withWorkload(['large-heap', '--objects', '3000000'], async ({ pid, untilLine }) => {
    await untilLine(() => true);
    const [, helper] = helperCommand();
    const reader = execa(dotnet, [helper, 'stacks', String(pid), 'attach', '60000'], { reject: false });
    while (!threadStates(pid).every((state) => state === 't') && reader.exitCode === null) await sleep(5);
    reader.kill('SIGKILL');
    expect((await reader).signal).toBe('SIGKILL');
    await expect.poll(() => threadStates(pid).filter((state) => state === 't' || state === 'T')).toEqual([]);
  }),
);

test.runIf(isLinux)('a program that collects half of the time is read between two collections', () =>
  withWorkload(['allocations'], async ({ pid }) => {
    await expect.poll(() => dotflame(['ps']).then(({ stdout }) => stdout), { timeout: 60_000 }).toContain(String(pid));
    for (let run = 0; run < 6; run++) {
      const { source, threads, warnings } = await stacksOf(pid, '--max-pause', '10s');
      expect([source, warnings]).toEqual(['attach', []]);
      expect(threads.flatMap(({ frames }) => frames).join()).toContain('AllocationStorm.Run(');
    }
  }),
);

test.runIf(isLinux).each(runtimes)("a thread in one of the runtime's helpers has its stack, on .NET %i", (runtime) =>
  withIncident('Cosines', runtime, async ({ pid }) => {
    for (let run = 0; run < 3; run++) {
      const [{ state, frames }] = (await stacksOf(pid)).threads;
      expect([state, frames.join()]).toEqual(['running', expect.stringMatching(/Cosines.Run.*Program.Main/)]);
    }
  }),
);

test.runIf(isLinux)('a reader that is killed ends the command, and no other source is tried', () =>
  withReadyWorkload('deadlock', async ({ pid }) => {
    const killed = wrappedDotnet('[ "$4" = attach ] && kill -9 $$');
    const { exitCode, stdout, stderr } = await dotflame(['stacks', '-p', String(pid)], {
      env: { DOTFLAME_DOTNET: killed },
    });
    expect([exitCode, stdout, stderr]).toEqual([65, '', expect.stringContaining('was ended (SIGKILL)')]);
  }),
);

test('the sampler calls a thread running that the runtime marks as outside managed code', () =>
  withReadyWorkload('native-work', async ({ pid }) => {
    const { threads } = await stacksOf(pid, '--source', 'sampler');
    const stateIn = (method: string) => threads.find(({ frames }) => frames.join().includes(method))?.state;
    expect([stateIn('Pbkdf2'), stateIn('Thread.Sleep')]).toEqual(['running', 'sleeping']);
  }));

test.runIf(isLinux)('.NET 11 is never called complete', async () => {
  // A copy of the runtime, under the number of the next one.
  const { stdout: runtimes } = await execa(dotnet, ['--list-runtimes']);
  const [, version, shared] = /.*NETCore\.App (\S+) \[(.*?)\]/s.exec(runtimes) ?? [];
  const [installed, root] = [dirname(dirname(shared)), tempFolder()];
  const folder = join(root, 'shared', 'Microsoft.NETCore.App', '11.0.0');
  cpSync(join(shared, version), folder, { recursive: true });
  for (const name of ['dotnet', 'host']) cpSync(join(installed, name), join(root, name), { recursive: true });
  const child = execa(join(root, 'dotnet'), [workloadDll, 'deadlock', '--seconds', '600'], { reject: false });
  try {
    await once(child.stdout, 'data');
    const take = () => stacksOf(child.pid as number);
    expect(await take()).toMatchObject({ source: 'attach', warnings: [{ code: 'runtime-async' }] });
  } finally {
    child.kill('SIGKILL');
    await child;
  }
});

test('stacks that were saved in version 1 open, and a damaged or newer file names its fault', async () => {
  const saved = join(tempFolder(), 'saved.stacks.json');
  cpSync(join(inputs, 'cases', 'version-1.stacks.json'), saved);
  const text = readFileSync(saved, 'utf8');
  const open = (content: string | Buffer) => {
    writeFileSync(saved, content);
    return dotflame(['stacks', saved]);
  };
  const { stdout } = await open(text);
  expect(stdout).toMatch(
    /^DEADLOCK of 2 threads\n {2}Payer \(\d+\) waits in Hangs.Pay for a lock \(Account\) that Refunder/,
  );
  // As Windows PowerShell redirects it.
  expect((await open(Buffer.from(`\uFEFF${text}`, 'utf16le'))).stdout).toBe(stdout);
  expect((await open(text.slice(0, 900))).stderr).toContain('not whole JSON');
  expect((await open(text.replace('"version": 1', '"version": 2'))).stderr).toContain('update dotflame');
  expect((await open(text.replace('"deadlocked"', '"stuck"'))).stderr).toMatch(/threads\/\d+\/state/);
});
