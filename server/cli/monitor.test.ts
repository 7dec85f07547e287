import { execa } from 'execa';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import type { Series } from '../contract/schemas/counters.ts';
import { toolDll } from '../testing/dotnet-tools.ts';
import { withService } from '../testing/orders/service.ts';
import { dotflame, dotnet, serve, tempFolder } from '../testing/programs.ts';
import { withReadyWorkload } from '../testing/workload.ts';

interface Line {
  vitals: Record<string, number>;
  symptoms: { kind: string; command: string }[];
  counters: { provider: string; name: string; tags: string; value: number }[];
}

function monitor(pid: number, ...flags: string[]) {
  const child = dotflame(['monitor', '-p', String(pid), '--json', ...flags]);
  const lines: Line[] = [];
  createInterface({ input: child.stdout }).on('line', (line) => lines.push(JSON.parse(line)));
  const valuesOf = (name: string, tags = '') =>
    lines.flatMap(({ counters }) =>
      counters.filter((each) => each.name === name && each.tags === tags).map(({ value }) => value),
    );
  const afterLines = (count: number) => {
    const wanted = lines.length + count;
    return expect.poll(() => lines.length, { timeout: 60_000 }).toBeGreaterThanOrEqual(wanted);
  };
  return { child, lines, valuesOf, afterLines };
}

async function collect(pid: number, file: string, list: string) {
  const flags = [
    '-p',
    String(pid),
    '--counters',
    list,
    '--format',
    file.endsWith('json') ? 'json' : 'csv',
    '-o',
    file,
    '--duration',
    '00:00:12',
  ];
  await execa(dotnet, ['--roll-forward', 'Major', await toolDll('dotnet-counters'), 'collect', ...flags], {
    stdin: 'ignore',
  });
}

const holdsRun = (all: number[], run: number[]) => `,${all.join()},`.includes(`,${run.join()},`);

test.each([
  ['System.Runtime,Workload.Shop', 'c.json', 'dotnet.gc.heap.total_allocated'],
  ['EventCounters\\System.Runtime,Workload.Shop', 'c.csv', 'alloc-rate'],
])('%s agrees with dotnet-counters on the same run, whose %s opens', (list, name, allocated) =>
  withReadyWorkload('spike', async ({ pid }) => {
    const folder = tempFolder();
    // dotnet-counters shares the meters with no tool that came before it. It opens its file at its first reading.
    const collecting = collect(pid, join(folder, name), list);
    await expect.poll(() => existsSync(join(folder, name)), { timeout: 60_000 }).toBe(true);
    const ours = monitor(pid, '--counters', list);
    await collecting;
    // The end of the other tool's session must not end ours.
    await ours.afterLines(2);
    ours.child.kill();
    await ours.child;

    const server = await serve(folder);
    const { counters, vitals }: Record<string, Series[]> = await server
      .get(`api/runtime?snapshot=${name}`)
      .finally(server.stop);
    const theirs = (label: RegExp) => counters.find((series) => label.test(series.name))?.values ?? [];
    const pairs = [
      [ours.valuesOf('shop.orders', 'country=DE'), theirs(/shop.orders \[country=DE/)],
      [ours.valuesOf('shop.order.total', 'Percentile=95'), theirs(/shop.order.total \[Percentile=95/)],
      [ours.valuesOf('shop.stock'), theirs(/shop.stock/)],
      [ours.valuesOf(allocated), theirs(/total_allocated|Allocation Rate/)],
    ];
    for (const [own, other] of pairs) {
      expect(other.length).toBeGreaterThan(3);
      expect(holdsRun(own, other.slice(-3)), `${own} should hold the end of ${other}`).toBe(true);
    }
    expect(ours.valuesOf('shop.stock')[0]).toBe(1234.5);
    expect(readFileSync(join(folder, name), 'utf8')).toContain('1234.5');
    // A provider that is a meter gives no EventCounters, and the other way round.
    expect(ours.valuesOf(allocated === 'alloc-rate' ? 'dotnet.assembly.count' : 'assembly-count')).toEqual([]);
    expect(vitals.map((series) => series.name)).toEqual(expect.arrayContaining(['Processor', 'Memory', 'Allocation']));
  }),
);

test("the program's own meter is found unasked, a recording holds it, and the program's end is no error", async () => {
  const folder = tempFolder();
  const ours = await withReadyWorkload('spike', async ({ pid }) => {
    const watching = monitor(pid);
    await expect.poll(() => watching.valuesOf('shop.stock'), { timeout: 60_000 }).toContain(1234.5);
    await dotflame([
      'record',
      '-p',
      String(pid),
      '--counters',
      'Workload.Shop',
      '--duration',
      '3s',
      '-o',
      join(folder, 'a.nettrace'),
    ]);
    const before = watching.valuesOf('cpu-usage').length;
    await expect.poll(() => watching.valuesOf('cpu-usage').length, { timeout: 60_000 }).toBeGreaterThan(before + 1);
    return { ...watching };
  });
  expect(await ours.child).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('has ended') });

  const server = await serve(folder);
  const { counters }: Record<string, Series[]> = await server
    .get('api/runtime?snapshot=a.nettrace')
    .finally(server.stop);
  expect(counters.find(({ name }) => name === 'shop.order.total [Percentile=99]')).toMatchObject({
    provider: 'Workload.Shop',
    unit: 'EUR',
    values: expect.arrayContaining([64]),
  });
});

test('a gauge that is NaN is called so, and its meter is not taken for a wrong name', () =>
  withReadyWorkload('spike', async ({ pid }) => {
    const ours = monitor(pid, '--counters', 'Workload.Cache,Workload.Missing');
    let notes = '';
    ours.child.stderr.on('data', (text) => (notes += String(text)));
    await expect.poll(() => notes, { timeout: 60_000 }).toContain('Workload.Missing has reported nothing');
    ours.child.kill();
    await ours.child;
    expect(notes.match(/Workload\.Cache.*/g)).toEqual([expect.stringContaining('cache.hit_ratio is NaN')]);
  }));

test("a service's requests are counted as its client counts them, and unanswered ones are the symptom", () =>
  withService({ scenario: 'orders' }, async ({ pid, origin }) => {
    await fetch(`${origin}/quote`);
    const ours = monitor(pid);
    await ours.afterLines(3);
    await Promise.all(Array.from({ length: 30 }, () => fetch(`${origin}/quote`).then((answer) => answer.text())));
    const counted = () =>
      ours.lines.flatMap(({ counters }) => counters).filter(({ tags }) => /quote.*Statistic=count/.test(tags));
    await expect.poll(() => counted().reduce((sum, { value }) => sum + value, 0), { timeout: 30_000 }).toBe(30);
    expect(ours.lines.find(({ vitals }) => vitals.latency)?.vitals.latency).toBeGreaterThan(1);

    const unanswered = new AbortController();
    fetch(`${origin}/never`, { signal: unanswered.signal }).catch(() => {});
    await expect
      .poll(() => ours.lines.at(-1)?.symptoms, { timeout: 60_000 })
      .toMatchObject([{ kind: 'stalled', command: `dotflame stacks -p ${pid}` }]);
    unanswered.abort();
    ours.child.kill();
    await ours.child;
  }));

test.each([
  [['--counters', 'A[b'], 'no list of counters'],
  [['--counters', 'A,'], 'no list of counters'],
  [['--counters', 'A,EventCounters\\A'], 'with and without'],
  [[], 'either -p PID or -n NAME'],
])('monitor %j is refused', async (flags, cause) => {
  expect(await dotflame(['monitor', ...flags])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(cause) });
});
