import { execa } from 'execa';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import which from 'which';
import { isRoot } from '../testing/ordinary-user.ts';
import { dotflame, dotflameJson, dotnet, tempFolder, workloadDll } from '../testing/programs.ts';

/** What a round of the soak prints when nothing disturbs it: two sums, 200 faults, no failed call and 300 signals. */
const rightRound = '13822541 499950000 200 0 0 300';
const oneWaitCutShort = [['13822541 499950000 200 1 0 300'], ['13822541 499950000 200 0 1 300']];

function read(file: string) {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

async function startSoak() {
  const program = execa(dotnet, [workloadDll, 'soak', '--seconds', '170'], { reject: false });
  onTestFinished(() => void program.kill('SIGKILL'));
  const rounds: string[] = [];
  createInterface({ input: program.stdout }).on('line', (line) => rounds.push(line));
  /** A round ends only if none of its threads stays stopped. */
  async function wrongRoundsAfter(count: number) {
    const wanted = rounds.length + count;
    await vi.waitUntil(() => rounds.length >= wanted, 120_000);
    return rounds.splice(0).filter((round) => round !== rightRound);
  }
  expect(await wrongRoundsAfter(1)).toEqual([]);
  return { pid: program.pid as number, wrongRoundsAfter };
}

async function startRecording(pid: number, sampler: string) {
  const file = join(tempFolder(), 'out.nettrace');
  const recording = dotflame(['record', '-p', String(pid), '--sampler', sampler, '-o', file]);
  onTestFinished(() => void recording.kill('SIGKILL'));
  await Promise.race([new Promise((resolve) => recording.stderr.once('data', resolve)), recording]);
  const helper = Number(read(`/proc/${recording.pid}/task/${recording.pid}/children`).trim());
  expect(read(`/proc/${helper}/cmdline`)).toContain('dotflame-helper.dll');
  return { file, recording, helper };
}

describe.runIf(process.platform === 'linux' && process.arch === 'x64')('a sampled program', () => {
  test.each(isRoot ? ['perf', 'ptrace'] : ['ptrace'])('gives the same results under %s', async (sampler) => {
    const { pid, wrongRoundsAfter } = await startSoak();
    const { file, recording } = await startRecording(pid, sampler);
    expect(await wrongRoundsAfter(50)).toEqual([]);
    recording.kill('SIGINT');
    expect((await recording).exitCode).toBe(0);
    const { rows } = await dotflameJson('top', file, '--json', '--just-my-code', '--state', 'all', '-n', '100');
    for (const part of ['Churn', 'Collect', 'Throw', 'PollBriefly', 'ReceiveBriefly', 'Signal'])
      expect(rows.map(({ name }) => name)).toContain(`Workload.Scenarios.Soak.${part}`);
  });

  test('runs on, whenever the recorder is stopped or killed', async () => {
    const { pid, wrongRoundsAfter } = await startSoak();
    const tracedThreads = () =>
      readdirSync(`/proc/${pid}/task`).filter((tid) =>
        /^TracerPid:\s+[1-9]/m.test(read(`/proc/${pid}/task/${tid}/status`)),
      );
    for (let trial = 0; trial < 6; trial++) {
      const { recording, helper } = await startRecording(pid, 'ptrace');
      // A thread is held for a few per cent of the time, so it takes many stops to meet one.
      for (let stop = 0; stop < 20; stop++) {
        await sleep((7 * stop) % 20);
        process.kill(helper, 'SIGSTOP');
        await sleep(5);
        await vi.waitUntil(() => tracedThreads().length === 0, { timeout: 30_000, interval: 5 });
        process.kill(helper, 'SIGCONT');
      }
      expect(await wrongRoundsAfter(2)).toEqual([]);
      await vi.waitUntil(() => tracedThreads().length > 0, { timeout: 30_000, interval: 1 });
      process.kill(helper, 'SIGKILL');
      await recording;
      expect(tracedThreads()).toEqual([]);
      // Only the recorder can restart a wait that its stop cut short, so its death may fail that one call.
      expect([[], ...oneWaitCutShort]).toContainEqual(await wrongRoundsAfter(2));
    }
  });

  test.runIf(which.sync('gdb', { nothrow: true }))('can be debugged meanwhile', async () => {
    const program = execa(dotnet, [workloadDll, 'hot-loop', '--seconds', '170'], { reject: false });
    onTestFinished(() => void program.kill('SIGKILL'));
    await vi.waitUntil(() => read(`/proc/${program.pid}/maps`).includes('Workload.dll'), 90_000);
    const { file, recording } = await startRecording(program.pid as number, 'ptrace');
    const debug = [
      '-nx',
      '-batch',
      '-readnever',
      '-p',
      String(program.pid),
      '-ex',
      'shell sleep 1',
      '-ex',
      'info threads',
    ];
    expect((await execa('gdb', debug)).stdout).toContain('.NET Finalizer');
    await sleep(1000);
    recording.kill('SIGINT');
    expect((await recording).exitCode).toBe(0);
    expect((await dotflameJson('top', file, '--json', '--just-my-code')).rows[0].name).toContain('HotLoop');
  });
});
