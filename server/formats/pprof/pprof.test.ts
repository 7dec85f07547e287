import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Profile, StringTable } from 'pprof-format';
import { expect, test } from 'vitest';
import { parseDatadogName, parsePyroscopeName } from '../../dotnet/agent-names.ts';
import { expectDamageSurvived } from '../../testing/damage.ts';
import { corpus, dotflame, dotflameJson, examples, skipCorpus, tempFolder } from '../../testing/programs.ts';
import { readBytes, stacksOf, warningsOf } from '../../testing/read-text-support.ts';

function shopProfile(firstCpu = 3e6) {
  const strings = new StringTable();
  const text = (value: string) => strings.dedup(value);
  const labels = (...pairs: string[]) =>
    pairs.map((pair) => pair.split('=')).map(([key, value]) => ({ key: text(key), str: text(value) }));
  const frames = ['Program |cg: |fn:Main', 'Cart |cg: |fn:Total', 'Cart |cg: |fn:Tax'];
  const profile = new Profile({
    sampleType: [
      { type: text('cpu'), unit: text('nanoseconds') },
      { type: text('alloc-size'), unit: text('bytes') },
    ],
    function: frames.map((frame, index) => ({
      id: index + 1,
      name: text(`|lm:Shop |ns:Shop |ct:${frame} |fg: |sg:()`),
      filename: text('/src/Shop.cs'),
      startLine: 10 * (index + 1),
    })),
    location: [
      { id: 1, line: [{ functionId: 1, line: 11 }] },
      {
        id: 2,
        line: [
          { functionId: 3, line: 31 },
          { functionId: 2, line: 21 },
        ],
      },
      { id: 3, line: [{ functionId: 2, line: 22 }] },
    ],
    sample: [
      { locationId: [2, 1], value: [firstCpu, 0], label: labels('route=cart', 'region=eu', 'thread id=<1> [#77]') },
      { locationId: [3, 1], value: [1e6, 64], label: labels('route=pay', 'region=eu', 'exception message=secret') },
      { locationId: [1], value: [2e6, 0], label: labels('route=cart', 'region=us') },
    ],
    stringTable: strings,
  });
  return Buffer.from(profile.encode());
}

test('sample types are metrics, labels filter, and inlined frames and lines are kept', async () => {
  const file = join(tempFolder(), 'profile');
  writeFileSync(file, shopProfile());
  const totalOf = async (...flags: string[]) => (await dotflameJson('top', file, '--json', ...flags)).total;
  const choices = [
    '--metric cpu',
    '--metric alloc-size',
    '--metric allocations',
    '--thread 77',
    '--tag route=cart',
    '--tag route=cart --tag region=eu',
    '--tag route=cart --tag route=pay',
  ];
  expect(await Promise.all(choices.map((flags) => totalOf(...flags.split(' '))))).toEqual([6, 64, 64, 3, 5, 3, 6]);
  expect((await dotflame(['top', file, '--tag', 'exception message=secret'])).exitCode).toBe(2);
  expect(await dotflameJson('lines', file, 'Cart.Total', '--json')).toMatchObject({
    file: '/src/Shop.cs',
    lines: [
      { line: 21, inclusive: 3, exclusive: 0 },
      { line: 22, inclusive: 1, exclusive: 1 },
    ],
  });
  const other = join(tempFolder(), 'profile');
  writeFileSync(other, shopProfile(1e6));
  expect((await dotflameJson('top', file, other, '--json', '--tag', 'region=eu')).total).toBe(6);
});

test('it is read in any chunks, negative values are left out with a warning, and damage is survived', () => {
  expect(stacksOf(readBytes(shopProfile(), 7))).toEqual({
    'Shop.Program.Main': 2,
    'Shop.Program.Main;Shop.Cart.Total': 1,
    'Shop.Program.Main;Shop.Cart.Total;Shop.Cart.Tax': 3,
  });
  expect(warningsOf(readBytes(shopProfile(-5)))).toEqual(['negative-values']);
  expectDamageSurvived(shopProfile());
});

test("the agents' names become the runtime's", () => {
  const names = [
    'Shop.Api!Cart.<>c__DisplayClass9_0<T>.<Load>b__0',
    'System.Collections.Generic!Dictionary<TKey, TValue>..ctor',
    'System.Runtime.CompilerServices!AsyncTaskMethodBuilder.Start<!<Invoke>d__9>',
    'Shop!Cart.System.IDisposable.Dispose',
  ];
  expect(names.map((name) => parsePyroscopeName(name, 'Shop')?.name)).toEqual([
    'Shop.Api.Cart+<>c__DisplayClass9_0.<Load>b__0',
    'System.Collections.Generic.Dictionary`2..ctor',
    'System.Runtime.CompilerServices.AsyncTaskMethodBuilder.Start',
    'Shop.Cart.System.IDisposable.Dispose',
  ]);
  expect(parseDatadogName('|lm:Shop |ns:Shop |ct:Cart.<Pay>d__1 |fn:MoveNext')).toEqual({
    module: 'Shop',
    name: 'Shop.Cart+<Pay>d__1.MoveNext',
    signature: '',
  });
});

test.each([
  ['sync-over-async.nettrace', '--state blocked'],
  ['shop-service.nettrace', '--state running'],
  ['shop-allocations.nettrace', '--metric allocations'],
])('our own export of %s with %s comes back the same', async (name, flags) => {
  const [source, file] = [join(examples, name), join(tempFolder(), 'a.pb.gz')];
  await dotflame(['export', source, '--format', 'pprof', '-o', file, ...flags.split(' ')]);
  const rowsOf = async (...given: string[]) => {
    const { rows } = await dotflameJson('top', ...given, '--json', '-n', '1000');
    return new Map<string, number[]>(
      rows.map((row: Record<string, never>) => [
        `${row.module}!${row.name}${row.signature}`,
        [row.inclusive, row.exclusive],
      ]),
    );
  };
  const [before, after] = [await rowsOf(source, ...flags.split(' ')), await rowsOf(file)];
  expect([...after.keys()].sort()).toEqual([...before.keys()].sort());
  // Values are whole nanoseconds or bytes.
  const worst = Math.max(
    ...[...before].flatMap(([key, values]) => values.map((value, at) => Math.abs(value - (after.get(key)?.[at] ?? 0)))),
  );
  expect(worst).toBeLessThan(name.includes('alloc') ? 50 : 0.001);
});

test.skipIf(skipCorpus)("Pyroscope's profiles have the expected totals and hottest leaves", async () => {
  const expected = JSON.parse(readFileSync(join(corpus, 'expected', 'pprof.json'), 'utf8'));
  for (const path of Object.keys(expected)) {
    for (const { type, unit, total, topLeaf } of expected[path]) {
      const top = await dotflameJson('top', join(corpus, path), '--json', '--metric', type);
      const scale = unit === 'nanoseconds' ? 1e6 : 1;
      expect(top.total * scale).toBeCloseTo(total, 0);
      if (topLeaf)
        expect([top.rows[0].name, Math.round(top.rows[0].exclusive * scale)]).toEqual([
          topLeaf[0].replace('!.', '').replace('!', '.'),
          topLeaf[1],
        ]);
    }
  }
});

test('a profile of processor time is not taken to have measured that nothing waited', async () => {
  const file = join(tempFolder(), 'profile');
  writeFileSync(file, shopProfile());
  const { blocked, warnings } = await dotflameJson('diff', file, join(examples, 'sync-over-async.nettrace'), '--json');
  expect([blocked, warnings.filter((text: string) => text.includes('blocked'))]).toEqual([undefined, []]);
});
