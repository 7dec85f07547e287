import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { Clocks } from '../../server/model/dataset.ts';
import { installed } from '../../server/platform/installation.ts';
import { expectSharesOfOwnClock } from '../../server/testing/micro.ts';
import { isWindows, workloadDll } from '../../server/testing/programs.ts';
import { openProfile } from '../../server/testing/recordings.ts';
import {
  hotLoop,
  jsonOf,
  outputOf,
  processesNamed,
  serveOnWindows,
  start,
  startDotflame,
  startHotLoop,
  until,
  userFolder,
  windowsDotnet,
  windowsNode,
  windowsPath,
} from './windows.ts';

// Under Wine 8 the runtime cannot interrupt a loop, so its samples land in the caller.
const hotMethods = isWindows ? /HotLoop\.Checksum$/ : /HotLoop\.(Checksum|Run)$/;
const newFile = () => windowsPath(join(userFolder(), 'out.nettrace'));

async function expectHotMethod(file: string, { isCutShort = false } = {}) {
  const { rows, warnings } = await jsonOf('top', file, '--just-my-code', '--json');
  expect(rows[0].name).toMatch(hotMethods);
  expect(warnings.filter((warning) => warning.includes('truncated'))).toHaveLength(isCutShort ? 1 : 0);
}

async function runningProgram() {
  const program = await startHotLoop();
  onTestFinished(async () => void (await program.kill()));
  return program;
}

/** Resolves once the draft in the folder has grown for a while. */
async function draftGrows(folder: string) {
  const draft = await until(() => readdirSync(folder).find((name) => name.endsWith('.partial')));
  const sizes = new Set();
  await until(() => sizes.add(statSync(join(folder, draft)).size).size > 10);
}

test('launches a program and records it to its end', async () => {
  const folder = userFolder();
  const { name, command } = hotLoop(3);
  const env = { DOTFLAME_SNAPSHOTS_DIR: windowsPath(folder) };
  const file = (await outputOf(['record', '--', 'dotnet', ...command.slice(1)], { env })).trim();
  expect(readdirSync(folder)).toEqual([expect.stringMatching(`^${name}_\\d{8}_\\d{6}\\.nettrace$`)]);
  await expectHotMethod(file);
  // Windows waits in other native calls than Linux does, and they must not pass for work.
  const blocked = await jsonOf('top', file, '--just-my-code', '--state', 'blocked', '--json');
  expect(blocked.rows.map((row) => row.name.split('.').at(-1))).toEqual(
    expect.arrayContaining(['Sleep', 'WaitForLock', 'WaitForPulse', 'WaitForSignal']),
  );
});

test("reads each thread's processor time and name", async () => {
  const file = join(userFolder(), 'out.nettrace');
  await outputOf(['record', '-o', windowsPath(file), '--', ...hotLoop(3).command]);
  const { clocks, threads, metrics, description, warnings } = await openProfile(file);
  const { readings, threads: rows } = clocks as Clocks;
  const sum = (values: Float64Array) => values.reduce((total, value) => total + value, 0);
  const [hot, ...waiting] = [...new Set(metrics[0].rows.thread)]
    .map((index) => sum(rows.cpuMs.filter((_, row) => rows.thread[row] === index)))
    .sort((one, other) => other - one);
  expect(hot).toBeGreaterThan(3 * waiting[0]);
  expect(hot).toBeLessThan(description.durationMs ?? NaN);
  expect(sum(readings.processMs) + 1e-6).toBeGreaterThan(sum(rows.cpuMs));
  expect(readings.timeMs[0]).toBeLessThan(metrics[0].rows.startMs?.[0] ?? NaN);
  expect(rows.runQueueMs).toBeUndefined();
  expect(threads.map(({ systemName }) => systemName)).toContain('.NET TP Worker');
  expect(warnings.map(({ code }) => code)).toEqual(['sampler-fallback']);
});

test('the sampler that suspends agrees with the own clock of microsecond methods', async () => {
  const file = newFile();
  const micro = start([windowsDotnet, windowsPath(workloadDll), 'micro', '--seconds', '35']);
  await micro.printed(/Ready/);
  await outputOf(['record', '--sampler', 'suspend', '-n', 'Workload', '--duration', '25s', '-o', file]);
  const running = await jsonOf('top', file, '--json', '-n', '2000');
  expect(running.sampler).toBe('suspend');
  expectSharesOfOwnClock(running, /\{.*\}/.exec((await micro.ended).stdout)?.[0] ?? '');
  const stacks = await outputOf(['export', file, '--format', 'collapsed']);
  const weightOf = (pattern: RegExp) =>
    stacks.split('\n').reduce((sum, line) => sum + (pattern.test(line) ? Number(line.split(' ').at(-1)) : 0), 0);
  expect(weightOf(/^\[broken stack\]/)).toBeLessThan(weightOf(/./) / 100);
  expect(weightOf(/Micro\.Cosines.*\[ucrtbase\]/)).toBeGreaterThan(0);
});

test('that sampler keeps the stacks of waits', async () => {
  const file = newFile();
  await outputOf(['record', '--sampler', 'suspend', '--duration', '6s', '-o', file, '--', ...hotLoop(170).command]);
  const blocked = await jsonOf('top', file, '--just-my-code', '--state', 'blocked', '--json');
  expect(blocked.rows.map((row) => row.name.split('.').at(-1))).toEqual(
    expect.arrayContaining(['Sleep', 'WaitForLock', 'WaitForPulse', 'WaitForSignal']),
  );
  expect((await jsonOf('top', file, '--just-my-code', '--json')).rows[0].name).toMatch(/HotLoop\.Checksum$/);
});

