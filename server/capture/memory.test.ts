import { execa } from 'execa';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { describe, expect, onTestFinished, test } from 'vitest';
import { residentBytes, type MemoryLedger } from '../contract/memory.ts';
import { defaultQuery } from '../contract/query.ts';
import type { Report } from '../contract/schemas/report.ts';
import { runQuery } from '../queries/run.ts';
import { isRoot, ordinaryAccount, ownAccount, type Account } from '../testing/ordinary-user.ts';
import { dotflame, dotflameJson, dotnet } from '../testing/programs.ts';
import { openProfile } from '../testing/recordings.ts';

const megabyte = 1 << 20;

async function start(scenario: string, { workload, options }: Account, env = {}): Promise<number> {
  const program = execa(dotnet, [workload, scenario, '--seconds', '600'], {
    ...options,
    env: { ...options.env, ...env },
    reject: false,
  });
  onTestFinished(() => void program.kill('SIGKILL'));
  await once(program.stdout, 'data');
  return program.pid as number;
}

async function record(scenario: string, flags: string[], account = ownAccount(), env = {}) {
  const [pid, file] = [await start(scenario, account, env), join(account.folder, 'out.nettrace')];
  const recording = await dotflame(['record', '-p', `${pid}`, '-o', file, ...flags], account.options, account.command);
  expect(recording.exitCode, recording.stderr).toBe(0);
  const systemsBytes = 1024 * Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
  process.kill(pid, 'SIGKILL');
  const { findings, memory }: Report = await dotflameJson('report', file, '--json');
  const native = findings.filter(({ kind }) => kind === 'native-growth');
  return { file, native, memory: memory as MemoryLedger, systemsBytes };
}

/** The first line of `monitor --json` that passes the test. */
async function monitorUntil(pid: number, isWanted: (line) => boolean) {
  const child = dotflame(['monitor', '-p', `${pid}`, '--json']);
  onTestFinished(() => void child.kill());
  for await (const text of createInterface({ input: child.stdout }))
    if (isWanted(JSON.parse(text))) return JSON.parse(text);
  throw new Error('monitor ended early');
}

function expectKnownParts(memory: MemoryLedger): void {
  expect(memory.isEstimate).toBeUndefined();
  // The runtime adds a little to each.
  for (const [part, least, most] of [
    ['alive', 40, 46],
    ['free', 55, 70],
    ['native', 50, 75],
    ['code', 5, 80],
    ['stacks', 0.05, 25],
    ['files', 1, 80],
  ] as const) {
    expect(memory[part] / megabyte, part).toBeGreaterThan(least);
    expect(memory[part] / megabyte, part).toBeLessThan(most);
  }
}

describe.runIf(process.platform === 'linux' && process.arch === 'x64')('resident memory', () => {
  test.each(['0', '1'])('a recording has the known parts, which add up, with gcServer=%s', async (gcServer) => {
    const env = { DOTNET_gcServer: gcServer };
    const { memory, systemsBytes, file } = await record('known-parts', ['--duration', '5s'], ownAccount(), env);
    expectKnownParts(memory);
    // Listing the methods at the end takes a little more.
    expect(residentBytes(memory) / systemsBytes).toBeCloseTo(1, 1);
    expect((await dotflame(['report', file])).stdout).toMatch(/\| free space in the heap \| \d+\.\d MB \|/);
  });

  test('a watch has them too, and does not list them as counters', async () => {
    const line = await monitorUntil(await start('known-parts', ownAccount()), ({ memory }) => memory?.code > 0);
    expectKnownParts(line.memory);
    expect(line.vitals.heap ?? 0).toBeGreaterThanOrEqual(0);
    expect(JSON.stringify(line.counters)).not.toContain('Dotflame');
  });

  test('a watch shows a native leak as a symptom', async () => {
    const isNative = ({ kind }) => kind === 'native-growth';
    const pid = await start('native-leak', ownAccount());
    const { symptoms } = await monitorUntil(pid, (line) => line.symptoms.some(isNative));
    expect(symptoms.find(isNative).command).toBe(`dotflame record --duration 10s -p ${pid}`);
  });

  const isOpenToUsers = () => Number(readFileSync('/proc/sys/kernel/perf_event_paranoid', 'utf8')) <= 2;
  test.runIf(isRoot)('page faults name the method that leaks, and not the one that faults most', async () => {
    const account = isOpenToUsers() ? ordinaryAccount() : ownAccount();
    const { file, native } = await record('native-leak', ['--duration', '15s'], account);
    expect(native).toMatchObject([
      { title: expect.stringContaining('ResidentSizes.ScanPage first touched'), query: 'metric=native' },
    ]);
    expect(runQuery('summary', [await openProfile(file)], defaultQuery, {}).opening).not.toBe('state=blocked');
    const { rows } = await dotflameJson('top', file, '--metric', 'native', '--json');
    const bytesOf = (name: string) => rows.find((row) => row.name.endsWith(name))?.inclusive ?? 0;
    expect(bytesOf('ScanPage')).toBeGreaterThan(bytesOf('ConvertBatch'));
  });

  test('without page faults the finding advises heap snapshots, and a comparison says which part grew', async () => {
    const before = await record('known-parts', ['--duration', '5s', '--sampler', 'runtime']);
    const { file, native } = await record('native-leak', ['--duration', '15s', '--sampler', 'runtime']);
    expect(native).toMatchObject([
      { title: expect.stringMatching(/^Native memory grew from [^,]+$/), advice: expect.stringContaining('--heap') },
    ]);
    const { memoryChange } = await dotflameJson('diff', before.file, file, '--json');
    expect(memoryChange).toMatch(/^Resident memory went from .*native memory \+/);
    expect((await dotflame(['diff', before.file, file])).stdout).toContain(memoryChange);
  });

  test.each(['native-warm-up', 'native-churn', 'managed-leak'])('%s is no native growth', async (scenario) => {
    const { native, memory } = await record(scenario, ['--duration', '12s']);
    expect(memory.native).toBeGreaterThan(0);
    expect(native).toEqual([]);
  });
});
