import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { examples, serve, tempFolder } from '../testing/programs.ts';

test('an opened snapshot has a preview, which outlives a restart but not a change of the analysis', async () => {
  const [folder, cache] = [tempFolder(), tempFolder()];
  for (const name of ['opened.nettrace', 'unopened.nettrace'])
    copyFileSync(join(examples, 'sync-over-async.nettrace'), join(folder, name));
  const start = async () => {
    const server = await serve(folder, [], { DOTFLAME_CACHE_DIR: cache });
    onTestFinished(server.stop);
    return server;
  };
  const patiently = { timeout: 60_000 };

  const first = await start();
  const { program, durationMs } = (await first.get('api/summary?snapshot=opened.nettrace')).description;
  const [{ title, isUncertain }] = (await first.get('api/findings?snapshot=opened.nettrace')).findings;
  const kept = join(cache, readdirSync(cache)[0], 'preview');
  await expect.poll(() => existsSync(kept), patiently).toBe(true);
  await first.stop();

  async function expectPreviewAfterRestart() {
    const server = await start();
    const rows = async () => (await server.get('api/snapshots')).snapshots;
    await expect
      .poll(rows, patiently)
      .toContainEqual(expect.objectContaining({ program, durationMs, finding: { title, isUncertain } }));
    expect(await rows()).toContainEqual(expect.objectContaining({ path: 'unopened.nettrace', state: 'new' }));
    await server.stop();
  }
  const sound = readFileSync(kept, 'utf8');
  writeFileSync(kept, sound.replace(/^\w+/, 'older'));
  await expectPreviewAfterRestart();
  expect(readFileSync(kept, 'utf8')).toBe(sound);

  // The list needs neither the dataset nor a decode.
  const columns = join(kept, '..', 'profile.bin');
  rmSync(columns);
  await expectPreviewAfterRestart();
  expect(existsSync(columns)).toBe(false);
});
