import { zipSync } from 'fflate';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { exportFormatNames } from '../contract/export-formats.ts';
import { corpus, dotflame, dotflameJson, examples, skipCorpus, tempFolder } from '../testing/programs.ts';

const [before, after] = ['before', 'after'].map((name) => join(examples, `heap-${name}.gcdump`));
const product = 'Workload.Service.Faulty.Product';
const trace = join(examples, 'shop-service.nettrace');

function written(name, bytes) {
  const file = join(tempFolder(), name);
  writeFileSync(file, bytes);
  return file;
}

describe.skipIf(skipCorpus)('the corpus', () => {
  const expected = skipCorpus ? {} : JSON.parse(readFileSync(join(corpus, 'expected', 'gcdump.json'), 'utf8'));

  test.each(Object.keys(expected))('%s has the expected totals and types', async (name) => {
    const { bytes, objects, reachableBytes, types } = expected[name];
    const heap = await dotflameJson('heap', join(corpus, name), '-n', '100', '--json');
    expect(heap).toMatchObject({ bytes, objects, unreachableBytes: bytes - reachableBytes, warnings: [] });
    for (const type of types) {
      // The expected values keep PerfView's classes of large arrays apart. Each is a part of its merged row.
      const [merged, sizeClass] = type.name.split(' (Bytes > ');
      const row = heap.types.find(({ name }) => name === merged);
      if (!sizeClass) expect(row).toMatchObject(type);
      else for (const column of ['count', 'bytes', 'retainedBytes']) expect(row[column]).toBeGreaterThan(type[column]);
    }
  });

  test("Mono's types match between two snapshots, although their modules are addresses", async () => {
    const [first, second] = ['first', 'second'].map((name) => join(corpus, 'gcdump', `mono-${name}.gcdump`));
    const { types } = await dotflameJson('heap', second, '--base', first, '--json');
    expect(types).toContainEqual(
      expect.objectContaining({ name: 'System.String', countChange: 56, bytesChange: 6840 }),
    );
  });
});

test("the example's leak is named by its type and root, and not as byte[]", async () => {
  const { findings, types } = await dotflameJson('heap', after, '--base', before, '--json');
  expect(findings).toMatchObject([
    { kind: 'static-collection', type: product, root: 'the static field OrderService.Products', isUncertain: false },
  ]);
  expect(types[0]).toMatchObject({ name: 'System.Byte[]', displayName: 'byte[]', countChange: 300 });
  expect(await dotflameJson('heap', before, '--base', after, '--json')).toMatchObject({
    findings: [],
    warnings: [expect.stringContaining('swap them')],
  });
});

test('--why takes any name that means one type', async () => {
  const { why } = await dotflameJson('heap', after, '--why', 'Product', '--json');
  expect(why).toMatchObject({
    subject: { count: 400, type: { name: product } },
    roots: [{ name: 'the static field OrderService.Products', count: 400 }],
    referents: { rows: [{ type: { label: 'byte[]' }, references: 400 }] },
  });
  expect(why.instances[0]).toMatchObject({ retainedBytes: why.subject.retainedBytes / 400 });
  expect((await dotflame(['heap', after, '--why', product])).stdout).toMatch(
    /the static field OrderService.Products\n +→ ConcurrentDictionary<Guid, Product> → Product\n/,
  );
  expect(await dotflame(['heap', after, '--why', 'Nothing'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('has no type "Nothing"'),
  });
});

test('diff prints the finding, and gates on growth', async () => {
  const grown = await dotflame(['diff', before, after, '--fail-over', '10']);
  expect([grown.exitCode, grown.stdout]).toEqual([1, expect.stringContaining('1. Product grew by 300 objects')]);
  for (const passing of [
    [before, after, '--fail-over', '400'],
    [after, after, '--fail-over', '0'],
    [before, after],
  ])
    expect((await dotflame(['diff', ...passing])).exitCode).toBe(0);
  expect((await dotflame(['diff', before, after, '--markdown'])).stdout).toContain('| `byte[]` | 2,219 | +300 |');
  expect(await dotflameJson('diff', before, after, '--json')).toMatchObject({ unit: 'bytes', failOverPercent: null });
});

test('a heap and a trace are not compared, and a filter is not ignored', async () => {
  for (const [given, message] of [
    [['diff', before, trace], 'holds no heap'],
    [['diff', trace, after], 'holds no heap'],
    [['heap', trace], 'holds no heap'],
    [['diff', before, after, '--just-my-code'], 'compared whole'],
  ] as const)
    expect(await dotflame([...given])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
});

test('report, top and every export take a heap, and agree with the heap command', async () => {
  const { bytes, types } = await dotflameJson('heap', after, '-n', '1000', '--json');
  const { retainedBytes } = types.find(({ name }) => name === product);
  const top = await dotflameJson('top', after, '--inclusive', '--filter', product, '--json');
  expect(top.total).toBe(bytes);
  expect(top.rows).toContainEqual(expect.objectContaining({ name: product, inclusive: retainedBytes }));
  const { rows } = await dotflameJson('top', after, '--group', 'assembly', '--inclusive', '--json');
  expect(rows.map(({ name }) => name)).toContain('Workload.Service');
  expect((await dotflame(['report', after])).stdout).toMatch(/## The whole heap[^#]*`byte\[\]` \| 2,219/);
  for (const format of exportFormatNames)
    expect([format, (await dotflame(['export', after, '--format', format])).exitCode]).toEqual([format, 0]);
  const stacks = (await dotflame(['export', after, '--format', 'collapsed'])).stdout.split('\n');
  expect(stacks.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0)).toBe(bytes);
});

test('a zipped or misnamed heap is the same, and a cut one is refused', async () => {
  const bytes = readFileSync(after);
  const whole = await dotflameJson('heap', after, '--json');
  for (const file of [
    written('a.gcdump.zip', zipSync({ 'a.gcdump': bytes })),
    written('a.gcdump.gz', gzipSync(bytes)),
    written('a.bin', bytes),
  ])
    expect(await dotflameJson('heap', file, '--json')).toEqual(whole);
  expect(await dotflame(['heap', written('cut.gcdump', bytes.subarray(0, 1e6))])).toMatchObject({
    exitCode: 65,
    stderr: expect.stringContaining('truncated'),
  });
});
