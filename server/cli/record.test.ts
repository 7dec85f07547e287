import { execa, type Options } from 'execa';
import { copyFileSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { DotnetProcess } from '../capture/processes.ts';
import {
  dotflame,
  dotflameJson,
  dotnet,
  helperRoot,
  isAlive,
  isWindows,
  tempFolder,
  workloadDll,
} from '../testing/programs.ts';
import { inclusiveOf } from '../testing/read-text-support.ts';
import { openProfile } from '../testing/recordings.ts';

const hotLoop = (seconds: number, dll = workloadDll) => [dotnet, dll, 'hot-loop', '--seconds', String(seconds)];
const newFile = () => join(tempFolder(), 'out.nettrace');
const until = <T>(condition: () => T | Promise<T>) => vi.waitUntil(condition, { timeout: 90_000, interval: 100 });
const posixTest = test.skipIf(isWindows);

/** A copy of the Workload under a name that no other process has. */
function renamedWorkload() {
  const name = `Shop${Math.random().toString(36).slice(2)}`;
  const dll = join(tempFolder(), `${name}.dll`);
  copyFileSync(workloadDll, dll);
  copyFileSync(workloadDll.replace(/dll$/, 'runtimeconfig.json'), dll.replace(/dll$/, 'runtimeconfig.json'));
  const pids = async () =>
    ((await dotflameJson('ps', '--json')) as DotnetProcess[])
      .filter((each) => each.name === name)
      .map(({ pid }) => pid);
  return { name, command: hotLoop(170, dll), pids };
}

async function startWorkload(workload = renamedWorkload()) {
  const child = execa(dotnet, workload.command.slice(1), { reject: false });
  onTestFinished(() => void child.kill());
  const pid = child.pid as number;
  await until(async () => (await workload.pids()).includes(pid));
  return { ...workload, pid, kill: () => child.kill('SIGKILL') };
}

/** Resolves once the trace has grown for a while. */
async function startRecording(recordArguments: string[], options: Options = {}) {
  const folder = tempFolder();
  const file = join(folder, 'out.nettrace');
  const command = dotflame(['record', '-o', file, ...recordArguments], options);
  onTestFinished(() => void command.kill());
  let stderr = '';
  command.stderr.on('data', (chunk) => (stderr += chunk));
  await until(() => stderr.includes('Recording'));
  const draft = join(folder, readdirSync(folder).find((name) => name.endsWith('.partial')) as string);
  const sizes = new Set<number>();
  await until(() => sizes.add(statSync(draft).size).size > 15);
  return { folder, file, command };
}

async function expectHotMethod(file: string, warnings: string[] = []) {
  const profile = await openProfile(file);
  expect(Object.keys(inclusiveOf(profile))).toContainEqual(expect.stringContaining('HotLoop.Checksum'));
  expect(profile.warnings.map(({ code }) => code)).toEqual(warnings);
  return profile;
}

async function expectDotnetTraceToRead(file: string) {
  const { stdout } = await execa(
    dotnet,
    ['tool', 'run', 'dotnet-trace', 'report', file, 'topN', '-n', '30', '--inclusive'],
    {
      cwd: helperRoot,
    },
  );
  expect(stdout).toContain('HotLoop.Checksum');
}

test('launches a program, names the file after it and converts it, with stdin closed', async () => {
  const folder = tempFolder();
  const { stdout, exitCode } = await dotflame(['record', '--format', 'SPEEDSCOPE', '--', ...hotLoop(3)], {
    stdin: 'ignore',
    env: { DOTFLAME_SNAPSHOTS_DIR: folder },
  });
  expect(exitCode).toBe(0);
  const [trace, converted] = stdout.split('\n');
  expect(trace).toMatch(/Workload_\d{8}_\d{6}\.nettrace$/);
  expect(converted).toBe(trace.replace('.nettrace', '.speedscope.json'));
  expect(readdirSync(folder)).toHaveLength(2);
  expect(readFileSync(converted, 'utf8')).toContain('Checksum');
  expect(JSON.stringify(await expectHotMethod(trace))).toContain('cpu-usage');
  await expectDotnetTraceToRead(trace);
});

test('an output that names the conversion gets it, with the trace beside it', async () => {
  const file = join(tempFolder(), 'x.speedscope.json');
  const { stdout } = await dotflame(['record', '--format', 'speedscope', '-o', file, '--', ...hotLoop(0.5)]);
  expect(stdout.split('\n')).toEqual([file.replace('.speedscope.json', '.nettrace'), file]);
  expect(readFileSync(file, 'utf8')).toContain('Checksum');
});

test('attaches by name for a duration, leaves the process running, and refuses an ambiguous name', async () => {
  const workload = await startWorkload();
  const file = newFile();
  expect((await dotflame(['record', '-n', workload.name, '--duration', '00:00:02', '-o', file])).exitCode).toBe(0);
  await expectHotMethod(file);
  expect(isAlive(workload.pid)).toBe(true);

  const twin = await startWorkload(workload);
  const { exitCode, stderr } = await dotflame(['record', '-n', workload.name, '-o', newFile()]);
  expect(exitCode).toBe(65);
  for (const { pid } of [workload, twin]) expect(stderr).toContain(`${pid} (`);
});

test('attaches by id, and Enter stops it', async () => {
  const { pid } = await startWorkload();
  const { file, command } = await startRecording(['-p', String(pid)]);
  command.stdin.write('\n');
  expect((await command).exitCode).toBe(0);
  await expectHotMethod(file);
});

test('a killed target leaves a snapshot with names, which dotnet-trace reads too', async () => {
  const { pid, kill } = await startWorkload();
  const { folder, file, command } = await startRecording(['-p', String(pid)]);
  kill();
  expect(await command).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('was killed') });
  expect(readdirSync(folder)).toEqual(['out.nettrace']);
  await expectHotMethod(file, ['cut-short']);
  // A crash must not pass for a speed-up.
  expect(await dotflame(['diff', file, file, '--fail-over', '10'])).toMatchObject({
    exitCode: 3,
    stdout: expect.stringContaining('killed or crashed'),
  });
  await expectDotnetTraceToRead(file);
});

