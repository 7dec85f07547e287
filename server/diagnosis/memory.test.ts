import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { formatBytes } from '../contract/format.ts';
import { defaultQuery } from '../contract/query.ts';
import { recordHeap } from '../testing/heaps.ts';
import { recordDump, runtimes, withIncident } from '../testing/incidents.ts';
import { dotflameJson, tempFolder } from '../testing/programs.ts';
import { openProfile } from '../testing/recordings.ts';
import { findNativeLeak } from './causes/beside-objects.ts';
import { findLeaks } from './causes/leaks.ts';
import { runHeapGate } from './change/heap-gate.ts';

const snapshot = (pid: number, ...flags: string[]) => recordHeap(pid, join(tempFolder(), 'a.gcdump'), ...flags);

const growthOf = (scenario, runtime, take) =>
  withIncident(scenario, runtime, async ({ pid, nextRound }) => {
    const before = await take(pid);
    await nextRound();
    return dotflameJson('heap', await take(pid), '--base', before, '--json');
  });

const leaks = [
  ['ThreeIndexes', 'heap-holder', /^Parcel grew by 300 .* Dictionary<int, Parcel> in ThreeIndexes.byTrackingNumber$/],
  ['RootScope', 'heap-holder', /^RootScope.Scanner grew by 300 .* the service container/],
  ['KeptPlugins', 'load-context', /^AssemblyLoadContext grew by 10 .* the static field KeptPlugins.Audit$/],
  [
    'WeakTables',
    'weak-table',
    /300 .* ConditionalWeakTable, whose key is .*Depot in the static field WeakTables.Home$/,
  ],
  [
    'WeakValues',
    'weak-table',
    /300 .* ConditionalWeakTable, whose key is .*Depot in the static field WeakValues.Home$/,
  ],
  ['Delays', 'timers', /3,000 .* Task.Delay .*, for Delays.Offer.lambda$/],
  ['AppData', 'static-collection', /^AppData.Receipt grew by 300 .*, and made only in AppData.Issue$/],
  ['PerThread', 'thread-static', /^Parcel grew by 300 .* the thread-static field PerThread.seen$/],
  ['Local', 'thread-static', /^Parcel grew by 300 .* a ThreadLocal in the static field Local.Seen$/],
  ['PinnedBuffers', 'pinned', /MB of free space lies between 2,000 pinned byte\[\] of PinnedBuffers.Receiver.Handle$/],
  ['Backlog', 'heap-holder', /^Parcel grew by 300 .* Backlog.Relay.Outbox/],
  ['LinkedTokens', 'cancellation-callbacks', /^LinkedTokens.Job grew by 300 .*, for LinkedTokens.Job.Abandon$/],
  ['Listeners', 'event-subscription', /^Listeners grew by 300 .*OptionsMonitor._onChange.*, for Listeners.Reload$/],
  [
    'UndisposedImages',
    'native-growth',
    /grew by (about )?4\d.\d MB, with 40 more undisposed .*Image, from UndisposedImages.Draw$/,
  ],
] as const;

describe.each(runtimes)('on .NET %i', (runtime) => {
  // Both ways share their reader, so each scenario takes one of them on each runtime.
  const takeFor = (scenario: string) =>
    (leaks.findIndex(([name]) => name === scenario) + runtime / 2) % 2 ? recordDump : snapshot;

  test.each(leaks)('%s is one certain finding, with its line', async (scenario, kind, title) => {
    expect((await growthOf(scenario, runtime, takeFor(scenario))).findings).toMatchObject([
      { kind, title: expect.stringMatching(title), isUncertain: false, file: 'Leaks.cs' },
    ]);
  });

  test("a pool's buffers are known for what they are", async () => {
    expect((await growthOf('Pooled', runtime, snapshot)).findings).toMatchObject([
      { kind: 'pool', title: expect.stringContaining("ArrayPool's thread statics"), isUncertain: true },
    ]);
  });

  test('a static of a generic class has its own name or none', async () => {
    const root =
      runtime > 8 ? 'the static field GenericStatic.Registry.All' : 'a static field whose name cannot be read';
    expect((await growthOf('GenericStatic', runtime, snapshot)).findings).toMatchObject([{ root }]);
  });
});

