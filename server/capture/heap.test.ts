import { execa } from 'execa';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toolDll } from '../testing/dotnet-tools.ts';
import { plantedLeaks, recordHeap } from '../testing/heaps.ts';
import { withWorkload } from '../testing/workload.ts';
import { dotflame, dotflameJson, dotnet, isAlive, tempFolder } from '../testing/programs.ts';

const newFile = (name = 'a.gcdump') => join(tempFolder(), name);
const gcdump = async (...words) =>
  (await execa(dotnet, ['--roll-forward', 'Major', await toolDll('dotnet-gcdump'), ...words])).stdout;

async function collectWithGcdump(pid, file) {
  await gcdump('collect', '-p', String(pid), '-o', file);
  return file;
}

const growthOf = (scenario, take = recordHeap) =>
  withWorkload([scenario], async ({ pid, afterVisits }) => {
    await afterVisits(600);
    const before = await take(pid, newFile());
    await afterVisits(600);
    return dotflameJson('heap', await take(pid, newFile()), '--base', before, '--json');
  });

const withOrders = (objects, work) =>
  withWorkload(['large-heap', '--objects', String(objects)], async ({ pid, untilLine }) => {
    await untilLine((line) => line === 'ready');
    return work(pid);
  });

const countOf = ({ types }, type) => types.find(({ name }) => name.endsWith(type))?.count;

test.each(plantedLeaks)(
  '$scenario is the only finding, with its root',
  async ({ scenario, type, kind, root, holder }) => {
    const { findings } = await growthOf(scenario);
    expect(findings).toMatchObject([{ kind, root, type: `Workload.Scenarios.${type}`, isUncertain: false }]);
    expect(findings[0].title).toContain(holder);
  },
);

test.each([
  ['leak-callback', { kind: 'cancellation-callbacks', isUncertain: false }],
  [
    'pending-calls',
    { kind: 'pending-work', isUncertain: true, title: expect.stringContaining('of Leaks.RemindLater') },
  ],
])('%s is told from a collection and from timers', async (scenario, finding) => {
  expect((await growthOf(scenario)).findings).toMatchObject([{ ...finding, type: 'Workload.Scenarios.Session' }]);
});

test('a program that only churns raises nothing', async () => {
  expect(await growthOf('churn')).toMatchObject({ findings: [], warnings: [] });
});

test("dotnet-gcdump's snapshots name the leak too, although a dependent handle is a root in them", async () => {
  const { findings } = await growthOf('leak-event', collectWithGcdump);
  expect(findings).toMatchObject([{ kind: 'event-subscription', root: 'the static field Feed', isUncertain: false }]);
});

test('dotnet-gcdump reads our snapshot, and its own snapshot and a trace of the same heap agree with it', async () => {
  const trace = newFile('a.nettrace');
  const [ours, theirs] = await withOrders(20_000, async (pid) => {
    const files = [await recordHeap(pid, newFile()), await collectWithGcdump(pid, newFile())];
    const providers = 'Microsoft-Windows-DotNETRuntime:0x1980001:5';
    // The runtime names its types again only after another session.
    await dotflame(['record', '-p', String(pid), '--duration', '1s', '-o', newFile('b.nettrace')], { reject: true });
    await dotflame(['record', '-p', String(pid), '--providers', providers, '--duration', '1s', '-o', trace]);
    return files;
  });
  const [first, ...others] = await Promise.all(
    [ours, theirs, trace].map((file) => dotflameJson('heap', file, '--json')),
  );
  const report = await gcdump('report', ours);
  expect(Number(/([\d,]+) +GC Heap bytes/.exec(report)?.[1].replaceAll(',', ''))).toBe(first.bytes);
  expect(report).toMatch(/ 10,000 +Workload.Scenarios.LargeHeap\+Line +\[Workload.dll\]/);
  expect(countOf(first, 'Line')).toBe(10_000);
  // Events leave out the class around a nested type.
  const ownTypes = ({ types }) =>
    types.flatMap(({ module, name, count, bytes, retainedBytes }) =>
      module === 'Workload' ? [[name.replace(/.*\+/, ''), count, bytes, retainedBytes]] : [],
    );
  for (const other of others) expect([ownTypes(other), other.warnings]).toEqual([ownTypes(first), []]);

  const cut = newFile('cut.nettrace');
  writeFileSync(cut, readFileSync(trace).subarray(0, 700_000));
  expect((await dotflameJson('heap', cut, '--json')).warnings).toContainEqual(
    expect.stringContaining('heap is incomplete'),
  );
  expect((await dotflame(['diff', cut, trace, '--fail-over', '10'])).exitCode).toBe(3);
});

test('lost events leave no file, and the program runs on', () =>
  withOrders(500_000, async (pid) => {
    const folder = tempFolder();
    const lost = await dotflame(['record', '--heap', '-p', String(pid), '--buffersize', '1', '-o', folder]);
    expect([lost.exitCode, lost.stderr]).toEqual([
      65,
      expect.stringMatching(/No snapshot was saved.*lost.*--buffersize/),
    ]);
    expect([readdirSync(folder), isAlive(pid)]).toEqual([[], true]);
    const { stdout } = await dotflame(['record', '--heap', '-p', String(pid), '-o', folder]);
    expect(stdout).toMatch(/Workload_\d+_\d+\.gcdump$/);
    expect(countOf(await dotflameJson('heap', stdout, '--json'), 'Line')).toBe(250_000);
  }));

test.each([
  [['--', 'dotnet'], 'a running process'],
  [['-p', '1', '--duration', '5s'], '--duration applies only to a trace'],
  [['-p', '1', '--requests'], '--requests applies only to a trace'],
])('--heap refuses %j', async (flags, message) => {
  const refused = await dotflame(['record', '--heap', ...flags]);
  expect([refused.exitCode, refused.stderr]).toEqual([2, expect.stringContaining(message)]);
});
