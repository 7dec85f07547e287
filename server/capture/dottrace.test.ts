import { execa } from 'execa';
import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { dotTraceStandIn, type Script } from '../testing/dottrace-stand-in.ts';
import { dotflame, dotnet, isAlive, isWindows, tempFolder, workloadDll } from '../testing/programs.ts';
import { openProfile } from '../testing/recordings.ts';
import { findDotTrace, type DotTraceOptions } from './dottrace-command.ts';
import { parseServiceMessage } from './dottrace-messages.ts';
import { recordDotTrace } from './dottrace.ts';
import { processNamed } from './processes.ts';

const service = [expect.stringMatching(/^--service-input=.+\.svc$/), '--service-output=on'];
const endless = [process.execPath, '-e', 'setInterval(() => {}, 1000)'];
const patiently = { timeout: 60_000 };
afterEach(() => vi.unstubAllEnvs());

async function record(options: Partial<DotTraceOptions> = {}, script?: Script) {
  const { env, events } = await dotTraceStandIn(script);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const file = options.file ?? join(tempFolder(), 'my shop.dtp');
  return { file, events, ...recordDotTrace({ target: { pid: 77 }, file, ...options }) };
}

test.each([
  ['\uFEFF##dotTrace["ready"]', { name: 'ready' }],
  ['Working...##dotTrace["connected", {"pid":12,"name":"a, pid: 3"}]', { name: 'connected', pid: 12 }],
  ['##dotTrace["started", {pid: "12"}]\r', { name: 'started', pid: 12 }],
  ['Profiling "ready"', undefined],
])('the line %j is understood', (line, message) => expect(parseServiceMessage(line)).toEqual(message));

test.each([
  String.raw`C:\temp\new\run.dtp`,
  String.raw`C:\Users\José\a [1], b.dtp`,
  String.raw`\\nas\team\a.dtp`,
  '/tmp/a}.dtp',
])('the filename %s is read, escaped or not', (filename) => {
  for (const field of [`filename: "${filename}"`, `"filename":${JSON.stringify(filename)}`])
    expect(parseServiceMessage(`##dotTrace["snapshot-saved", {pid: 1, ${field}}]`)?.filename).toBe(filename);
});

test('an attach ends with its duration, and the snapshot opens', async () => {
  const phases = new Set<string>();
  const { file, events, done } = await record({
    target: { name: 'FrameworkShop' },
    durationMs: 400,
    onProgress: ({ phase }) => phases.add(phase),
  });
  expect((await done).files).toEqual([file]);
  expect(events()).toEqual([
    ['attach', 'FrameworkShop', '--profiling-type=Sampling', `--save-to=${file}`, '--timeout=1s', ...service],
    'started',
  ]);
  expect([...phases]).toEqual(['starting', 'recording']);
  expect((await openProfile(file)).functions.name).toContain('Shop.Cart.Total');
});

test('the name of a program that dotnet hosts becomes its id', async () => {
  const name = `Shop${Math.random().toString(36).slice(2)}`;
  const dll = join(tempFolder(), `${name}.dll`);
  for (const ending of ['dll', 'runtimeconfig.json'])
    copyFileSync(workloadDll.replace(/dll$/, ending), dll.replace(/dll$/, ending));
  const program = execa(dotnet, [dll, 'hot-loop', '--seconds', '170'], { reject: false });
  onTestFinished(() => void program.kill());
  await expect.poll(() => processNamed(name), patiently).toBeDefined();
  const { events, done } = await record({ target: { name }, durationMs: 1 });
  await done;
  expect(events()[0].slice(0, 2)).toEqual(['attach', String(program.pid)]);
});

test('a program that reads its input swallows no service message', async () => {
  const command = [process.execPath, '-e', 'process.stdin.resume()'];
  const { events, stop, done } = await record({ target: { command, showChildIo: false } });
  await expect.poll(events, patiently).toContain('started');
  stop();
  await done;
  expect(events().slice(2)).toEqual(['started', 'get-snapshot', 'disconnect']);
});

test('piped input reaches the program, whose exit code is passed on when asked for', async () => {
  const program = [process.execPath, '-e', 'process.stdin.on("data", (code) => process.exit(Number(String(code))))'];
  const run = async (flags: string[], script?: Script) =>
    dotflame(['record', '--profiler', 'dottrace', '-o', tempFolder(), ...flags, '--', ...program], {
      env: (await dotTraceStandIn(script)).env,
      input: '7\n',
    });
  expect(await run(['--propagate-exit-code'])).toMatchObject({ exitCode: 7, stdout: expect.stringMatching(/\.dtp$/) });
  expect((await run([])).exitCode).toBe(0);
  expect((await run(['--propagate-exit-code'], { failWith: 3 })).exitCode).toBe(65);
});

test('a stop waits for the start, asks once for a snapshot, and disconnects after it is saved', async () => {
  const { file, events, stop, done } = await record();
  stop();
  stop();
  expect((await done).files).toEqual([file]);
  expect(events().slice(1)).toEqual(['started', 'get-snapshot', 'disconnect']);
});

