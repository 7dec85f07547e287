import { execa } from 'execa';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { findMetric, FunctionKind, timeRows, type Dataset, type Metric, type Samples } from '../model/dataset.ts';
import { dotflame, dotnet, isWindows, tempFolder } from '../testing/programs.ts';
import { burnSource, writeProject } from '../testing/projects.ts';
import { openProfile } from '../testing/recordings.ts';
import { recordEventPipe } from './event-pipe.ts';

const source = `
  switch (args[0]) {
    case "late-crash": Thread.Sleep(4000); Work.Burn(2000); System.Diagnostics.Process.GetCurrentProcess().Kill(); break;
    case "mix": for (int i = 0; i < 20000; i++) { for (int j = 0; j < 1000; j++) Heap.Kept = new Small(); Heap.Kept = new byte[23976]; } break;
    case "large":
      Heap.Kept = Enumerable.Repeat((byte)1, 100 << 20).ToArray();
      for (int i = 0; i < int.Parse(args[1]); i++) Heap.Rules.Add(System.Linq.Expressions.Expression.Lambda<Func<int>>(System.Linq.Expressions.Expression.Constant(i)).Compile());
      Work.Burn(1);
      Console.WriteLine("warm");
      while (Console.ReadLine() is not null) Work.Burn(1000);
      System.Diagnostics.Process.GetCurrentProcess().Kill();
      break;
    case "read": return Console.ReadLine()?.Length ?? 100;
    case "count": Work.Burn(300); return args.Length;
  }
  return 0;
  class Small { public long Value { get; set; } }
  static class Heap { public static object Kept; public static List<object> Rules = []; }
  ${burnSource}`;

let program: string[];
beforeAll(async () => {
  const cwd = writeProject('Cases', source);
  await execa(dotnet, ['build', '-c', 'Release', '-o', 'out', '--disable-build-servers'], { cwd });
  program = [dotnet, join(cwd, 'out', 'Cases.dll')];
}, 180_000);

const newFile = () => join(tempFolder(), 'out.nettrace');

async function record(flags: string[], ...scenario: string[]) {
  const file = newFile();
  expect((await dotflame(['record', '-o', file, ...flags, '--', ...program, ...scenario])).exitCode).toBe(0);
  return openProfile(file);
}

const ownWeight = ({ tree, functions }: Dataset, { node, weight }: Samples, name: string) =>
  weight.reduce((total, each, row) => total + (functions.name[tree.fn[node[row]]] === name ? each : 0), 0);

test('a launched program that dies while armed has its last seconds named, without a rundown', async () => {
  const { files } = await recordEventPipe({
    target: { command: [...program, 'late-crash'], showChildIo: false },
    file: newFile(),
    choice: {},
    before: { keptMs: 3000, fired: new Promise(() => {}) },
  }).done;
  const dataset = await openProfile(files[0]);
  expect(dataset.description.mark?.cause).toBe('the program ended');
  const burn = dataset.functions.name.indexOf('Work.Burn');
  expect(dataset.functions.module[burn]).toBe('Cases');
});

test('a crash keeps the clocks and the names of methods compiled late, without allocation ticks', async () => {
  const dataset = await record([], 'late-crash');
  expect(dataset.warnings.map(({ code }) => code)).toEqual(['cut-short']);
  expect(dataset.functions.name).toEqual(expect.arrayContaining(['Work.Burn', 'System.Threading.Thread.Sleep']));
  expect(dataset.clocks?.readings.timeMs.at(-1)).toBeGreaterThan(timeRows(dataset).startMs?.[0] ?? NaN);
  expect(findMetric(await record([], 'mix'), 'allocations')).toBeUndefined();
});

test('two allocators of the same bytes get half each, and JIT times come too', async () => {
  const dataset = await record(['--allocations'], 'mix');
  const { rows } = findMetric(dataset, 'allocations') as Metric;
  // Each has about 4,700 samples, so 10% is more than six standard deviations.
  for (const type of ['Small', 'System.Byte[]']) {
    expect(Math.abs(ownWeight(dataset, rows, type) / 480e6 - 1)).toBeLessThan(0.1);
  }
  expect(dataset.runtime?.jit.map(({ name }) => name)).toContain('Program.<Main>$');
});

