import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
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
import type { Snapshot } from './snapshot.ts';
import { WriteWatch } from './writing.ts';

const folder = tempFolder();
const shop = join(folder, 'shop.dtp');
beforeAll(() => writeDtp(shop, shopStacks));

async function serveShop(env: Record<string, string>) {
  const server = await serve(folder, [], env);
  onTestFinished(server.stop);
  return server;
}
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
  expect(readdirSync(env.DOTFLAME_CACHE_DIR)).toHaveLength(1);
  await dotflame(['cache', '--clear'], { env });
  expect(await totals()).toEqual([1000, 1000]);
});

test("a large profile's first screen is kept, and a damaged answer is worked out again", async () => {
  const large = tempFolder();
  await writeRandomDtp(join(large, 'x.dtp'), 200_000);
  const server = await serve(large);
  onTestFinished(server.stop);
  const graph = 'api/graph?snapshot=x.dtp';
  const computed = await server.get(graph);
  const entry = join(server.cache, readdirSync(server.cache)[0]);
  const kept = () => readFileSync(join(entry, 'answer-graph-0'), 'utf8');
  const sound = kept();
  expect(await server.get(graph)).toEqual(computed);

  writeFileSync(join(entry, 'answer-graph-0'), sound.replace('"total":', '"total":9'));
  expect(await server.get(graph)).toEqual(computed);
  expect(kept()).toBe(sound);
  expect((await server.get(`${graph}&thread=1`)).total).toBeLessThan(computed.total);
  expect(kept()).toBe(sound);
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
