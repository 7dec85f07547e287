import { execa } from 'execa';
import { cpSync, readdirSync, renameSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { dotflame, dotflameJson, dotnet, tempFolder, workloadDll } from '../testing/programs.ts';
import { withReadyWorkload } from '../testing/workload.ts';

const visible = (folder: string) => readdirSync(folder).filter((name) => !name.startsWith('.'));

test('a spike triggers a recording that holds its method, and calm does not', () =>
  withReadyWorkload('spike', async ({ pid, tell }) => {
    const folder = tempFolder();
    // One busy core, even if other tests leave it only a quarter of that.
    const condition = `cpu>${20 / availableParallelism()}`;
    const flags = [
      '--when',
      condition,
      '--for',
      '2s',
      '--duration',
      '1s',
      '--count',
      '2',
      '--pause',
      '1s',
      '-o',
      folder,
    ];
    const recording = dotflame(['record', '-p', String(pid), ...flags]);
    await sleep(5000);
    expect(visible(folder)).toEqual([]);
    tell('120');
    const { stdout, stderr, exitCode } = await recording;
    expect([exitCode, visible(folder).length]).toEqual([0, 2]);
    expect(stderr).toMatch(/cpu is [\d.]+%/);
    for (const file of stdout.split('\n'))
      expect((await dotflameJson('top', file, '--json')).rows[0].name).toContain('RebuildSearchIndex');
  }));

test('a heap snapshot that a condition triggered has it in its name', () =>
  withReadyWorkload('spike', async ({ pid }) => {
    const folder = tempFolder();
    await dotflame(['record', '-p', String(pid), '--heap', '--when', 'memory > 1MB', '-o', folder]);
    expect(visible(folder)).toEqual([expect.stringMatching(/^Workload_\d{8}_\d{6}_memory-over-1MB\.gcdump$/)]);
  }));

test('a schedule follows a program through its restart', async () => {
  const [copy, folder] = [tempFolder(), tempFolder()];
  const name = `Scheduled${process.pid}`;
  cpSync(dirname(workloadDll), copy, { recursive: true });
  for (const ending of ['dll', 'runtimeconfig.json'])
    renameSync(join(copy, `Workload.${ending}`), join(copy, `${name}.${ending}`));
  const launch = () => execa(dotnet, [join(copy, `${name}.dll`), 'spike', '--seconds', '120'], { reject: false });
  const programs = [launch()];
  try {
    await new Promise((resolve) => programs[0].stdout.once('data', resolve));
    const recording = dotflame([
      'record',
      '-n',
      name,
      '--every',
      '5s',
      '--duration',
      '500ms',
      '--count',
      '2',
      '-o',
      join(folder, 'new'),
    ]);
    await new Promise((resolve) => createInterface({ input: recording.stdout }).once('line', resolve));
    programs[0].kill('SIGKILL');
    await programs[0];
    programs.push(launch());
    const { exitCode, stderr } = await recording;
    expect([exitCode, visible(join(folder, 'new')).length]).toEqual([0, 2]);
    expect(stderr).toContain(`has restarted, as process ${programs[1].pid}`);
  } finally {
    for (const program of programs) program.kill('SIGKILL');
  }
});

test('with --before 0, a process that ends before the condition holds is an error', async () => {
  const { waiting } = await withReadyWorkload('spike', async ({ pid }) => {
    const child = dotflame([
      'record',
      '-p',
      String(pid),
      '--when',
      'memory>500GB',
      '--before',
      '0',
      '-o',
      tempFolder(),
    ]);
    await sleep(4000);
    return { waiting: child };
  });
  expect(await waiting).toMatchObject({ exitCode: 65, stdout: '' });
});

test.each([
  [['--when', 'cpu'], 'in quotes'],
  [['--when', 'cpu>150'], 'can never hold'],
  [['--when', 'latency>5GB'], 'is no condition'],
  [['--for', '5s'], 'only with --when'],
  [['--before', '5s'], 'only with --when'],
  [['--when', 'cpu>1', '--heap', '--before', '5s'], 'does not go with --heap'],
  [['--count', '2'], 'only with --when or --every'],
  [['--every', '5s'], 'does not fit'],
  [['--every', '1m', '-o', 'one.nettrace'], 'give --output a folder'],
  [['--every', '1m', '--when', 'cpu>1'], 'choose one'],
])('record %j is refused', async (flags, cause) => {
  expect(await dotflame(['record', '-p', '0', ...flags])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(cause),
  });
});
