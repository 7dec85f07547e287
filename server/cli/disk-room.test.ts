import { execa } from 'execa';
import { once } from 'node:events';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installed } from '../platform/installation.ts';
import { isRoot } from '../testing/ordinary-user.ts';
import { dotflame, dotflameJson, tempFolder } from '../testing/programs.ts';
import { withReadyWorkload, withWorkload } from '../testing/workload.ts';
import { KeptRecordings } from './kept-recordings.ts';

const schedule = (pid: number, folder: string, ...flags: string[]) =>
  dotflame(['record', '-p', String(pid), '--every', '1s', '--duration', '300ms', '-o', folder, ...flags]);

test('a recording ends whole at its size, and says why', () =>
  withReadyWorkload('spike', async ({ pid }) => {
    const file = join(tempFolder(), 'a.nettrace');
    const { exitCode, stderr } = await dotflame(['record', '-p', String(pid), '--max-size', '0.02MB', '-o', file]);
    expect([exitCode, stderr]).toEqual([0, expect.stringContaining('it had reached 20')]);
    expect(stderr.match(/was ended/g)).toHaveLength(1);
    expect((await dotflameJson('top', file, '--json')).warnings.join()).not.toMatch(/truncated|rundown/);
  }));

test('a schedule ends at its size and deletes nothing, or keeps the newest of its own', () =>
  withReadyWorkload('spike', async ({ pid }) => {
    const [bounded, kept] = [tempFolder(), tempFolder()];
    expect((await schedule(pid, bounded, '--max-total', '0.01MB')).stderr).toContain(
      'no more recordings, because they take',
    );
    expect(readdirSync(bounded)).toHaveLength(1);

    writeFileSync(join(kept, 'Workload_earlier.nettrace'), '');
    const written = (await schedule(pid, kept, '--count', '3', '--keep', '2')).stdout.split('\n');
    expect(
      readdirSync(kept)
        .map((name) => join(kept, name))
        .sort(),
    ).toEqual([...written.slice(1), join(kept, 'Workload_earlier.nettrace')].sort());
  }));

test('--keep spares a file whose name a newer recording has taken over', () => {
  const folder = tempFolder();
  const kept = new KeptRecordings(2);
  for (const name of ['a', 'b', 'a', 'a']) {
    writeFileSync(join(folder, name), '');
    kept.add([join(folder, name)]);
  }
  expect(readdirSync(folder).sort()).toEqual(['a', 'b']);
});

test.skipIf(process.platform === 'win32')('a recording whose folder is removed ends, and says so in one line', () =>
  withReadyWorkload('spike', async ({ pid }) => {
    const folder = tempFolder();
    const recording = dotflame(['record', '-p', String(pid), '-o', folder]);
    await once(recording.stderr, 'data');
    rmSync(folder, { recursive: true });
    const { exitCode, stderr } = await recording;
    expect([exitCode, stderr.split('\n').slice(1)]).toEqual([65, [expect.stringContaining('its folder is gone')]]);
  }),
);

test.runIf(isRoot && process.platform === 'linux')(
  'a recording ends whole before its disk is full, and none starts on a full one',
  () =>
    withWorkload(['hot-loop'], async ({ pid }) => {
      // The small disk exists only in this script's own mount namespace.
      const script = `mount -t tmpfs -o size=80m none "$1" && cd "$1" || exit 1
      (until ls -A | grep -q partial$; do sleep 0.2; done; sleep 2; head -c 65M /dev/zero > other) &
      "$2" "$3" record -p $4 -o a.nettrace && "$2" "$3" top a.nettrace && "$2" "$3" record -p $4 -o b.nettrace`;
      const given = [tempFolder(), process.execPath, installed.command, String(pid)];
      const { stdout, stderr, exitCode } = await execa('unshare', ['-m', 'sh', '-c', script, 'sh', ...given], {
        reject: false,
        stdin: 'ignore',
        env: { DOTFLAME_CACHE_DIR: tempFolder() },
      });
      expect(stderr).toMatch(/The recording was ended, because only .* are free[^]*Nothing was recorded, because only/);
      expect(stderr).not.toContain('truncated');
      expect([exitCode, stdout]).toEqual([65, expect.stringContaining('HotLoop.')]);
    }),
);
