import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mergeDatasets } from '../model/merge.ts';
import { drawProfile } from '../testing/drawn-profile.ts';
import { dotflame, dotflameJson, examples, serve, tempFolder } from '../testing/programs.ts';
import { committedRecording } from '../testing/recordings.ts';

type Rows = { total: number; rows: { name: string; signature: string; exclusive: number }[] };

test('merged snapshots hold the sum of each method', async () => {
  const folder = tempFolder();
  const files = ['gate-base', 'gate-slow', 'gate-rerun'].map((name) => committedRecording(name, folder));
  const top = (...paths: string[]): Promise<Rows> =>
    dotflameJson('top', ...paths, '--json', '--state', 'all', '-n', '1000');
  const [merged, ...parts] = await Promise.all([top(...files, files[0]), ...files.map((file) => top(file))]);
  expect(merged.total).toBeCloseTo(
    parts.reduce((sum, { total }) => sum + total, 0),
    3,
  );
  for (const { name, signature, exclusive } of merged.rows.slice(0, 5)) {
    const own = parts.flatMap(({ rows }) => rows).filter((row) => row.name === name && row.signature === signature);
    expect(exclusive, name).toBeCloseTo(
      own.reduce((sum, row) => sum + row.exclusive, 0),
      3,
    );
  }
});

test('a merge knows for how much of its time awaits were recorded', () => {
  const [sliced, whole] = [drawProfile('A 1000', { awaitsShare: 0.2 }), drawProfile('A 3000')];
  expect(mergeDatasets([sliced, whole]).description.awaitsShare).toBeCloseTo(0.8);
  expect(mergeDatasets([whole, whole]).description.awaitsShare).toBeUndefined();
});

test('requests, awaits and processor time survive a merge, which has a URL', async () => {
  const folder = tempFolder();
  for (const name of ['a', 'b']) cpSync(join(examples, 'orders-service.nettrace.gz'), join(folder, `${name}.nettrace`));
  const server = await serve(folder);
  try {
    const ask = (route: string) =>
      Promise.all(['a.nettrace', 'a.nettrace|b.nettrace'].map((path) => server.get(`api/${route}?snapshot=${path}`)));
    const [one, both] = await ask('summary');
    expect([both.description.mergedCount, both.hasEvents, both.stateSource]).toEqual([2, false, 'measured']);
    expect(both.metrics.map(({ name }: { name: string }) => name)).toEqual(
      one.metrics.map(({ name }: { name: string }) => name),
    );
    for (const [at, { name, total }] of one.metrics.entries())
      expect(both.metrics[at].total / total, name).toBeCloseTo(2, 1);
    const [few, many] = await ask('requests');
    expect(many.routes).toMatchObject(
      few.routes.map(({ name, count, max }: { name: string; count: number; max: number }) => ({
        name,
        count: 2 * count,
        max: max && expect.closeTo(max, 3),
      })),
    );
    expect((await server.get('api/summary?snapshot=a.nettrace|../b.nettrace')).error.code).toBe('not-found');
  } finally {
    await server.stop();
  }
});

test('heaps are not merged', async () => {
  const heaps = ['before', 'after'].map((name) => join(examples, `heap-${name}.gcdump`));
  expect(await dotflame(['top', ...heaps])).toMatchObject({
    exitCode: 65,
    stderr: expect.stringContaining('do not add up'),
  });
});
