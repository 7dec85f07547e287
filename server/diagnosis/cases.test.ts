// Real recordings of programs with a known cause, held against what each program measured of itself.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { defaultQuery } from '../contract/query.ts';
import { runQuery } from '../queries/run.ts';
import { caseFile, openCase } from '../testing/cases/recorded.ts';
import { recorders } from '../testing/cases/recorders.ts';
import { drawProfile } from '../testing/drawn-profile.ts';
import { dotflame, inputs } from '../testing/programs.ts';
import { openProfile } from '../testing/recordings.ts';
import { findingsOf } from '../testing/findings.ts';

const page = { offset: 0, limit: 1000 };
const valueOf = ({ rows }, label: string) => rows.find(({ method }) => method.label === label)?.value ?? 0;
const labelsOf = ({ rows }) => rows.map(({ method }) => method.label);

describe.each(recorders)('recorded by %s', (recorder) => {
  test.each([
    ['orders-report', 'blocking-io', / SQL .*Execute\w+/],
    ['orders-legacy', 'blocking-io', /LegacyQuotes\.Fetch .* HTTP/],
    ['orders-validate', 'recompilation', /regular expression .* EmailValidator\.IsValid/],
    ['orders-import', 'logging', /RowImporter\.Import/],
    ['finalizer', 'finalizer', /SlowHandle\.Finalize/],
    ['deadlock', 'stuck', /Deadlock\.Re(serve|stock) and Deadlock\.Re(serve|stock)/],
  ])('%s has the first finding %s', async (name, kind, title) => {
    const { report } = await openCase(name, recorder);
    expect(report.findings[0]).toMatchObject({ kind, title: expect.stringMatching(title), isUncertain: false });
    expect(report.warnings.join()).not.toContain('unnamed');
  });

  test('a loop that calls nothing comes first, but could be a collector of safe points', async () => {
    const { report } = await openCase('native', recorder);
    expect(report.findings[0]).toMatchObject({
      title: expect.stringMatching(/^Cpu\.Burn.*safe points/),
      isUncertain: true,
    });
    expect(report.warnings.join()).not.toContain('unnamed');
  });

  test('a consumer that is parked on a semaphore is no finding', async () => {
    expect((await openCase('signal', recorder)).certain).toEqual([]);
  });

  test.each(['warm-waits', 'warm-waits-net8'])('in %s, the work ranks above waits that were inlined', async (name) => {
    const { report, certain } = await openCase(name, recorder);
    expect(labelsOf(report.exclusive)[0]).toMatch(/Burn/);
    // Two of its threads do queue for one lock, and all of them for the two cores that it was recorded on.
    expect(certain.filter(({ title }) => !/Burn|SleepInLock|Starved/.test(title))).toEqual([]);
  });

  test('a synchronous query is blocked time, and the snapshot opens on it', async () => {
    const { dataset, report } = await openCase('orders-report', recorder);
    expect(report.states.blocked).toBeGreaterThan(3 * report.states.running);
    expect(runQuery('summary', [dataset], defaultQuery, {}).opening).toBe('state=blocked');
  });

  test('rethrows are counted apart, and messages are kept', async () => {
    const { dataset, report, truth } = await openCase('rethrow', recorder);
    expect(valueOf(report.exceptions.byMethod, 'Rethrow.Fetch')).toBe(truth.facts.thrown);
    expect(report.exceptions.rethrows).toBe(truth.facts.rethrown);
    const { exceptionMessages } = runQuery('runtime', [dataset], defaultQuery, {});
    expect(Object.fromEntries(exceptionMessages.map(({ message, count }) => [message, count]))).toEqual(
      truth.facts.messages,
    );
  });

  test('a trace of collections alone reports them, and opens on them', async () => {
    const { dataset, report, truth } = await openCase('mix-gc-collect', recorder);
    expect(report.gc.count).toBe(truth.facts.collections);
    expect(report.markdown).toContain(`${truth.facts.collections} collections`);
    expect(runQuery('summary', [dataset], defaultQuery, {}).opening).toBe('view=runtime');
  });

  test('dynamic methods are the same in two runs', async () => {
    const runs = [(await openCase('dyn', recorder)).dataset, (await openCase('dyn-rerun', recorder)).dataset];
    const { rows } = runQuery('compare/table', runs, { ...defaultQuery, changeFilter: 'dynamicClass.Rule' }, page);
    expect(rows.map(({ presence }) => presence)).toEqual(['both', 'both', 'both']);
    expect(JSON.stringify(rows)).not.toMatch(/0x[\da-f]{6}/i);
  });

  test('a heap that grows is a finding', async () => {
    const { report } = await openCase('orders-product', recorder);
    expect(report.findings.map(({ kind }) => kind)).toContain('heap-growth');
  });

  test('a gate on running time warns of a run that sleeps longer, which is slower', async () => {
    const gate = ['diff', caseFile('sleeper', recorder), caseFile('sleeper-long', recorder), '--fail-over', '400'];
    const [usual, strict] = [
      await dotflame([...gate, '--fail-on', 'running']),
      await dotflame([...gate, '--fail-on', 'running,blocked']),
    ];
    expect(usual.exitCode).not.toBe(1);
    expect(usual.stdout + usual.stderr).toMatch(/blocked time grew .* Sleeper\.Pause/);
    expect(strict.exitCode).toBe(1);
    expect(strict.stdout).toMatch(/^Slower .* sleeping in Sleeper\.Pause/);
  });
});