test.runIf(process.platform === 'linux')('a killed recorder leaves what had arrived, and no hidden file', async () => {
  const { pid } = await startWorkload();
  const { folder, file, command } = await startRecording(['-p', String(pid)]);
  const children = readFileSync(`/proc/${command.pid}/task/${command.pid}/children`, 'utf8');
  process.kill(parseInt(children), 'SIGKILL');
  expect((await command).stderr).toContain('The recorder ended early (SIGKILL): what had arrived is kept');
  expect([readdirSync(folder), isAlive(pid)]).toEqual([['out.nettrace'], true]);
  await expectHotMethod(file, ['cut-short']);
});

posixTest('Ctrl+C stops with names, and ends the launched program', async () => {
  const workload = renamedWorkload();
  const { file, command } = await startRecording(['--', ...workload.command], { detached: true });
  process.kill(-(command.pid as number), 'SIGINT');
  expect((await command).exitCode).toBe(0);
  await expectHotMethod(file);
  expect(await workload.pids()).toEqual([]);
});

test('when dotflame is killed, the file is finished and the launched program ends', async () => {
  const workload = renamedWorkload();
  const { file, command } = await startRecording(['--', ...workload.command]);
  expect(await workload.pids()).toHaveLength(1);
  command.kill('SIGKILL');
  await until(async () => existsSync(file) && (await workload.pids()).length === 0);
  await expectHotMethod(file);
});

posixTest('later .NET programs of a script run, and its exit code is propagated', async () => {
  const script = ['sh', '-c', '"$@" && "$@" && echo both ran && exit 7', 'sh', ...hotLoop(0.2)];
  const flags = ['--show-child-io', '--propagate-exit-code', '-o', newFile()];
  expect(await dotflame(['record', ...flags, '--', ...script])).toMatchObject({
    exitCode: 7,
    stdout: expect.stringContaining('both ran'),
  });
});

test('replaces a file only with --overwrite, and only by a recording', async () => {
  const file = newFile();
  writeFileSync(file, 'old');
  const failing = [dotnet, workloadDll, 'no-such-scenario'];
  expect((await dotflame(['record', '-o', file, '--', ...failing])).exitCode).toBe(2);
  const notDotnet = await dotflame(['record', '-o', file, '--overwrite', '--', process.execPath, '-e', '']);
  expect(notDotnet).toMatchObject({ exitCode: 65, stderr: expect.stringContaining('before it started a .NET') });
  expect(readFileSync(file, 'utf8')).toBe('old');
  expect((await dotflame(['record', '-o', file, '--overwrite', '--', ...failing])).exitCode).toBe(0);
  expect(readFileSync(file, 'latin1')).toMatch(/^Nettrace/);
});

test('a command that never starts .NET is an error, and is ended', async () => {
  const script = 'console.log(process.pid); setTimeout(() => {}, 170_000)';
  const flags = ['--show-child-io', '-o', newFile()];
  const { exitCode, stdout } = await dotflame(['record', ...flags, '--', process.execPath, '-e', script]);
  expect(exitCode).toBe(65);
  expect(stdout).toMatch(/^\d+$/);
  expect(isAlive(Number(stdout))).toBe(false);
});

test.each([
  [['-p', '2147483646'], 65, 'There is no process'],
  [['-p', String(process.pid)], 65, 'is not a .NET program'],
  [['-n', 'no-such-program'], 65, 'No .NET process'],
  [['--', 'no-such-program'], 65, 'cannot be started'],
  [[], 2, 'exactly one of'],
  [['-n', 'x', '--', 'y'], 2, 'exactly one of'],
  [['-n', 'x', '--profile', 'fast'], 2, 'is no profile'],
  [['-n', 'x', '--show-child-io'], 2, 'only with -- COMMAND'],
  [['-n', 'x', '--profile-child'], 2, 'only with -- COMMAND'],
  [['-n', 'x', '--profiling-type', 'Sampling'], 2, 'only with --profiler dottrace'],
  [['-n', 'x', '--profiler', 'dottrace', '--allocations'], 2, 'only with --profiler eventpipe'],
])('fails case %#, with its cause, and leaves no file', async (flags, exitCode, cause) => {
  const folder = tempFolder();
  const result = await dotflame(['record', '-o', folder, ...flags]);
  expect(result).toMatchObject({ exitCode, stderr: expect.stringContaining(cause) });
  expect(readdirSync(folder)).toEqual([]);
});
