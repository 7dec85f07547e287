import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { serve, tempFolder, writeRandomDtp } from '../testing/programs.ts';
import { columnFilesOf } from './column-files.ts';

const patiently = { timeout: 60_000 };

test('kept columns are used after a restart, and damaged ones are computed again', async () => {
  const [folder, cache] = [tempFolder(), tempFolder()];
  await writeRandomDtp(join(folder, 'x.dtp'), 60_000);
  await writeRandomDtp(join(folder, 'y.dtp'), 2000);
  const columnsIn = (entry) => readdirSync(entry).filter((name) => name.startsWith('column-'));
  const largeEntry = () =>
    readdirSync(cache)
      .filter((name) => name.startsWith('entry-'))
      .map((name) => join(cache, name))
      .find((entry) => columnsIn(entry).length === 4);
  async function askNewServer(afterwards = async () => {}) {
    const server = await serve(folder, [], { DOTFLAME_CACHE_DIR: cache });
    onTestFinished(server.stop);
    const ask = (route, more = '') => server.get(`api/${route}?snapshot=x.dtp&limit=50${more}`);
    const answers = {
      hotspots: await ask('hotspots'),
      blocked: await ask('hotspots', '&state=blocked'),
      changes: await ask('compare/table', '&base=y.dtp'),
    };
    await afterwards();
    await server.stop();
    return answers;
  }

  const computed = await askNewServer(() => expect.poll(largeEntry, patiently).toBeDefined());
  expect(computed.hotspots.total).toBeGreaterThan(0);
  expect(await askNewServer()).toEqual(computed);

  const entry = largeEntry();
  const contents = () => columnsIn(entry).map((name) => readFileSync(join(entry, name), 'base64'));
  const sound = contents();
  for (const name of columnsIn(entry)) {
    const bytes = readFileSync(join(entry, name));
    writeFileSync(join(entry, name), bytes.fill(1, bytes.length >> 1));
  }
  expect(await askNewServer(() => expect.poll(contents, patiently).toEqual(sound))).toEqual(computed);

  // A column with a right checksum is believed, which shows that it is read at all.
  const store = columnFilesOf(entry);
  store.write('states', new Uint8Array(store.read('states')).fill(1));
  await expect.poll(contents, patiently).not.toEqual(sound);
  expect((await askNewServer()).hotspots.total).toBe(0);
});
