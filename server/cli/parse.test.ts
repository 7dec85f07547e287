import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { dotflame, dotflameJson, isWindows, shopStacks, tempFolder, writeDtp } from '../testing/programs.ts';

let shop: string;
beforeAll(async () => {
  shop = await writeDtp(join(tempFolder(), 'shop.dtp'), shopStacks, '--tracing', '--family');
});

test('parse writes the raw profile', async () => {
  const { snapshot, threadRoots, callTree, hotspots } = await dotflameJson('parse', shop, '--stdout');
  expect(snapshot).toEqual({
    path: shop,
    format: 'dtp',
    payloadType: 'tracing',
    timeUnit: 'milliseconds',
    threadCount: 2,
    nodeCount: 10,
    warnings: [],
  });
  expect(threadRoots).toMatchObject([
    { name: 'Main', inclusiveTime: 820 },
    { name: 'Mailer', inclusiveTime: 180 },
  ]);
  expect(callTree).toMatchObject({ name: '<root>', kind: 'root', inclusiveTime: 1000, callCount: null });
  expect(callTree.children[0]).toMatchObject({ id: threadRoots[0].id, kind: 'thread', threadName: 'Main' });
  expect(callTree.children[0].children[0].children).toMatchObject([
    { name: 'Shop.Cart.Total', kind: 'method', inclusiveTime: 650, exclusiveTime: 200, callCount: 40 },
    { name: 'Shop.Cart.Total', inclusiveTime: 70, children: [{ name: '[Garbage collection]', kind: 'special' }] },
  ]);
  expect(hotspots.inclusive.filter(({ name }) => name === 'Shop.Cart.Total')).toEqual([
    {
      name: 'Shop.Cart.Total',
      module: 'Shop',
      signature: '(int32)',
      inclusiveTime: 650,
      exclusiveTime: 300,
      callCount: 47,
    },
    {
      name: 'Shop.Cart.Total',
      module: 'Shop',
      signature: '(class System.String)',
      inclusiveTime: 70,
      exclusiveTime: 50,
      callCount: 2,
    },
  ]);
  expect(hotspots.exclusive.map(({ name }) => name)).not.toContain('[Garbage collection]');
});

test('--max-depth and --min-percent cut only the tree; --top and --filter only the hotspots', async () => {
  const cut = await dotflameJson('parse', shop, '--max-depth', '2', '--min-percent', '20');
  expect(cut.callTree.children).toMatchObject([
    { name: 'Main', children: [{ name: 'Shop.Program.Main', children: [] }] },
  ]);
  expect(cut.hotspots.exclusive).toHaveLength(6);
  const few = await dotflameJson('parse', shop, '--top', '1', '--filter', 'mail');
  expect(few.hotspots.exclusive).toMatchObject([{ name: 'Shop.Mail.Send' }]);
  expect(few.callTree.children).toHaveLength(2);
});

test('--out writes a file, but never over a snapshot', async () => {
  const out = join(tempFolder(), 'out.json');
  for (let run = 0; run < 2; run++) expect((await dotflame(['parse', shop, '--out', out])).exitCode).toBe(0);
  expect(JSON.parse(readFileSync(out, 'utf8')).callTree.inclusiveTime).toBe(1000);
  for (const target of [shop, `${shop}.0000`]) {
    const before = readFileSync(target);
    expect((await dotflame(['parse', shop, '--out', target])).exitCode).toBe(2);
    expect(readFileSync(target)).toEqual(before);
  }
});

test('--out - is standard output', async () => {
  expect(JSON.parse((await dotflame(['parse', shop, '--out', '-'])).stdout).callTree.inclusiveTime).toBe(1000);
});

test.skipIf(isWindows)('--out writes through a link', async () => {
  const [target, link] = ['target.json', 'link.json'].map((name) => join(tempFolder(), name));
  writeFileSync(target, '');
  symlinkSync(target, link);
  await dotflame(['parse', shop, '--out', link]);
  expect(JSON.parse(readFileSync(target, 'utf8')).callTree.inclusiveTime).toBe(1000);
});

test('each failure is one line on stderr, with its exit code', async () => {
  const damaged = join(tempFolder(), 'damaged.dtp');
  writeFileSync(damaged, Buffer.from('\xeeGDTPF and then nothing of use', 'latin1'));
  const noDotnet = { DOTFLAME_DOTNET: join(tempFolder(), 'dotnet'), DOTFLAME_CACHE_DIR: tempFolder() };
  const cases = [
    [['parse'], {}, 2, /missing required argument/],
    [['parse', shop, '--top', 'many'], {}, 2, /whole number/],
    [['parse', shop, '--stdout', '--out', 'x'], {}, 2, /cannot be used with/],
    [['pasre'], {}, 2, /neither a folder nor a command/],
    [['parse', 'absent.dtp'], {}, 65, /absent\.dtp/],
    [['parse', damaged], {}, 65, /\w/],
    [['parse', shop], noDotnet, 69, /install the runtime from https:\/\/dot\.net/],
  ] as const;
  for (const [commandArguments, env, exitCode, message] of cases) {
    const result = await dotflame([...commandArguments], { env });
    expect(result).toMatchObject({ exitCode, stdout: '', stderr: expect.stringMatching(message) });
    expect(result.stderr).toMatch(/^dotflame: [^\n]+$/);
  }
});
