import { chmodSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { dotflameJson, serve, tempFolder } from '../testing/programs.ts';

/** As `cp -p` does. */
function writeWithOldDate(file: string, content: string) {
  writeFileSync(file, content);
  utimesSync(file, 1e9, 1e9);
}

test('a command sees a file that was replaced with the same size and date', async () => {
  const file = join(tempFolder(), 'x.folded');
  for (const total of [100, 500]) {
    writeWithOldDate(file, `Main;Work ${total}\n`);
    expect((await dotflameJson('parse', file)).callTree.inclusiveTime).toBe(total);
  }
});

test('so do the queries and the history of a running server', async () => {
  const server = await serve(tempFolder());
  onTestFinished(server.stop);
  for (const own of [10, 50]) {
    writeWithOldDate(join(server.folder, 'x.folded'), `Main;Work ${own}\nMain;Rest ${100 - own}\n`);
    const { rows } = await server.get('api/hotspots?snapshot=x.folded');
    const work = rows.find(({ method }: { method: object }) => JSON.stringify(method).includes('Work'));
    expect(work.exclusive).toBe(own);
    const history = async () => (await server.get(`api/history?snapshot=x.folded&selected=${work.method.key}`)).points;
    await expect.poll(history, { timeout: 60_000 }).toMatchObject([{ exclusive: own / 100 }]);
  }
});

test("a link's version is that of release 0.1.0, and outlives a restore of the same file", async () => {
  const server = await serve(tempFolder());
  onTestFinished(server.stop);
  const file = join(server.folder, 'x.folded');
  writeWithOldDate(file, 'Main;Work 1\n');
  const { size, mtimeMs } = statSync(file);
  const released = createHash('sha256').update(`${size}@${mtimeMs}`).digest('base64url').slice(0, 8);
  const before = await server.get('api/status?snapshot=x.folded');
  writeWithOldDate(file, readFileSync(file, 'utf8'));
  chmodSync(file, 0o600);
  const after = await server.get('api/status?snapshot=x.folded');
  expect([before.version, after.version]).toEqual([released, released]);
  expect(after.revision).not.toBe(before.revision);
});
