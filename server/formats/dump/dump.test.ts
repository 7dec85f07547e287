import { execa } from 'execa';
import { copyFileSync, cpSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { releaseBuild, runSdk } from '../../tasks/build.ts';
import { toolDll } from '../../testing/dotnet-tools.ts';
import { recordHeap } from '../../testing/heaps.ts';
import { incidentsCommand, recordDump, runtimes, withIncident } from '../../testing/incidents.ts';
import { cookieFrom, dotflame, dotflameJson, dotnet, serve, tempFolder } from '../../testing/programs.ts';

const isLinux = process.platform === 'linux';
const dotnetDump = async (...words: string[]) =>
  (await execa(dotnet, ['--roll-forward', 'Major', await toolDll('dotnet-dump'), ...words], { stdin: 'ignore' }))
    .stdout;

async function collect(pid: number, type: string) {
  const file = join(tempFolder(), `${type}.dmp`);
  await dotnetDump('collect', '-p', String(pid), '--type', type, '-o', file);
  return file;
}

const countOf = ({ types }, type: string) => types.find(({ name }) => name.endsWith(type))?.count;

test.each(runtimes)("on .NET %i, counts and sizes by type are those of dotnet-dump's dumpheap", async (runtime) => {
  const file = await withIncident('RootScope', runtime, ({ pid }) => collect(pid, runtime > 8 ? 'Full' : 'Heap'));
  const theirs = new Map<string, number[]>();
  const table = await dotnetDump('analyze', file, '-c', 'dumpheap -stat', '-c', 'exit');
  for (const [, count, bytes, type] of table.matchAll(/^\s*[0-9a-f]{8,} +([\d,]+) +([\d,]+) (?!Free)(.*?)\r?$/gm)) {
    const name = type.replaceAll(', ', ',');
    theirs.set(
      name,
      [count, bytes].map((text, at) => Number(text.replaceAll(',', '')) + (theirs.get(name)?.[at] ?? 0)),
    );
  }
  const { types, warnings } = await dotflameJson('heap', file, '-n', '1000', '--json');
  expect([theirs.size > 100, warnings]).toEqual([true, []]);
  expect(new Map(types.map(({ name, count, bytes }) => [name, [count, bytes]]))).toEqual(theirs);
});

test('the owner follows values and sees waste, and neither reaches a visitor, the cache or any output', async () => {
  const folder = tempFolder();
  const [dump, heap] = await withIncident('Values', 10, async ({ pid }) => [
    await recordDump(pid, join(folder, 'a.dmp')),
    await recordHeap(pid, join(folder, 'a.gcdump')),
  ]);
  if (isLinux) expect(statSync(dump).mode & 0o777).toBe(0o600);
  const server = await serve(folder, ['--share', '--host', '127.0.0.1']);
  try {
    const { roots, instances } = await server.get('api/heap/why?snapshot=a.dmp&selected=Customer');
    expect([roots[0].name, roots[0].count]).toEqual(['the static field Values.Customers', 1000]);
    const open = (address: string, more = '') => server.get(`api/dump/object?snapshot=a.dmp&object=${address}${more}`);
    const { fields } = await open(instances[0].address);
    expect(Object.fromEntries(fields.map(({ name, value }) => [name, value]))).toEqual({
      ...{ Country: `"${'Z'.repeat(40)}"`, Orders: '', Password: '"hunter2-SECRET"', Tier: 'Gold', Credit: '12.50' },
      ...{ Since: '2020-02-29 08:00:00', 'Flat.Item1': '3', 'Flat.Item2': '"B"' },
    });
    const orders = await open(fields.find(({ name }) => name === 'Orders').address);
    const items = await open(orders.fields.find(({ name }) => name === '_items').address, '&offset=99');
    expect(items).toMatchObject({
      type: 'long[]',
      length: 100,
      fields: [{ name: '[99]', value: '0' }],
      nextOffset: null,
    });
    expect((await open('0x10')).error.code).toBe('not-found');

    const { strings, collections } = await server.get('api/dump/waste?snapshot=a.dmp');
    expect(strings.rows[0]).toMatchObject({ field: 'Values.Customer.Country', count: 1000, bytes: 999 * 102 });
    expect(collections.rows[0]).toMatchObject({ name: 'List<long>', count: 1000, bytes: 1000 * 99 * 8 });

    const headers = await cookieFrom(server.shareLink);
    const asVisitor = (route: string) => fetch(`${server.url}api/${route}&snapshot=a.dmp`, { headers });
    for (const route of [`dump/object?object=${instances[0].address}`, 'dump/waste?'])
      expect((await asVisitor(route)).status).toBe(403);
    expect((await (await asVisitor('heap?')).json()).objects).toBeGreaterThan(4000);
  } finally {
    await server.stop();
  }
  const cached = readdirSync(server.cache, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  const outputs = [['report'], ['heap', '--why', 'Customer'], ['export', '--format', 'html']].map(
    async ([command, ...flags]) => (await dotflame([command, dump, ...flags], { reject: true })).stdout,
  );
  const files = [heap, ...cached.map((each) => join(each.parentPath, each.name))];
  for (const text of [...(await Promise.all(outputs)), ...files.map((file) => readFileSync(file, 'latin1'))])
    expect(text.replaceAll('\0', '').includes('hunter2')).toBe(false);
});

test.runIf(isLinux)(
  'the ledger of our snapshots is the resident size, and that of other dumps near its private part',
  () =>
    withIncident('UndisposedImages', 10, async ({ pid }) => {
      const resident = (key: string) =>
        1024 * Number(new RegExp(`${key}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
      const ledgerOf = async (file: string) => (await dotflameJson('report', file, '--json')).ledger;
      const live = await ledgerOf(await recordHeap(pid, join(tempFolder(), 'a.gcdump')));
      expect(live.total / resident('VmRSS')).toBeCloseTo(1, 1);
      const [whole, anonymous] = ['VmRSS', 'RssAnon'].map(resident);
      const ours = await recordDump(pid);
      const dumped = await ledgerOf(ours);
      expect(dumped.total / whole).toBeCloseTo(1, 2);
      expect(await dotnetDump('analyze', ours, '-c', 'dumpheap -stat', '-c', 'exit')).toMatch(/Total [\d,]+ objects/);
      for (const type of ['Heap', 'Full']) {
        const { parts } = await ledgerOf(await collect(pid, type));
        const own = parts.filter(({ mechanism }) => !/files|code/.test(mechanism));
        expect(Math.abs(own.reduce((sum, { amount }) => sum + amount, 0) / anonymous - 1), type).toBeLessThan(0.15);
        for (const [largest] of [live.parts, dumped.parts, parts]) expect(largest.mechanism).toBe('native');
      }
    }),
);

test.each(runtimes)('on .NET %i, a heap is read past a thread that has exactly filled its buffer', async (runtime) => {
  const file = await withIncident('FullBuffers', runtime, ({ pid }) => collect(pid, 'Heap'));
  const { stdout, stderr } = await dotflame(['heap', file, '--json']);
  expect(stderr).toBe('');
  expect(countOf(JSON.parse(stdout), 'Int64[]')).toBeGreaterThanOrEqual(300);
});

test('a dump without a heap says so, and one that is cut short gives no heap as whole', async () => {
  const [mini, whole] = await withIncident('Values', 10, async ({ pid }) => [
    await collect(pid, 'Mini'),
    await recordDump(pid),
  ]);
  expect(await dotflame(['heap', mini])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('no heap') });
  expect((await dotflame(['report', mini])).stdout).toContain('This dump holds no heap');
  for (const share of [0.99, 0.5, 0.00001]) {
    const cut = join(tempFolder(), 'cut.dmp');
    copyFileSync(whole, cut);
    truncateSync(cut, Math.round(statSync(whole).size * share));
    expect((await dotflame(['heap', cut])).stderr).toMatch(/cut short|truncated/);
  }
});

test('a dump without a heap calls no lock free, and rules out no deadlock', () =>
  withIncident('ThreadDeadlocks', 10, async ({ pid }) => {
    const look = async () => (await dotflame(['stacks', await collect(pid, 'Mini')])).stdout;
    await expect.poll(look, { timeout: 90_000 }).toContain('held by a thread that this dump does not name');
    expect(await look()).not.toMatch(/is not held|no deadlock was found|No pending async method/);
  }));

test.runIf(isLinux)('a dump of another kind of program, or of another processor, says what it is', async () => {
  const file = await withIncident('Values', 10, ({ pid }) => recordDump(pid));
  const bytes = readFileSync(file);
  const opened = async (changed: Buffer) => {
    writeFileSync(file, changed);
    const { exitCode, stderr } = await dotflame(['heap', file]);
    return `${exitCode} ${stderr}`;
  };
  // The machine in the ELF header.
  const [machine, system] = process.arch === 'x64' ? [183, 'arm64'] : [62, 'x64'];
  expect(await opened(Buffer.from(bytes).fill(machine, 18, 19))).toMatch(
    RegExp(`^65 .*\\.NET 10.* on Linux ${system}`),
  );

  const child = execa('sleep', ['600'], { reject: false });
  try {
    const createdump = join(dirname(incidentsCommand(8)[0]), 'createdump');
    await execa(createdump, ['--full', '--name', file, String(child.pid)]);
    expect(await opened(readFileSync(file))).toMatch(/^65 .*No \.NET runtime is in this dump/);
  } finally {
    child.kill();
  }
});

test.runIf(isLinux)('no runtime is loaded from where a dump says, until the user names that folder', async () => {
  const folder = tempFolder();
  cpSync(dirname(incidentsCommand(8)[0]), folder, { recursive: true });
  const file = await withIncident('Values', [join(folder, 'Incidents')], ({ pid }) => recordDump(pid));
  const env = { NUGET_PACKAGES: tempFolder() };
  expect(await dotflame(['heap', file], { env })).toMatchObject({
    exitCode: 65,
    stderr: expect.stringMatching(/on Linux \w+ \(build [0-9a-f]{40}\), which is not installed.*--symbols/),
  });
  const { stdout } = await dotflame(['heap', file, '--json', '--symbols', folder], { env });
  expect(countOf(JSON.parse(stdout), 'Customer')).toBe(1500);
});

test.runIf(isLinux)('a single-file program gives a dump and a snapshot with fields', async () => {
  const folder = tempFolder();
  await runSdk(
    ...['publish', 'Cases.Incidents', ...releaseBuild, '--self-contained', '--use-current-runtime', '-o', folder],
    ...['-p:PublishSingleFile=true', '-p:UseAppHost=true', '-p:EnableSingleFileAnalyzer=false'],
    ...['--artifacts-path', tempFolder()],
  );
  await withIncident('Values', [join(folder, 'Incidents')], async ({ pid }) => {
    for (const file of [await recordHeap(pid, join(tempFolder(), 'a.gcdump')), await recordDump(pid)]) {
      const { why, warnings } = await dotflameJson('heap', file, '--why', 'Customer', '--json');
      expect([why.roots[0].name, why.roots[0].count, warnings]).toEqual([
        'the static field Values.Customers',
        1000,
        [],
      ]);
    }
  });
});
