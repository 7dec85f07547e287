import { execa } from 'execa';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { expectSharesOfOwnClock } from '../testing/micro.ts';
import { isRoot, ordinaryAccount, ownAccount, type Account } from '../testing/ordinary-user.ts';
import { dotflame, dotflameJson, dotnet, tempFolder, workloadDll, wrappedDotnet } from '../testing/programs.ts';
import { openProfile } from '../testing/recordings.ts';

const top = (file: string, ...flags: string[]) => dotflameJson('top', file, '--json', '-n', '2000', ...flags);
const totalOf = ({ rows }, name: string) => rows.find((row) => row.name.endsWith(name))?.inclusive ?? 0;

/** Each line of a collapsed export, as its frames and its share. */
async function stacksOf(file: string, ...flags: string[]) {
  const { stdout } = await dotflame(['export', file, '--format', 'collapsed', ...flags]);
  const stacks = stdout.split('\n').map((line) => ({ frames: line, weight: Number(line.split(' ').at(-1)) }));
  const all = stacks.reduce((sum, { weight }) => sum + weight, 0);
  return (pattern: RegExp) =>
    stacks.reduce((sum, { frames, weight }) => sum + (pattern.test(frames) ? weight : 0), 0) / all;
}

/** Attaches to a warm `micro`, and gives it time to be timed. */
async function attachToMicro({ command, workload, folder, options }: Account, seconds: number) {
  const program = execa(dotnet, [workload, 'micro', '--seconds', String(seconds)], { ...options, reject: false });
  onTestFinished(() => void program.kill('SIGKILL'));
  const lines = createInterface({ input: program.stdout })[Symbol.asyncIterator]();
  await lines.next();
  const file = join(folder, 'out.nettrace');
  const recording = dotflame(['record', '-p', String(program.pid), '-o', file], options, command);
  await Promise.race([new Promise((resolve) => recording.stderr.once('data', resolve)), recording]);
  program.stdin.write('\n');
  return { program, file, recording, printed: lines.next().then(({ value }) => value) };
}

async function launch(flags: string[], ...scenario: string[]) {
  const file = join(tempFolder(), 'out.nettrace');
  const recordArguments = ['record', '-o', file, '--show-child-io', ...flags, '--', dotnet, workloadDll, ...scenario];
  const { stdout, stderr, exitCode } = await dotflame(recordArguments, { input: '\n' });
  expect(exitCode, stderr).toBe(0);
  return { file, printed: stdout.split('\n').at(-2) as string };
}