test('no thread stays suspended when that sampler is killed', async () => {
  const { name, command } = hotLoop(40);
  const program = start(command);
  const { pid } = await until(async () => (await processesNamed(name))[0]);
  const script = windowsPath(join(import.meta.dirname, 'kill-recorder.mjs'));
  for (let trial = 0; trial < 6; trial++) {
    const killer = start([windowsNode, script, windowsPath(installed.helper), String(pid), newFile()]);
    expect(await killer.ended).toMatchObject({ exitCode: 0 });
  }
  // It ends only once its loop has seen that the time is up.
  expect(await program.ended).toMatchObject({ exitCode: 0 });
});

test('ends a launched program when the duration is over', async () => {
  const file = newFile();
  const { name, command } = hotLoop(170);
  await outputOf(['record', '--duration', '3s', '-o', file, '--', ...command]);
  expect(await processesNamed(name)).toEqual([]);
  await expectHotMethod(file);
});

test('a dotflame that is killed leaves a whole recording, and no launched program', async () => {
  const folder = userFolder();
  const file = windowsPath(join(folder, 'out.nettrace'));
  const { name, command } = hotLoop(170);
  const recording = startDotflame(['record', '-o', file, '--', ...command]);
  await draftGrows(folder);
  await recording.kill();
  await until(async () => (await processesNamed(name)).length === 0);
  expect(readdirSync(folder)).toEqual(['out.nettrace']);
  await expectHotMethod(file);
});

test('attaches by name, and leaves the program running', async () => {
  const file = newFile();
  const { pid, name, kill } = await runningProgram();
  await outputOf(['record', '-n', name, '--duration', '2s', '-o', file]);
  expect(await processesNamed(name)).toMatchObject([{ pid }]);
  await kill();
  await expectHotMethod(file);
});

test('keeps what arrived, with names, when the attached program is killed', async () => {
  const folder = userFolder();
  const file = windowsPath(join(folder, 'out.nettrace'));
  const { pid, kill } = await runningProgram();
  const recording = startDotflame(['record', '-p', String(pid), '-o', file]);
  await recording.printed(/Recording/);
  await draftGrows(folder);
  await kill();
  expect((await recording.ended).stderr).toContain('what arrived is kept');
  await expectHotMethod(file, { isCutShort: true });
});

test('the server attaches, saves into its folder and opens the result', async () => {
  const server = await serveOnWindows(userFolder());
  const { pid, name } = await runningProgram();
  expect((await server.get('api/processes')).processes).toContainEqual(expect.objectContaining({ pid, name }));
  const body = JSON.stringify({ pid, preset: 'default', durationMs: 2000 });
  await server.get('api/recording', { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  const outcome = await until(async () => (await server.get('api/recording')).recording.outcome);
  expect(outcome).toEqual({
    snapshot: expect.stringContaining(name),
    notes: [expect.stringContaining('--sampler suspend')],
  });
  expect(readdirSync(server.folder)).toEqual([outcome.snapshot]);
  const { hotspots } = await server.get(`api/parse?snapshot=${outcome.snapshot}&filter=HotLoop.Run`);
  expect(hotspots.inclusive[0].name).toBe('Workload.Scenarios.HotLoop.Run');
});

test('a heap snapshot is refused where the limit that the runtime found leaves no room', async () => {
  const { name, command } = hotLoop(170);
  // Wine has no limits for jobs, and the runtime takes this setting as it does those.
  const { kill } = start(command, { env: { DOTNET_GCTotalPhysicalMemory: (28 << 20).toString(16) } });
  await until(async () => (await processesNamed(name))[0]);
  const flags = ['--heap', '--buffersize', '100', '-o', windowsPath(userFolder())];
  const { exitCode, stderr } = await startDotflame(['record', '-n', name, ...flags]).ended;
  await kill();
  expect([exitCode, stderr]).toEqual([65, expect.stringMatching(/container or job.*limit of 28 MB/)]);
});

test('a program that is not .NET is reported with its exit code', async () => {
  const command = [windowsNode, '-e', 'process.exit(7)'];
  const { exitCode, stderr } = await startDotflame(['record', '-o', newFile(), '--', ...command]).ended;
  expect(stderr).toContain('ended with exit code 7 before it started a .NET runtime');
  expect(exitCode).toBe(65);
});

test('attaching to a process that is not .NET says so', async () => {
  const other = start([windowsNode, '-e', 'console.log(`id ${process.pid}.`); setTimeout(() => {}, 170_000)']);
  const [, pid] = await other.printed(/id (\d+)\./);
  const { exitCode, stderr } = await startDotflame(['record', '-p', pid, '-o', newFile()]).ended;
  expect(stderr).toContain(`Process ${pid} is not a .NET program`);
  expect(exitCode).toBe(65);
});

test('a running program gives its counters and its stacks, and runs on', async () => {
  const { pid, name } = await runningProgram();
  const lines = await outputOf(['monitor', '-p', String(pid), '--json', '--duration', '8s']);
  expect(JSON.parse(lines.trim().split('\n').at(-1)).vitals.memory).toBeGreaterThan(1e6);
  const stacks = await jsonOf('stacks', '-p', String(pid), '--json');
  // Wine 8 cannot make a snapshot of a process.
  expect(stacks.source).toBe(isWindows ? 'attach' : 'sampler');
  expect(stacks.threads.flatMap(({ frames }) => frames).join()).toContain('HotLoop.Run');
  expect(await processesNamed(name)).toHaveLength(1);
});
