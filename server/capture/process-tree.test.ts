import { execa } from 'execa';
import { cpSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { defaultQuery, formatQuery } from '../contract/query.ts';
import { runQuery } from '../queries/run.ts';
import { dotflame, dotflameJson, dotnet, serve, tempFolder, workloadDll } from '../testing/programs.ts';
import { burnSource, writeProject } from '../testing/projects.ts';
import { openProfile } from '../testing/recordings.ts';

const parentSource = `
  Console.WriteLine("Ready");
  System.Diagnostics.Process.Start(args[0], args[1..]).WaitForExit();`;
let parent: Promise<string> | undefined;

/** A program that only waits for the Workload. */
async function parentOf(seconds: number) {
  const folder = writeProject('Parent', parentSource);
  parent ??= execa(dotnet, ['build', '--disable-build-servers', '-o', 'out'], { cwd: folder }).then(() =>
    join(folder, 'out', 'Parent.dll'),
  );
  return [await parent, dotnet, workloadDll, 'hot-loop', '--seconds', `${seconds}`];
}

async function recordTree(...flags: string[]) {
  const file = join(tempFolder(), 'out.nettrace');
  const { stdout, stderr } = await dotflame(['record', '-o', file, ...flags, '--', dotnet, ...(await parentOf(2))]);
  const files = stdout.split('\n');
  const programs = await Promise.all(files.map(async (each) => (await openProfile(each)).description.program));
  return { file, stderr, written: files.map((each, at) => `${basename(each)} ${programs[at]}`) };
}

test('a launch records every process, and its output is the one that did the work', async () => {
  const { file, stderr, written } = await recordTree();
  expect(written).toEqual(['out.nettrace Workload.dll', 'out~Parent.nettrace Parent.dll']);
  expect(stderr).toMatch(/2 processes were recorded, and this is Workload \(\d+\), which did [\d.]+% of their work/);
  expect(await dotflame(['top', file])).toMatchObject({
    stdout: expect.stringContaining('HotLoop.'),
    stderr: expect.stringContaining('Its launch also recorded Parent'),
  });
  const ofParent = join(dirname(file), 'out~Parent.nettrace');
  expect((await dotflame(['top', ofParent, '--process', 'Workload'])).stdout).toContain('HotLoop.');
  expect((await dotflame(['top', file, '--process', 'parent', '--state', 'all', '--inclusive'])).stdout).toContain(
    'WaitForExit',
  );
  const copies = tempFolder();
  cpSync(dirname(file), copies, { recursive: true });
  const server = await serve(copies);
  expect(await server.get('api/launch?snapshot=out~Parent.nettrace').finally(server.stop)).toEqual({
    processes: [
      { path: 'out.nettrace', name: 'out.nettrace' },
      { path: 'out~Parent.nettrace', name: 'Parent' },
    ],
  });
  await dotflame(['record', '-o', file, '--overwrite', '--', dotnet, workloadDll, 'hot-loop', '--seconds', '0.2']);
  expect((await dotflame(['top', file, '--process', 'parent'])).stderr).toContain('has no process "parent"');
});

test('--process chooses the output, and --profile-child the children', async () => {
  expect((await recordTree('--process', 'Parent')).written).toEqual([
    'out.nettrace Parent.dll',
    'out~Workload.nettrace Workload.dll',
  ]);
  expect((await recordTree('--profile-child', 'work*')).written).toHaveLength(2);
  expect((await recordTree('--profile-child=Other*')).written).toEqual(['out.nettrace Parent.dll']);
});

test.skipIf(process.platform === 'darwin')('attaching says when the children do the work', async () => {
  const child = execa(dotnet, await parentOf(12), { reject: false });
  await new Promise((resolve) => child.stdout.once('data', resolve));
  const target = ['-o', tempFolder(), '-p', `${child.pid}`];
  const [untilItsEnd, diagnosis] = await Promise.all([
    dotflame(['record', ...target]),
    dotflame(['diagnose', ...target, '--duration', '6s']),
  ]);
  expect(untilItsEnd.stderr).toMatch(/child processes did \d+% of the work/);
  expect(diagnosis.stdout).toMatch(/The work is done elsewhere.*the busiest is Workload \(\d+\)/);
  await child;
});

test.runIf(process.env.DOTFLAME_TEST_REACH)(
  'a BenchmarkDotNet project gives each benchmark, in its measured iterations',
  { timeout: 600_000 },
  async () => {
    const source = `using BenchmarkDotNet.Attributes;
    BenchmarkDotNet.Running.BenchmarkRunner.Run<Sums>();
    [SimpleJob(warmupCount: 1, iterationCount: 2), IterationTime(500)]
    public class Sums {
      readonly double[] values = new double[1000];
      [GlobalSetup] public void Prepare() => Work.Burn(3000);
      [Benchmark] public double Roots() { double sum = 0; foreach (var each in values) sum = Math.Sqrt(sum + each + 2); return sum; }
      [Benchmark] public double Ratios() { double sum = 1; foreach (var each in values) sum = (each + 3) / (sum + 1); return sum; }
    }${burnSource}`;
    const cwd = writeProject(
      'Bench',
      source,
      '<ItemGroup><PackageReference Include="BenchmarkDotNet" Version="0.15.8" /></ItemGroup>',
    );
    const folder = tempFolder();
    const { stdout, stderr } = await dotflame(['record', '-o', folder, '--', dotnet, 'run', '-c', 'Release'], { cwd });
    expect(
      readdirSync(folder)
        .map((name) => name.split('~')[1])
        .sort(),
      stderr,
    ).toEqual(['Bench.nettrace', 'Sums.Ratios.nettrace', 'Sums.Roots.nettrace']);
    const files = stdout.split('\n');
    for (const [file, method] of [
      [files[0], 'Roots'],
      [files[2], 'Ratios'],
    ]) {
      const { findings } = await dotflameJson('report', file, '--json');
      expect(findings[0].title).toContain(`Sums.${method}`);
      const [whole, measured] = await Promise.all(
        [[], ['--measured']].map((flags) => dotflame(['top', file, ...flags])),
      );
      expect([whole, measured].map(({ stdout }) => [stdout.includes(method), stdout.includes('Burn')])).toEqual([
        [true, true],
        [true, false],
      ]);
      expect(runQuery('summary', [await openProfile(file)], defaultQuery, {}).opening).toBe(
        formatQuery({ measured: true }),
      );
    }
  },
);