describe.runIf(process.platform === 'linux' && process.arch === 'x64')('the exact sampler', () => {
  const engines = isRoot ? ['perf', 'ptrace'] : ['ptrace'];

  async function expectRightShares(account: Account, seconds: number, samplers: string[]) {
    const { file, recording, printed } = await attachToMicro(account, seconds);
    expect((await recording).stderr).not.toContain('note:');
    const running = await top(file);
    expect(samplers).toContain(running.sampler);
    expectSharesOfOwnClock(running, await printed);
    expect(running.warnings).toEqual([]);

    const shareOf = await stacksOf(file);
    expect(shareOf(/\[broken stack\]/)).toBeLessThan(0.01);
    expect(shareOf(/Micro\.Cosines[^;]*;\[libm\.so\.6\] /)).toBeGreaterThan(shareOf(/Micro\.Cosines/) / 2);
    expect(shareOf(/EVP_/)).toBe(0);
    expect((await stacksOf(file, '--show-native'))(/Micro\.Hash.*\[libcrypto.*EVP_/)).toBeGreaterThan(0);
  }

  test.runIf(isRoot)('agrees with the own clock of microsecond methods, as root', () =>
    expectRightShares(ownAccount(), 20, ['perf']),
  );

  test('agrees with it for an ordinary user too', () => expectRightShares(ordinaryAccount(), 30, ['ptrace', 'perf']));

  test('a launched program shows what was inlined, its line, and what was compiled', async () => {
    const { file } = await launch([], 'micro', '--seconds', '2');
    const shareOf = await stacksOf(file);
    expect(shareOf(/Micro\.Integers[^;]*;[^;]*Micro\.Scramble/)).toBeGreaterThan(0.9 * shareOf(/Micro\.Integers/));
    expect(shareOf(/Program\.Main.*;\[JIT compiler\] /)).toBeGreaterThan(0);
    const { lines, exclusive, firstLine } = await dotflameJson('lines', file, 'Micro.Scramble', '--json');
    const inLoop = lines.filter(({ line }) => line > firstLine && line <= firstLine + 3);
    expect(inLoop.reduce((sum, line) => sum + line.exclusive, 0)).toBeGreaterThan(0.9 * exclusive);
    const { runtime } = await openProfile(file);
    expect(runtime?.jit.find(({ name }) => name.endsWith('Micro.Cosines'))?.durationMs).toBeGreaterThan(0);
  });

  test('a call that follows an inlined method is not beneath it', async () => {
    const shareOf = await stacksOf((await launch([], 'after-inlined', '--seconds', '2')).file);
    expect(shareOf(/AfterInlined\.Step[^;]*;[^;]*AfterInlined\.Weigh/)).toBeGreaterThan(0.5);
    expect(shareOf(/AfterInlined\.Count.*AfterInlined\.Weigh/)).toBe(0);
  });

  test.each(engines)('%s keeps the stacks and times of waits, however deep', async (sampler) => {
    // So deep a stack is looked at about 50 times a second. In this time, chance stays within a third of the bounds.
    const { file, printed } = await launch(['--sampler', sampler], 'cycle', '--seconds', '15');
    const timed = JSON.parse(printed);
    const all = await top(file, '--state', 'all');
    const blocked = await top(file, '--state', 'blocked');
    // The program's own clock also counts the wait for a core after each, which is long on a busy machine.
    for (const [name, askedMs] of Object.entries({ WaitLong: 20, WaitBriefly: 4 })) {
      expect(totalOf(blocked, `Cycle.${name}`), name).toBeGreaterThan(0.7 * askedMs * timed.Rounds);
      expect(totalOf(blocked, `Cycle.${name}`), name).toBeLessThan(timed[name] + 0.05 * 15_000);
    }
    expect(totalOf(blocked, 'Cycle.Work')).toBeLessThan(totalOf(all, 'Cycle.Work') / 20);
    expect(totalOf(blocked, 'Cycle.Idle')).toBeGreaterThan(200 * 14_500);
    expect(totalOf(all, 'Program.Main')).toBeGreaterThan(0.99 * totalOf(all, 'Cycle.Repeat'));
    const { stdout } = await dotflame(['export', file, '--format', 'collapsed']);
    const ofWork = stdout.split('\n').filter((line) => line.includes('Cycle.Work'));
    expect(Math.max(...ofWork.map((line) => line.split('Cycle.Descend').length - 1))).toBe(2000);
  });

  test.each([
    ['the allocating thread', '0'],
    ["the GC's own threads", '1'],
  ])('collecting on %s shows under the method that allocated', async (_, isServer) => {
    vi.stubEnv('DOTNET_gcServer', isServer);
    onTestFinished(() => void vi.unstubAllEnvs());
    const shareOf = await stacksOf((await launch([], 'allocations', '--seconds', '3')).file);
    expect(shareOf(/AllocationStorm.*;\[Garbage collection\] /)).toBeGreaterThan(shareOf(/\[Garbage collection\]/) / 2);
  });

  test("a stack is whole in OpenSSL's assembly", async () => {
    const shareOf = await stacksOf((await launch([], 'native-work', '--seconds', '2')).file);
    expect(shareOf(/\[broken stack\]/)).toBeLessThan(0.01);
    expect(shareOf(/NativeWork.*Pbkdf2.*\[libcrypto/)).toBeGreaterThan(0.5);
  });

  test('a warm program that is killed keeps its names', async () => {
    const { program, file, recording } = await attachToMicro(ownAccount(), 170);
    await new Promise((resolve) => setTimeout(resolve, 3000));
    program.kill('SIGKILL');
    expect((await recording).stderr).toContain('what arrived is kept');
    const shareOf = await stacksOf(file, '--show-plumbing');
    expect(shareOf(/Program\.Main.*Micro\.Time/)).toBeGreaterThan(0.5);
    expect(shareOf(/\?!\?/)).toBeLessThan(0.02);
  });

  test("the runtime's sampler is used when it is asked for, or else with what would allow the exact one", async () => {
    const asked = await top((await launch(['--sampler', 'runtime'], 'hot-loop', '--seconds', '1')).file);
    expect(asked.sampler).toBe('runtime');
    expect(asked.warnings.join()).not.toContain('had to');

    const [port, file] = ['port', 'out.nettrace'].map((name) => join(tempFolder(), name));
    const recording = dotflame(['record', '--diagnostic-port', port, '-o', file]);
    await execa(dotnet, [workloadDll, 'hot-loop', '--seconds', '1'], { env: { DOTNET_DiagnosticPorts: port } });
    expect((await recording).stderr).toMatch(/had to be used.*record it with -p PID/);
    expect(await top(file)).toMatchObject({
      sampler: 'runtime',
      warnings: expect.arrayContaining([expect.stringContaining('record it with -p PID')]),
    });
  });

  test('threads are sampled even if there are more than the recorder may open files', async () => {
    const program = execa(dotnet, [workloadDll, 'cycle', '--threads', '700', '--seconds', '170'], { reject: false });
    onTestFinished(() => void program.kill('SIGKILL'));
    await vi.waitUntil(() => readdirSync(`/proc/${program.pid}/task`).length > 700, 90_000);
    const file = join(tempFolder(), 'out.nettrace');
    const { exitCode, stderr } = await dotflame(['record', '-p', String(program.pid), '--duration', '2s', '-o', file], {
      env: { DOTFLAME_DOTNET: wrappedDotnet('ulimit -n 512') },
    });
    expect(exitCode, stderr).toBe(0);
    expect((await top(file)).sampler).toBe('ptrace');
    const idle = await dotflameJson(
      'export',
      file,
      '--format',
      'speedscope',
      '--state',
      'all',
      '--focus',
      'Thread.Sleep',
    );
    expect(idle.profiles.length).toBeGreaterThan(650);
  });

  test('a sampler that the system lacks is refused', async () => {
    const file = join(tempFolder(), 'out.nettrace');
    const refused = await dotflame(['record', '--sampler', 'suspend', '-o', file, '--', dotnet, workloadDll]);
    expect(refused).toMatchObject({ exitCode: 65, stderr: expect.stringContaining('no sampler suspend') });
  });
});