test.each([
  { methods: 100, flags: [], isNamed: true },
  { methods: 6000, flags: [], isNamed: true },
  { methods: 6000, flags: ['--no-early-rundown'], isNamed: false },
])('a killed program keeps the names of what it had compiled before: %o', async ({ methods, flags, isNamed }) => {
  const child = execa(dotnet, [program[1], 'large', String(methods)], { reject: false });
  onTestFinished(() => void child.kill());
  await new Promise((resolve) => child.stdout.once('data', resolve));
  const file = newFile();
  const recording = dotflame(['record', '-p', String(child.pid), '-o', file, ...flags]);
  await new Promise((resolve) => recording.stderr.once('data', resolve));
  child.stdin.end('\n'.repeat(3));
  expect((await recording).stderr).toContain('was killed');
  const { functions } = await openProfile(file);
  expect(functions.name.includes('Work.Burn')).toBe(isNamed);
  expect(functions.kind.includes(FunctionKind.unnamed) || isNamed).toBe(true);
  // It is precompiled.
  expect(functions.name.includes('System.Console.ReadLine')).toBe(isNamed);
});

test('a launched program gets piped input, and otherwise no end of input', async () => {
  const read = (...flags: string[]) => [
    'record',
    '-o',
    newFile(),
    '--propagate-exit-code',
    ...flags,
    '--',
    ...program,
    'read',
  ];
  expect((await dotflame(read(), { input: 'seven 7\n' })).exitCode).toBe(7);
  expect((await dotflame(read('--duration', '3s'), { stdin: 'ignore' })).exitCode).toBe(0);
});

test("without --, the program's flags are still its own", async () => {
  const [file, other] = [newFile(), newFile()];
  const flags = ['--propagate-exit-code', '-o', file, '--rundown'];
  expect(await dotflame(['record', ...flags, ...program, 'count', '-o', other])).toMatchObject({
    exitCode: 3,
    stdout: file,
  });
  expect(existsSync(other)).toBe(false);
});

test.each([
  [['--profile', 'gc-collect'], false],
  [['--profile', 'gc-collect', '--rundown', 'true'], true],
  // The exact sampler's names of native functions have the form of a rundown.
  [['--rundown:false', '--sampler', 'runtime'], false],
])('%j has a rundown: %s', async (flags, hasRundown) => {
  const file = newFile();
  await dotflame(['record', '-o', file, ...flags, '--', ...program, 'count']);
  expect(readFileSync(file).includes(Buffer.from('DotNETRuntimeRundown', 'utf16le'))).toBe(hasRundown);
});

function startWaiting(env: Record<string, string>) {
  const child = execa(dotnet, [program[1], 'count'], { reject: false, env });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

test('a runtime that waits at its start is resumed', async () => {
  const child = startWaiting({ DOTNET_DefaultDiagnosticPortSuspend: '1' });
  // It says that it waits.
  await new Promise((resolve) => child.stdout.once('data', resolve));
  const file = newFile();
  expect((await dotflame(['record', '-p', String(child.pid), '-o', file])).exitCode).toBe(0);
  expect((await openProfile(file)).functions.name).toContain('Work.Burn');
  expect((await child).signal).toBeUndefined();
});

test.skipIf(isWindows)('--diagnostic-port waits for a runtime, can be stopped, and replaces no file', async () => {
  const [file, folder] = [newFile(), tempFolder()];
  const port = join(folder, 'p');
  const listen = (output: string) => dotflame(['record', '--diagnostic-port', port, '-o', output]);
  const recording = listen(file);
  startWaiting({ DOTNET_DiagnosticPorts: port });
  expect((await recording).exitCode).toBe(0);
  const { functions, clocks } = await openProfile(file);
  expect(functions.name).toContain('Work.Burn');
  expect(clocks !== undefined).toBe(process.platform === 'linux');

  const unanswered = listen(newFile());
  await vi.waitUntil(() => existsSync(port), 90_000);
  unanswered.stdin.write('\n');
  expect(await unanswered).toMatchObject({ exitCode: 65, stderr: expect.stringContaining('No runtime connected') });
  expect(readdirSync(folder)).toEqual([]);

  writeFileSync(port, 'mine');
  expect((await listen(newFile())).exitCode).toBe(65);
  expect(readFileSync(port, 'utf8')).toBe('mine');
});