test('threads asleep in native code are blocked where that was measured, and else unknown', async () => {
  const [measured, inferred] = [await openCase('native'), await openCase('native', 'dotnet-trace')];
  expect([measured.report.stateSource, inferred.report.stateSource]).toEqual(['measured', 'inferred']);
  expect(labelsOf(measured.report.blocked)[0]).toBe('Native.AwaitBroker');
  expect(labelsOf(inferred.report.unknown)[0]).toBe('Native.AwaitBroker');
  for (const { report, certain } of [measured, inferred]) {
    expect(valueOf(report.exclusive, 'Native.AwaitBroker')).toBeLessThan(report.total / 20);
    expect(certain.map(({ title }) => title).join()).not.toContain('AwaitBroker');
  }
});

test.each(['burst', 'native', 'oversubscribed'])(
  "in %s, each busy thread's time is within 10% of its own clock",
  async (name) => {
    const { dataset, truth } = await openCase(name);
    const { rows } = runQuery('threads', [dataset], { ...defaultQuery, metric: 'cpu' }, page);
    const busy = truth.clocks.threads.filter(({ cpuMs }) => cpuMs >= 150);
    expect(busy.length).toBeGreaterThan(0);
    for (const { id, cpuMs } of busy)
      expect(Math.abs(rows.find((row) => row.id === String(id)).total / cpuMs - 1)).toBeLessThan(0.1);
  },
);

test.each(['warm-waits', 'warm-waits-net8', 'burst'])(
  "in %s, running time is near the process's processor time",
  async (name) => {
    const { states, processor } = (await openCase(name)).report;
    const ratio = states.running / (processor.cpuMs - processor.profilerMs);
    expect(ratio).toBeGreaterThan(0.8);
    expect(ratio).toBeLessThan(1.2);
  },
);

test('forced collections are named, and the code that was sampled beside them is not blamed', async () => {
  const { report, certain } = await openCase('scan-indexing');
  expect(report.findings[0].title).toMatch(/^Forced collections/);
  expect(certain.map(({ kind }) => kind)).not.toContain('dominant-method');
});

test("native calls of the framework's that have no name are still their caller's work", async () => {
  expect((await openCase('customer-sync-net8')).report.findings[0].title).toContain('ObjectMapper.Copy');
});

test('a method is not blamed with confidence when its threads have far more unknown time', () => {
  const round = 'Main;Post 20e\nMain;Time 8m';
  const profile = drawProfile(Array.from({ length: 100 }, () => round).join('\n'));
  expect(findingsOf(profile)).toMatchObject([
    { kind: 'unknown-time', title: expect.stringMatching(/^Post/) },
    { kind: 'dominant-method', isUncertain: true },
  ]);
});

test("the pool's spinning is shown", async () => {
  expect((await openCase('burst')).certain[0].kind).toBe('spinning');
});

test('more busy threads than cores are a consequence of their work', async () => {
  expect((await openCase('oversubscribed')).report.findings).toMatchObject([
    { kind: 'dominant-method', consequences: [{ kind: 'cpu-starved' }] },
  ]);
});

test('equal bytes of small objects and of buffers get half each', async () => {
  const { allocations } = (await openCase('mix-allocations')).report;
  for (const label of ['Mix.MakeSmall', 'Mix.MakeBuffer'])
    expect(valueOf(allocations.byMethod, label) / allocations.byMethod.total).toBeCloseTo(0.5, 1);
});

test('a method that was compiled just before a crash is named, and one without a name is not blamed', async () => {
  expect((await openCase('latecrash')).report.findings[0].title).toMatch(/^Cpu\.Burn/);
  expect((await openCase('latecrash', 'dotnet-trace')).report.findings).toEqual([]);
});

test.each([
  ['platform-waits.folded', []],
  ['mono-names.folded', [expect.any(String)]],
])('the stacks of %s wait', async (name, running) => {
  const report = runQuery('report', [await openProfile(join(inputs, 'cases', name))], defaultQuery, {});
  expect(labelsOf(report.exclusive)).toEqual(running);
  expect(report.states.unknown).toBe(0);
  expect(report.inclusive.rows.map(({ method }) => method.name).join()).not.toMatch(/ThreadPool/);
});

// Exports of two recordings of one F# program, whose second build has a comment line above its closure.
test('an F# closure that moved by a line is unchanged, main may wait, and tail calls fold', async () => {
  const open = (name: string) => openProfile(join(inputs, 'cases', `${name}.speedscope.json.gz`));
  const runs = [await open('fsharp'), await open('fsharp-moved')];
  const { rows } = runQuery('compare/table', runs, { ...defaultQuery, changeFilter: 'quote@' }, page);
  expect(rows.map(({ presence }) => presence)).toEqual(['both']);
  expect(findingsOf(runs[0]).map(({ kind }) => kind)).toEqual(['dominant-method']);
  const names = (showPlumbing: boolean) =>
    JSON.stringify(runQuery('graph', [runs[0]], { ...defaultQuery, showPlumbing }, {}).methods);
  expect(names(true)).toContain('DispatchTailCalls');
  expect(names(false)).not.toContain('DispatchTailCalls');
});
