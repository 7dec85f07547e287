import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { openDatasets } from '../engine/open-datasets.ts';
import { drawProfile } from '../testing/drawn-profile.ts';
import {
  dotflame,
  isWindows,
  serve,
  shopStacks,
  tempFolder,
  wrappedDotnet,
  writeDtp,
  writeRandomDtp,
} from '../testing/programs.ts';
import { Cache } from './cache.ts';
import { Decodes } from './decodes.ts';
import { inspect, type Snapshot } from './snapshot.ts';
import { loadDataset } from './stored-dataset.ts';
import { WriteWatch } from './writing.ts';

const folder = tempFolder();
const shop = join(folder, 'shop.dtp');
beforeAll(() => writeDtp(shop, shopStacks));

async function serveShop(env: Record<string, string>) {
  const server = await serve(folder, [], env);
  onTestFinished(server.stop);
  return server;
}
const entriesIn = (cache: string) => readdirSync(cache).filter((name) => name.startsWith('entry-'));
const hotspots = 'api/hotspots?snapshot=shop.dtp';

describe.skipIf(isWindows)('with a stand-in in front of dotnet', () => {
  test('fifty requests run one decode, and a corrupt entry one more', async () => {
    const runs = join(tempFolder(), 'runs');
    const env = { DOTFLAME_DOTNET: wrappedDotnet(`echo >> "${runs}"`), DOTFLAME_CACHE_DIR: tempFolder() };
    for (const expectedRuns of [1, 2]) {
      const server = await serveShop(env);
      const answers = await Promise.all(Array.from({ length: 50 }, () => server.get(hotspots)));
      expect(new Set(answers.map(({ total }) => total))).toEqual(new Set([1000]));
      expect(readFileSync(runs, 'utf8')).toHaveLength(expectedRuns);

      const columns = join(server.cache, readdirSync(server.cache)[0], 'profile.bin');
      writeFileSync(
        columns,
        readFileSync(columns).map((byte, index, all) => (index === all.length - 40 ? byte ^ 1 : byte)),
      );
    }
  });

  test.each([
    ['crashes', 'exit 134', /crashed \(exit code 134\)/],
    ['is killed', 'kill -9 $$', /was killed \(SIGKILL\)/],
    ['hangs', 'exec sleep 100', /no sign of life/],
  ])('a decoder that %s gives an error, and Retry opens the snapshot', async (_, fault, message) => {
    const broken = join(tempFolder(), 'broken');
    writeFileSync(broken, '');
    const server = await serveShop({
      DOTFLAME_DOTNET: wrappedDotnet(`[ -e "${broken}" ] && ${fault}`),
      DOTFLAME_DECODER_SILENCE_SECONDS: '5',
    });
    expect((await server.get(hotspots)).error).toEqual({
      code: 'decoder-failed',
      message: expect.stringMatching(message),
    });
    expect(readdirSync(server.cache)).toEqual([]);
    rmSync(broken);
    await fetch(`${server.url}api/retry?snapshot=shop.dtp`, { method: 'POST' });
    expect((await server.get(hotspots)).total).toBe(1000);
  });

  test('a full disk is forgotten once it has been freed', async () => {
    const full = join(tempFolder(), 'full');
    writeFileSync(full, '{"error":{"code":"disk-full","message":"Full."}}\n');
    const server = await serveShop({ DOTFLAME_DOTNET: wrappedDotnet(`cat "${full}" && exit 1`) });
    expect((await server.get(hotspots)).error.code).toBe('disk-full');
    rmSync(full);
    expect((await server.get(hotspots)).total).toBe(1000);
  });

  test('a file that changes during its decode is not cached', async () => {
    const [file, cache] = [await writeDtp(join(tempFolder(), 'x.dtp'), shopStacks), tempFolder()];
    const result = await dotflame(['parse', file], {
      env: { DOTFLAME_DOTNET: wrappedDotnet(`touch "${file}"`), DOTFLAME_CACHE_DIR: cache },
    });
    expect([result.exitCode, result.stderr, readdirSync(cache)]).toEqual([
      65,
      expect.stringContaining('changed while it was read'),
      [],
    ]);
  });
});

