import { execa } from 'execa';
import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { newDraftId, newDraftIn } from '../platform/drafts.ts';
import {
  dotflame,
  dotnet,
  examples,
  isWindows,
  serve,
  tempFolder,
  workloadDll,
  writeRandomDtp,
} from '../testing/programs.ts';
import { SnapshotFolder } from './folder.ts';

const trace = join(examples, 'sync-over-async.nettrace');
const patiently = { timeout: 120_000, interval: 20 };
/** The same process id with another run's mark is a process that has ended. */
const ofEndedProcess = (draft: string) => draft.replace(/-[0-9a-f]{8}(-\d+(\.partial)?)$/, '-00000000$1');

test.skipIf(isWindows).each(['SIGINT', 'SIGTERM'] as const)('%s during export --out leaves nothing', async (signal) => {
  const [source, out] = [join(tempFolder(), 'x.dtp'), tempFolder()];
  await writeRandomDtp(source, 200_000);
  const command = dotflame(['export', source, '--format', 'collapsed', '--out', join(out, 'x.folded')]);
  await expect.poll(() => readdirSync(out), { ...patiently, interval: 2 }).toEqual([expect.stringMatching(/partial$/)]);
  command.kill(signal);
  expect([(await command).exitCode, readdirSync(out)]).toEqual([signal === 'SIGINT' ? 130 : 143, []]);
});

test('the recording of a killed server reaches the list, and the user is told', async () => {
  const workload = execa(dotnet, [workloadDll, 'hot-loop', '--seconds', '120'], { reject: false });
  onTestFinished(() => void workload.kill());
  const killed = await serve(tempFolder());
  onTestFinished(killed.stop);
  const request = { method: 'POST', headers: { 'content-type': 'application/json' } };
  const body = JSON.stringify({ pid: workload.pid, preset: 'default' });
  await expect
    .poll(async () => (await fetch(`${killed.url}api/recording`, { ...request, body })).ok, patiently)
    .toBe(true);
  await expect
    .poll(async () => (await killed.get('api/recording')).recording.elapsedMs, patiently)
    .toBeGreaterThan(500);
  killed.process.kill('SIGKILL');
  await killed.process;

  const server = await serve(killed.folder);
  onTestFinished(server.stop);
  await expect.poll(async () => (await server.get('api/snapshots')).recovered, patiently).toHaveLength(1);
  workload.kill();
  const { snapshots, recovered } = await server.get('api/snapshots');
  expect(snapshots).toMatchObject([{ path: expect.stringMatching(/^Workload_\d+_\d+\.nettrace$/) }]);
  expect(readdirSync(server.folder)).toEqual(recovered);
  expect(JSON.stringify(await server.get(`api/hotspots?snapshot=${recovered[0]}&state=all`))).toContain('HotLoop');
  await server.stop();
  expect((await server.process).stderr).toContain(`${recovered[0]} was recorded by a dotflame that was killed`);
});

test('abandoned drafts go, recordings among them are kept, and drafts in use are left alone', async () => {
  const root = tempFolder();
  const [running, justEnded] = [newDraftIn(root), ofEndedProcess(newDraftIn(root))];
  const [recording, exported] = [ofEndedProcess(newDraftIn(root)), ofEndedProcess(newDraftIn(root))];
  const [staging, bystander] = [ofEndedProcess(newDraftIn(root)), join(root, '.dotflame-notes.txt')];
  const finished = join(staging, 'Shop.nettrace');
  mkdirSync(staging);
  for (const file of [running, justEnded, recording, finished]) copyFileSync(trace, file);
  for (const file of [exported, bystander]) writeFileSync(file, 'Main;Work 1\n');
  for (const old of [running, recording, exported, finished, staging, bystander]) utimesSync(old, 1e9, 1e9);

  const folder = await SnapshotFolder.open(root);
  const recovered = ['Shop.nettrace', 'unfinished.nettrace'];
  expect((await folder.list()).map(({ path }) => path).sort()).toEqual(recovered);
  expect(folder.recovered.toSorted()).toEqual(recovered);
  expect(readdirSync(root).sort()).toEqual(
    [running, justEnded, bystander, ...recovered].map((each) => basename(each)).sort(),
  );
});

test('cache --clear removes every draft but that of a running decode', async () => {
  const cache = tempFolder();
  const running = `draft-${newDraftId()}`;
  const ended = execa(process.execPath, ['--version']);
  await ended;
  for (const name of [running, running.replace(`-${process.pid}-`, `-${ended.pid}-`), `draft-${randomUUID()}`]) {
    mkdirSync(join(cache, name));
    writeFileSync(join(cache, name, 'profile.bin'), 'half');
  }
  await dotflame(['cache', '--clear'], { env: { DOTFLAME_CACHE_DIR: cache } });
  expect(readdirSync(cache)).toEqual([running]);
});
