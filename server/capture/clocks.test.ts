import { execa, execaSync } from 'execa';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { timeRows, type Clocks, type Dataset } from '../model/dataset.ts';
import { dotflame, dotnet, tempFolder, workloadDll } from '../testing/programs.ts';
import { openProfile, recordWorkload } from '../testing/recordings.ts';

const hotLoop = (seconds: number) => [dotnet, workloadDll, 'hot-loop', '--seconds', String(seconds)];
const newFile = () => join(tempFolder(), 'out.nettrace');
const sum = (values: Iterable<number>) => [...values].reduce((total, value) => total + value, 0);
const isLinux = process.platform === 'linux';

async function record(...recordArguments: string[]) {
  const file = newFile();
  const { exitCode, stderr } = await dotflame(['record', '-o', file, ...recordArguments]);
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: expect.not.stringContaining('note:') });
  return openProfile(file);
}

function threadsByCpu(dataset: Dataset) {
  const { thread, cpuMs } = (dataset.clocks as Clocks).threads;
  return dataset.threads
    .map((each, index) => ({
      ...each,
      cpuMs: sum(cpuMs.filter((_, row) => thread[row] === index)),
      hasStacks: timeRows(dataset).thread.includes(index),
    }))
    .sort((one, other) => other.cpuMs - one.cpuMs);
}

test("a recording holds each thread's processor time, on the clock of its samples", async () => {
  const dataset = await record('--sampler', 'runtime', '--', ...hotLoop(2));
  const { readings, threads } = dataset.clocks as Clocks;
  const { startMs = [], weight } = timeRows(dataset);
  expect(dataset.warnings).toEqual([]);
  // The first reading precedes the program's first sample.
  expect(readings.timeMs[0]).toBeLessThan(startMs[0]);
  expect(readings.timeMs.at(-1)).toBeGreaterThan(startMs[0] + Math.min(...weight));
  expect(readings.processMs.at(-1)).toBe(0);
  readings.processMs.forEach((processMs, interval) =>
    expect(processMs + 1e-6).toBeGreaterThan(sum(threads.cpuMs.filter((_, row) => threads.interval[row] === interval))),
  );
  expect(threads.runQueueMs !== undefined).toBe(isLinux);

  const byCpu = threadsByCpu(dataset);
  const program = byCpu.filter(({ hasStacks }) => hasStacks);
  expect(program[0].cpuMs).toBeGreaterThan(5 * program[1].cpuMs);
  expect(program[0].cpuMs).toBeLessThan(readings.timeMs.at(-1) ?? NaN);
  expect(byCpu.filter(({ systemKind }) => systemKind === 'profiler').map(({ hasStacks }) => hasStacks)).toContain(
    false,
  );
  expect(byCpu.map(({ systemName }) => systemName)).toContain('.NET TP Worker');
});

test('a recording without samples has clocks too', async () => {
  const dataset = await record('--profile', 'gc-collect', '--', ...hotLoop(0.5));
  expect(threadsByCpu(dataset)[0].cpuMs).toBeGreaterThan(0);
  expect(dataset.description.sampler).toBeUndefined();
});

test("another recorder's trace has none", async () => {
  const dataset = await openProfile(await recordWorkload(newFile(), hotLoop(0.2).slice(2)));
  expect(dataset.clocks).toBeUndefined();
});

const ownNamespace = ['--user', '--map-root-user', '--pid', '--fork', '--kill-child'];
const hasNamespaces = isLinux && execaSync('unshare', [...ownNamespace, 'true'], { reject: false }).exitCode === 0;

test.runIf(hasNamespaces)('the clocks of a process in another pid namespace meet its samples', async () => {
  const child = execa('unshare', [...ownNamespace, '--mount-proc', ...hotLoop(170)], {
    reject: false,
    env: { TMPDIR: tempFolder() },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const pid = await vi.waitUntil(() => {
    const inner = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8').trim();
    return inner && readFileSync(`/proc/${inner}/maps`, 'utf8').includes('Workload.dll') && inner;
  }, 90_000);
  const dataset = await record('-p', pid, '--duration', '2s');
  expect(threadsByCpu(dataset).filter(({ hasStacks }) => hasStacks)[0]).toMatchObject({ id: '1', role: 'main' });
  expect(threadsByCpu(dataset).find(({ id }) => id === '1')?.cpuMs).toBeGreaterThan(0);
});
