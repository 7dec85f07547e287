import { zipSync } from 'fflate';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { EtlWriter, shopTrace } from '../../testing/etl.ts';
import {
  corpus,
  dotflame,
  dotflameJson,
  inputs,
  serve,
  skipCorpus,
  tempFolder,
  writeDtp,
} from '../../testing/programs.ts';

function write(name: string, bytes: Uint8Array) {
  const file = join(tempFolder(), name);
  writeFileSync(file, bytes);
  return file;
}
const stacksOf = async (file: string, ...flags: string[]) =>
  (await dotflame(['export', file, '--format', 'collapsed', ...flags])).stdout
    .replace(/Shop!Shop\.|\(\w*\)/g, '')
    .split('\n')
    .sort();

test.each([4, 8] as const)(
  'keys, halves and context switches give the stacks and times, with pointers of %i',
  async (width) => {
    const file = write('shop.bin', shopTrace(width));
    expect(await stacksOf(file, '--metric', 'cpu')).toEqual([
      '[ntdll];Program.Main 2000',
      '[ntdll];Program.Main;Cart.Total 2000',
      '[ntdll];Program.Main;Cart.Total;[ntdll];[ntoskrnl] 4000',
    ]);
    expect(await stacksOf(file, '--state', 'blocked')).toEqual(['[ntdll];Program.Main;Mail.Send;[waiting] 20000']);
    expect(await stacksOf(file, '--state', 'preempted')).toEqual(['[ntdll];Program.Main;Cart.Total;[preempted] 5000']);
    expect(await stacksOf(file, '--metric', 'exceptions')).toEqual(['[ntdll];Program.Main;Cart.Total 1']);
  },
);

test("the decoder's tests damage this same trace", () => {
  expect(readFileSync(join(inputs, 'cases', 'shop.etl')).equals(shopTrace(8))).toBe(true);
});

test('the busiest .NET process that is no profiler is shown, and any other on request', async () => {
  const file = write('shop.etl', shopTrace(8));
  const totalOf = async (...flags: string[]) => (await dotflameJson('top', file, '--json', ...flags)).total;
  const choices = [[], ['--process', 'perfview'], ['--process', '30'], ['--process', 'all'], ['--thread', '30/31']];
  expect(await Promise.all(choices.map((flags) => totalOf(...flags)))).toEqual([8, 12, 12, 32, 12]);
  expect((await dotflameJson('parse', file)).callTree.inclusiveTime).toBe(57);
  expect(await dotflame(['top', file, '--process', 'Shoe'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('Shop.exe (10)'),
  });
  expect((await dotflameJson('top', file, write('again.etl', shopTrace(4)), '--json')).total).toBe(16);
});

test('the sessions in a .diagsession, or beside each other in a zip, are one trace', async () => {
  const kernel = new EtlWriter().process(10, 'Shop.exe', 11).sample(1, 11, 0x1010).toBuffer();
  const user = new EtlWriter().module(10, 1, 'Shop.dll').method(10, 1, 0x1000, 'Shop.Program::Main()').toBuffer();
  const session = write(
    'a.diagsession',
    zipSync({ 'metadata.xml': Buffer.from('<a/>'), 'A/sc.etl': kernel, 'B/other.etl': user }),
  );
  const unmerged = write(
    'a.etl.zip',
    zipSync({ 'a.kernel.etl': kernel, 'a.etl': user, 'LogFile.txt': Buffer.from('Started') }),
  );
  for (const file of [session, unmerged]) expect(await stacksOf(file)).toEqual(['Program.Main 1000']);
  expect((await dotflame(['top', write('two.zip', zipSync({ 'a.etl': kernel, 'b.etl': kernel }))])).stderr).toContain(
    'holds 2 snapshots',
  );
});

test('a method is the same one in a .dtp', async () => {
  const dtp = await writeDtp(
    join(tempFolder(), 'a.dtp'),
    'Main;Shop!Shop.Program.Main();Shop!Shop.Cart.Total(int32) 50 5',
  );
  const { methods } = await dotflameJson('diff', dtp, write('a.etl', shopTrace(8)), '--json');
  const totals = methods.filter(({ name }: { name: string }) => name === 'Shop.Cart.Total');
  expect(totals).toMatchObject([{ before: 50, after: 6 }]);
});

describe.skipIf(skipCorpus)('real traces', () => {
  const expected = skipCorpus ? {} : JSON.parse(readFileSync(join(corpus, 'expected', 'etl.json'), 'utf8'));

  test.each(Object.keys(expected))('%s has the expected samples and events', async (path) => {
    const { cpuSamples, samplesByProcess, allocationTicks, methodLoads } = expected[path];
    const server = await serve(join(corpus, 'etl'));
    const ask = (route: string, process: string) =>
      server.get(`api/${route}?snapshot=${path.slice(4)}&process=${process}`);
    try {
      const { metrics, processes } = await ask('summary', 'all');
      const countOf = (id: string) => metrics.find(({ name }: { name: string }) => name === id).count;
      expect([countOf('time'), countOf('allocations')]).toEqual([cpuSamples, allocationTicks]);
      for (const [name, samples] of Object.entries(samplesByProcess)) {
        const { description, metrics: own } = await ask('summary', /\((\d+)\)$/.exec(name)?.[1] as string);
        expect([`${description.program} (${description.processId})`, own[0].count]).toEqual([name, samples]);
      }
      let compiled = 0;
      for (const { id, isDotNet } of processes.busiest) if (isDotNet) compiled += (await ask('runtime', id)).jit.count;
      // Where a compilation failed, it began and loaded nothing.
      expect(compiled - methodLoads).toBeOneOf([0, 1]);
    } finally {
      await server.stop();
    }
  });

  test("PerfView's trace opens on the test program, with the GCs of TraceEvent's baseline", async () => {
    const report = await dotflameJson('report', join(corpus, 'etl', 'net.4.5.2.x64.etl.zip'), '--json');
    expect(report.findings[0].title).toMatch(/^Program.Main takes .* mostly in DateTime.Now/);
    // The 264th is PerfView's own.
    expect(JSON.stringify(report.gc)).toContain('263');
  });

  test("a filtered trace's stale keys give no stacks", async () => {
    const file = join(corpus, 'etl', 'filtrace-etw.etl');
    const { total, warnings } = await dotflameJson('top', file, '--json');
    expect([total, warnings[0]]).toEqual([139, expect.stringContaining('lost the definitions of its stacks')]);
    expect((await stacksOf(file, '--raw')).join()).not.toContain('[ntoskrnl];[ntdll];[kernel32]');
  });
});