test.each([
  ['RootScope', /held by the service container/],
  ['KeptPlugins', /^AssemblyLoadContext grew .* the static field Audit$/],
  ['Pooled', /held by ArrayPool's thread statics/],
  ['ThreeIndexes', /held by Dictionary<int, Parcel> in ThreeIndexes, /],
])("from the runtime's events, %s borrows no name, and says what it lacks", async (scenario, title) => {
  const { findings } = await growthOf(scenario, 10, (pid) => snapshot(pid, '--buffersize', '64'));
  expect(findings[0]).toMatchObject({
    title: expect.stringMatching(title),
    advice: expect.stringContaining('names no fields'),
  });
  expect(findings.slice(1).filter(({ isUncertain }) => !isUncertain)).toEqual([]);
});

test('assemblies that are generated again and again are named, though they weigh little in the heap', async () => {
  expect((await growthOf('Serializers', 10, snapshot)).findings).toMatchObject([
    { title: expect.stringMatching(/^6\d more assemblies are loaded/), isUncertain: true },
  ]);
});

test("hundreds of a package's objects are a leak before they weigh a megabyte", () =>
  withIncident('Labels', 10, async ({ pid, nextRound }) => {
    const before = await openProfile(await snapshot(pid));
    await nextRound();
    const leaks = findLeaks(await openProfile(await snapshot(pid)), before, { mine: [], notMine: ['Incidents'] });
    expect(leaks.map(({ title }) => title)).toEqual([expect.stringMatching(/ grew by 300 .* 3\d\d kB.* Labels.All/)]);
  }));

test("one dump names a service's own field, with the table's bytes and only live references", async () => {
  const dump = await withIncident('HostedService', 10, ({ pid }) => recordDump(pid));
  const { findings, types, why } = await dotflameJson('heap', dump, '--why', 'Parcel', '--json');
  const retained = formatBytes(types.find(({ name }) => name === 'Incidents.Parcel').retainedBytes);
  expect(findings[0].title).toMatch(RegExp(`^3,000 of Parcel take ${retained}, .* in HostedService.Archive.Parcels$`));
  expect(why.roots).toMatchObject([{ name: 'the service container', count: 3000 }]);
  expect((await dotflameJson('report', dump, '--json')).ledger.parts).toContainEqual(
    expect.objectContaining({ owner: 'the service container' }),
  );
  // The nodes of the dictionary's earlier tables are garbage.
  expect(why.referrers.rows).toMatchObject([{ references: 3000 }]);
});

test('native memory that grew fails the gate, whoever took it', () =>
  withIncident('UndisposedImages', 10, async ({ pid, nextRound }) => {
    const before = await snapshot(pid);
    await nextRound();
    const datasets = await Promise.all([before, await snapshot(pid)].map((file) => openProfile(file)));
    const [earlier, later] = datasets.map((each) => [{ ...each, heapFacts: undefined }]);
    const gate = (limitPercent) => runHeapGate({ before: earlier, after: later }, defaultQuery, { limitPercent });
    expect(gate(10)).toMatchObject({ verdict: 'fail', leaking: [], total: { isRegression: false } });
    expect(gate(500).verdict).toBe('pass');
  }));

test('a part beside the heap that grew is named, unless only an estimate says so', () =>
  withIncident('ThreeIndexes', 10, async ({ pid }) => {
    const dataset = await openProfile(await recordDump(pid));
    const withGrown = (part: string, bytes: number, isEstimate = false) => {
      const memory = { ...dataset.memory, isEstimate };
      const grown = { ...dataset, memory: { ...memory, [part]: memory[part] + bytes } };
      return findNativeLeak(grown, { ...dataset, memory }).map(({ title, isUncertain }) => [title, isUncertain]);
    };
    expect(withGrown('stacks', 200e6)).toEqual([["The threads' stacks grew by 200 MB", false]]);
    expect(withGrown('code', 200e6)).toEqual([['Code grew by 200 MB', true]]);
    expect([withGrown('stacks', 1e6), withGrown('files', 200e6, true)]).toEqual([[], []]);
  }));

test.runIf(process.platform === 'linux')("a deadlock's dump still says what the memory consists of", () =>
  withIncident('ThreadDeadlocks', 10, async ({ pid }) => {
    const { ledger } = await dotflameJson('report', await recordDump(pid), '--json');
    expect(ledger.unmeasured.at(-1).text).toMatch(/MB.*native memory/);
  }),
);

test('a worker that sleeps does not answer for the container that it uses', () =>
  withIncident('SleepingWorker', 10, async ({ pid }) => {
    const { why } = await dotflameJson('heap', await snapshot(pid), '--why', 'Parcel', '--json');
    expect(why.roots).toMatchObject([{ name: 'the service container', count: 300 }]);
  }));

test('a heap with fields and one without compare only in their totals', () =>
  withIncident('ThreeIndexes', 10, async ({ pid }) => {
    const [before, after] = [await snapshot(pid, '--buffersize', '64'), await snapshot(pid)];
    const { findings, warnings, total } = await dotflameJson('diff', before, after, '--fail-over', '5', '--json');
    expect([findings, warnings]).toEqual([[], [expect.stringContaining('take both in one way')]]);
    expect(total.after / total.before).toBeCloseTo(1, 1);
  }));