test('two instances share one cache, and either survives its clearing', async () => {
  const env = { DOTFLAME_CACHE_DIR: tempFolder() };
  const servers = [await serveShop(env), await serveShop(env)];
  const totals = async () =>
    (await Promise.all(servers.map((server) => server.get(hotspots)))).map(({ total }) => total);
  expect(await totals()).toEqual([1000, 1000]);
  expect(entriesIn(env.DOTFLAME_CACHE_DIR)).toHaveLength(1);
  await dotflame(['cache', '--clear'], { env });
  expect(await totals()).toEqual([1000, 1000]);
});

/** Results are stored after they have been sent. */
const patiently = { timeout: 60_000 };

test("a large profile's first screen is kept, and a damaged answer is worked out again", async () => {
  const large = tempFolder();
  await writeRandomDtp(join(large, 'x.dtp'), 200_000);
  const server = await serve(large);
  onTestFinished(server.stop);
  const graph = 'api/graph?snapshot=x.dtp';
  const computed = await server.get(graph);
  const entry = join(server.cache, readdirSync(server.cache)[0]);
  const kept = () => readFileSync(join(entry, 'answer-graph-0'), 'utf8');
  const sound = await vi.waitFor(kept, patiently);
  expect(await server.get(graph)).toEqual(computed);

  writeFileSync(join(entry, 'answer-graph-0'), sound.replace('"total":', '"total":9'));
  expect(await server.get(graph)).toEqual(computed);
  await expect.poll(kept, patiently).toBe(sound);
  expect((await server.get(`${graph}&thread=1`)).total).toBeLessThan(computed.total);
  expect(kept()).toBe(sound);
});

test("a large comparison's first screen is kept for each base apart", async () => {
  const large = tempFolder();
  for (const [name, nodes] of Object.entries({ x: 200_000, y: 2000, z: 3000 }))
    await writeRandomDtp(join(large, `${name}.dtp`), nodes);
  const server = await serve(large);
  onTestFinished(server.stop);
  const compared = () =>
    Promise.all(
      ['y', 'z'].map((base) =>
        server.get(`api/compare/table?snapshot=x.dtp&base=${base}.dtp&offset=0&limit=30&folded=true`),
      ),
    );
  const computed = await compared();
  expect(computed[0]).not.toEqual(computed[1]);
  const files = () => readdirSync(server.cache, { recursive: true, encoding: 'utf8' });
  await expect.poll(() => files().filter((file) => file.includes('answer-compare')), patiently).toHaveLength(2);
  expect(await compared()).toEqual(computed);
});

test('a prefetch does not decode a file that is being written', async () => {
  const server = await serve(tempFolder());
  onTestFinished(server.stop);
  writeFileSync(join(server.folder, 'x.folded'), 'Main;Work 1\n');
  const answer = await fetch(`${server.url}api/graph?snapshot=x.folded`, { headers: { purpose: 'prefetch' } });
  expect(await answer.text()).toContain('still being written');
  expect(entriesIn(server.cache)).toEqual([]);
});

test('the cache keeps to its limit, and clearing it spares what is not its own', async () => {
  const env = { DOTFLAME_CACHE_DIR: tempFolder(), DOTFLAME_CACHE_MB: '0.000001' };
  const bystander = join(env.DOTFLAME_CACHE_DIR, 'a.folded');
  writeFileSync(bystander, 'Main;Work 1\n');
  for (const file of [shop, bystander]) expect((await dotflame(['parse', file], { env })).exitCode).toBe(0);
  expect((await dotflame(['cache'], { env })).stdout).toMatch(/1 snapshot, \d+ B/);
  expect((await dotflame(['cache', 'clear'], { env })).stdout).toContain('0 snapshots');
  expect(existsSync(bystander)).toBe(true);
});

async function smallSnapshots(count: number) {
  const files = Array.from({ length: count }, () => join(tempFolder(), 'x.folded'));
  for (const file of files) writeFileSync(file, 'Main;Work 1\n');
  return (await Promise.all(files.map((file) => inspect(file, 'x.folded')))).flat();
}