test("a launch passes every option, waits for each process's snapshot, and leaves no program behind", async () => {
  const { file, events, stop, done } = await record(
    {
      target: { command: endless, showChildIo: false },
      profilingType: 'Tracing',
      profileChild: true,
      timeMeasurement: 'ThreadTime',
      framework: 'Mono',
    },
    // No process can have this id.
    { childPid: 2 ** 31 - 1 },
  );
  await expect.poll(events, patiently).toContain('started');
  stop();
  expect((await done).files).toEqual([file, file.replace('.dtp', '.2147483647.dtp')]);
  const [commandArguments, { launched }] = events();
  expect(commandArguments).toEqual([
    ...['start', '--framework=Mono', '--profiling-type=Tracing', `--save-to=${file}`, '--profile-child'],
    ...['--time-measurement=ThreadTime', ...service, '--', ...endless],
  ]);
  await expect.poll(() => isAlive(launched), patiently).toBe(false);
});

test('a stop ends a launch that never connects', async () => {
  const { events, stop, done } = await record(
    { target: { command: [process.execPath, '-e', ''], showChildIo: false } },
    { staysSilent: true },
  );
  await expect.poll(events, patiently).toHaveLength(2);
  stop();
  await expect(done).rejects.toMatchObject({ code: 'cancelled' });
});

test.each([
  [{ failWith: 65 }, /exit code 65.*the process is not managed/],
  [{ failWith: 1 }, /exit code 1\b/],
  [{ savesNothing: true }, /saved no snapshot/],
])('%j is a failure, in the words of dottrace', async (script, message) => {
  const { done } = await record({ durationMs: 1 }, script);
  await expect(done).rejects.toMatchObject({ code: 'unreadable', message: expect.stringMatching(message) });
});

test('attaching with Tracing is wrong usage', async () => {
  const { events, done } = await record({ profilingType: 'Tracing' });
  await expect(done).rejects.toMatchObject({ code: 'usage', message: expect.stringContaining('Sampling only') });
  expect(events()).toEqual([]);
});

test.each(['a.dtp', 'a.dtp.0001'])('%s is overwritten only on request', async (name) => {
  const file = join(tempFolder(), 'a.dtp');
  const existing = join(dirname(file), name);
  writeFileSync(existing, 'mine');
  const refused = await record({ file, durationMs: 1 });
  await expect(refused.done).rejects.toThrow('--overwrite');
  expect([refused.events(), readFileSync(existing, 'utf8')]).toEqual([[], 'mine']);
  await (
    await record({ file, durationMs: 1, overwrite: true })
  ).done;
  expect(readFileSync(existing, 'utf8')).not.toBe('mine');
});

test.skipIf(isWindows)(
  "dottrace is found in PATH or among the user's tools, or else its install is named",
  async () => {
    const [home, path] = [tempFolder(), tempFolder()];
    const standIn = (await dotTraceStandIn()).env.DOTFLAME_DOTTRACE;
    vi.stubEnv('DOTFLAME_DOTTRACE', '').stubEnv('HOME', home).stubEnv('PATH', path);
    expect(findDotTrace).toThrow('dotnet tool install --global');
    for (const folder of [join(home, '.dotnet', 'tools'), path]) {
      mkdirSync(folder, { recursive: true });
      symlinkSync(standIn, join(folder, 'dottrace'));
      expect(findDotTrace()).toBe(join(folder, 'dottrace'));
    }
  },
);

test('the record command launches through dottrace, and fails with 65 where dottrace does', async () => {
  const file = join(tempFolder(), 'a.dtp');
  const run = async (script: Script) =>
    dotflame(
      ['record', '--profiler', 'dottrace', '--output', file, '--show-child-io', '--', process.execPath, '-p', '6*7007'],
      { env: (await dotTraceStandIn(script)).env },
    );
  expect(await run({ failWith: 3 })).toMatchObject({ exitCode: 65, stderr: expect.stringContaining('not managed') });
  expect(await run({})).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('42042') });
  expect((await dotflame(['top', file])).stdout).toContain('Cart.Total');
});

test.skipIf(isWindows)('a Ctrl+C at the terminal lets dottrace save', async () => {
  const file = join(tempFolder(), 'a.dtp');
  const { env, events } = await dotTraceStandIn();
  const command = dotflame(['record', '--profiler', 'dottrace', '--output', file, '--', ...endless], {
    env,
    detached: true,
  });
  await expect.poll(events, patiently).toContain('started');
  // A terminal signals the whole process group.
  process.kill(-(command.pid as number), 'SIGINT');
  expect((await command).exitCode).toBe(0);
  expect(events().slice(2)).toEqual(['started', 'get-snapshot', 'disconnect']);
  expect((await openProfile(file)).functions.name).toContain('Shop.Cart.Total');
});
