import { execa } from 'execa';
import { zipSync } from 'fflate';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../platform/installation.ts';
import { expectDamageSurvived } from '../../testing/damage.ts';
import { recordPlantedLines } from '../../testing/planted-lines.ts';
import { corpus, dotflame, dotflameJson, dotnet, skipCorpus, tempFolder, workloadDll } from '../../testing/programs.ts';
import { readBytes, stacksOf, warningsOf } from '../../testing/read-text-support.ts';
import { contentsOf } from '../contents.ts';

const managed = (method: string, tier: string) =>
  `\t7f20a1e74570 void [Shop] Shop.${method}[${tier}]+0xe0 (/tmp/perf-10.map)`;
const main = managed('Program::Main(string[])', 'QuickJitted');
const change = (from: number, state: string, to: number) =>
  `sched:sched_switch: prev_comm=a prev_pid=${from} prev_prio=120 prev_state=${state} ==> next_comm=b next_pid=${to} next_prio=120`;
const script = `# captured on: Tue
Shop    10 [000]  5.000000:    2000000 cpu-clock:ppp: 
${managed('Cart::Total(int32)', 'QuickJitted')}
${main}

.NET TP Worker    11 [001]  5.001000:    2000000 cpu-clock:ppp: 
\t5fb6b9 [unknown] (/usr/share/dotnet/libcoreclr.so)
\t5fb6c0 [unknown] (/usr/share/dotnet/libcoreclr.so)
${managed('Cart::Total(int32)', 'OptimizedTier1')}
${main}

Shop    10 [000]  5.002000: ${change(10, 'S', 20)}
${main}

postgres    20 [000]  5.010000:    9000000 cpu-clock:ppp: 
\t4a10 ExecScan+0x1 (/usr/bin/postgres)

postgres    20 [000]  5.032000: ${change(20, 'R+', 10)}
\t4a10 ExecScan+0x1 (/usr/bin/postgres)

`;

test('tiers merge, waits are timed, and a process is told by its perf map, also inside a zip', async () => {
  const file = join(tempFolder(), 'a.trace.zip');
  writeFileSync(file, zipSync({ 'a/perf.data.txt': Buffer.from(script), 'a/perf.data': Buffer.from('PERFILE2') }));
  const top = (...flags: string[]) => dotflameJson('top', file, '--json', ...flags);
  expect(await top()).toMatchObject({
    total: 4,
    rows: [
      { module: 'Shop', name: 'Shop.Cart.Total', signature: '(int32)', inclusive: 4 },
      { signature: '(class System.String[])' },
    ],
  });
  expect((await top('--state', 'blocked')).total).toBeCloseTo(30);
  expect((await top('--process', 'postgres')).total).toBe(9);
});

test.each([
  'stub ReportStubBlock<MethodCallThunk>',
  'stub CreateDictionaryLookupHelper<DynamicHelper>',
  'stub<12> GenerateResolveStub<VSD>',
])('%s is no method', (stub) => {
  const frame = `\t7fd0f64c3120 ${stub}+0x3120 (/tmp/perf-10.map)`;
  expect(stacksOf(readBytes(`Shop 10 [000] 5.000000: 2000000 cpu-clock:ppp: \n${frame}\n${main}\n\n`))).toEqual({
    'Shop.Program.Main;[runtime stub]': 2,
  });
});

test('samples of cycles count as one each, and their periods are a metric', () => {
  const { description, metrics } = readBytes(script.replaceAll('cpu-clock:ppp', 'cpu_core/cycles/P'));
  const totals = metrics.map(({ info, rows }) => [info.id, Math.round(rows.weight.reduce((sum, each) => sum + each))]);
  expect(description.sampler).toBe('kernel');
  expect([description.timeUnit, totals]).toEqual([
    'samples',
    [
      ['time', 3],
      ['cpu_core_cycles_', 13e6],
      ['off-cpu', 30],
    ],
  ]);
});

test('a sample that is cut off is left out, and missing names and damage are told', () => {
  const cut = readBytes(script.slice(0, script.lastIndexOf('Program::Main', script.indexOf('sched:'))));
  expect([stacksOf(cut), warningsOf(cut)]).toEqual([{ 'Shop.Program.Main;Shop.Cart.Total': 2 }, ['cut-short']]);
  expect(warningsOf(readBytes(script.replaceAll(main, '\t112989 [unknown] (/memfd:doublemapper (deleted))')))).toEqual([
    'no-symbols',
  ]);
  expectDamageSurvived(script);
});