test('a decode measures the cache only when it may be full', async () => {
  const cache = new Cache(tempFolder());
  const [first, ...others] = await smallSnapshots(3);
  await new Decodes(cache).ensure(first);
  const measuring = vi.spyOn(cache, 'entries');
  for (const snapshot of others) await new Decodes(cache).ensure(snapshot);
  expect([measuring.mock.calls.length, entriesIn(cache.folder).length]).toEqual([0, 3]);
});

test('the halves of a comparison that is larger than the cache do not push each other out', async () => {
  const decodes = new Decodes(new Cache(tempFolder(), 1));
  const [old, ...pair] = await smallSnapshots(3);
  for (const snapshot of [old, ...pair]) await decodes.ensure(snapshot);
  expect([old, ...pair].map((each) => decodes.stateOf(each).state)).toEqual(['new', 'ready', 'ready']);
  expect(await decodes.withEntries(await smallSnapshots(3), (entries) => entries.map(loadDataset))).toHaveLength(3);
});

test.skipIf(isWindows)('only an entry that is damaged is removed', async () => {
  const decodes = new Decodes(new Cache(tempFolder()));
  const pair = await smallSnapshots(2);
  const [sound, other] = await Promise.all(pair.map((each) => decodes.ensure(each)));
  const load = () => decodes.withEntries(pair, (entries) => entries.map(loadDataset));
  for (const entry of [sound, other]) writeFileSync(join(entry, 'mark'), '');
  const marks = () => [sound, other].map((entry) => existsSync(join(entry, 'mark')));

  // A link to itself makes the read fail for a reason that is not the content's.
  const checksum = join(other, 'checksum');
  rmSync(checksum);
  symlinkSync(checksum, checksum);
  await expect(load()).rejects.toThrow('ELOOP');
  expect(marks()).toEqual([true, true]);
  rmSync(checksum);
  expect([(await load()).length, marks()]).toEqual([2, [true, false]]);
});

test('a lack of memory is one sentence, whether in the decoder or in loading', async () => {
  const file = join(tempFolder(), 'x.folded');
  const stacks = Array.from({ length: 100_000 }, (_, index) => `Main;Shop.Cart.${'Total'.repeat(100)}${index} 1\n`);
  writeFileSync(file, stacks.join(''));
  const env = { DOTFLAME_CACHE_DIR: tempFolder() };
  const starved = () => dotflame(['top', file], { env: { ...env, NODE_OPTIONS: '--max-old-space-size=40' } });
  const refusal = { exitCode: 65, stderr: expect.stringMatching(/^[^\n]*not enough memory[^\n]*$/) };
  expect(await starved()).toMatchObject(refusal);
  await dotflame(['top', file], { env });
  expect(await starved()).toMatchObject(refusal);
  expect(entriesIn(env.DOTFLAME_CACHE_DIR)).toHaveLength(1);
});

test('a profile that takes much of the heap still opens', async () => {
  const file = join(tempFolder(), 'x.folded');
  writeFileSync(file, Array.from({ length: 200_000 }, (_, index) => `Main;Shop.Cart.Total${index} 1\n`).join(''));
  const { exitCode, stdout } = await dotflame(['top', '--json', file], {
    env: { NODE_OPTIONS: '--max-old-space-size=100' },
  });
  expect([exitCode, JSON.parse(stdout).total]).toEqual([0, 200_000]);
});

test('open profiles beyond the memory limit are loaded again', () => {
  const loads: string[] = [];
  const open = openDatasets((entry) => (loads.push(entry), drawProfile('Main 1')), 100);
  for (const entry of 'abacab') open(entry);
  expect(loads.join('')).toBe('abcb');
});

test('a file counts as being written until it has been quiet, and for longer once it was seen to grow', () => {
  const watch = new WriteWatch();
  const at = (modifiedMs: number, nowMs: number) =>
    watch.isBeingWritten({ file: 'x', version: String(modifiedMs), modifiedMs } as Snapshot, nowMs);
  expect([at(0, 100), at(0, 2000), at(3000, 5000), at(3000, 9000), at(60_000, 62_000)]).toEqual([
    true,
    false,
    true,
    false,
    false,
  ]);
});