test('a file that is cut between two lines loses its last sample, but not one that only lacks its empty line', () => {
  const two = script.slice(0, script.indexOf('Shop    10 [000]  5.002'));
  const cut = readBytes(two.slice(0, two.lastIndexOf(main)));
  expect([stacksOf(cut), warningsOf(cut)]).toEqual([{ 'Shop.Program.Main;Shop.Cart.Total': 2 }, ['cut-short']]);
  expect(readBytes(two.slice(0, -1))).toEqual(readBytes(two));
});

test('a line that cannot be read is named', () => {
  expect(readBytes(script.replace('.NET TP', 'Warning: lost 3 chunks\n.NET TP')).warnings).toEqual([
    { code: 'lines-skipped', message: expect.stringContaining('(line 6)') },
  ]);
});

test.each([`Shop 10 [000] 5.000000: 2000000 \n${main}\n\n`, 'Shop 10 5.000000:  4a10 Work (/usr/bin/shop)\n'])(
  'text without events is refused for that: %j',
  (text) => expect(() => readBytes(text)).toThrow(/time and event of a sample.*perf script -F/),
);

test('an archive of perfcollect without samples is refused for that', async () => {
  const file = join(tempFolder(), 'a.trace.zip');
  writeFileSync(file, zipSync({ 'a.trace/lttngTrace/auto/ust/metadata': Buffer.from('/* CTF 1.8 */') }));
  expect(await contentsOf(file)).toEqual([{ format: 'lttng', refusal: expect.stringContaining('only LTTng events') }]);
});

test.skipIf(skipCorpus).each([
  ['corner_case_process_names', 6],
  ['mixed_switches', 1],
  ['ms_stack', 1],
  ['no_stack_frames2', 1],
  ['space_sep_command', 1],
  ['twodifferentlongstacks', 2],
])("PerfView's %s has %i samples", (name, count) => {
  const { metrics, warnings } = readBytes(readFileSync(join(corpus, 'perf', `${name}.perf.data.dump`)));
  expect([metrics.find(({ rows }) => rows.node.length)?.rows.node.length, warnings]).toEqual([count, []]);
});

function documentedVariables(): Record<string, string> {
  const manual = readFileSync(join(packageRoot, 'docs', 'other-profilers.md'), 'utf8');
  const pairs = /^export (DOTNET_PerfMap.*)/m.exec(manual)?.[1].split(' ') ?? [];
  return Object.fromEntries(pairs.map((pair) => pair.split('=')));
}

test.runIf(process.env.DOTFLAME_TEST_PERF)(
  'a real recording by the manual names the framework and the hot method, which is the same as in a .nettrace',
  async () => {
    const cwd = tempFolder();
    const env = documentedVariables();
    await execa('perf', ['record', '-g', '-N', '-e', 'cpu-clock', dotnet, workloadDll, 'lines', '--seconds', '6'], {
      cwd,
      env,
    });
    const { stdout } = await execa('perf', ['script'], { cwd, maxBuffer: 1e9 });
    rmSync(/\/tmp\/perf-\d+\.map/.exec(stdout)?.[0] as string);
    expect(stdout).toMatch(/\[System\.Private\.CoreLib\] System\./);
    expect(stdout).not.toMatch(/\[unknown\] \(.*\.dll\)/);
    const file = join(cwd, 'perf.txt');
    writeFileSync(file, stdout);
    expect((await dotflameJson('report', file, '--json')).findings[0].title).toMatch(/^PlantedLines.Burn takes/);
    const { methods } = await dotflameJson('diff', await recordPlantedLines(join(cwd, 'a.nettrace')), file, '--json');
    const burning = methods.filter(({ name }: { name: string }) => name.endsWith('.Burn'));
    expect(burning.map(({ before, after }: Record<string, number>) => Math.min(before, after) > 200)).toEqual([true]);
    expect((await dotflame(['top', join(cwd, 'perf.data')])).stderr).toContain('run perf script');
  },
);
