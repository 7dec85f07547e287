import { execa } from 'execa';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { releaseBuild, runSdk } from '../../tasks/build.ts';
import { withIncident } from '../../testing/incidents.ts';
import { dotflame, dotflameJson, helperRoot, tempFolder } from '../../testing/programs.ts';

/** Debian has musl, but its C++ libraries only for glibc. These names are all that they lack until something throws. */
async function lendLibraries() {
  const folder = tempFolder();
  const functions =
    '_dl_find_object __sprintf_chk arc4random __cpu_indicator_init __strftime_l __cxa_thread_atexit_impl';
  const input = `char __libc_single_threaded, __cpu_model[16]; ${functions.replace(/\S+/g, 'int $&() { return 0; }')}`;
  await execa('gcc', ['-w', '-shared', '-nostdlib', '-x', 'c', '-o', join(folder, 'ld-linux-x86-64.so.2'), '-'], {
    input,
  });
  for (const name of ['libstdc++.so.6', 'libgcc_s.so.1'])
    cpSync(join('/usr/lib/x86_64-linux-gnu', name), join(folder, name), { dereference: true });
  return folder;
}

test.runIf(process.env.DOTFLAME_TEST_REACH && process.arch === 'x64')(
  'stacks in musl, which has no unwind data, are whole and hold no old frames',
  { timeout: 300_000 },
  async () => {
    const [artifacts, folder] = [join(helperRoot, 'artifacts', 'musl'), tempFolder()];
    await runSdk(
      ...['publish', 'Cases.Incidents', ...releaseBuild, '-r', 'linux-musl-x64', '--self-contained'],
      ...['-p:UseAppHost=true', '-o', folder, '--artifacts-path', artifacts],
    );
    const settings = [`LD_LIBRARY_PATH=${await lendLibraries()}`, 'DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1'];
    await withIncident('Cosines', ['env', ...settings, join(folder, 'Incidents')], async ({ pid }) => {
      for (const sampler of ['perf', 'ptrace']) {
        const file = join(tempFolder(), 'x.nettrace');
        await dotflame(['record', '-p', `${pid}`, '--sampler', sampler, '--duration', '3s', '-o', file]);
        const { rows, total } = await dotflameJson('top', file, '--json', '--inclusive', '--focus', 'Program.Main');
        const shareOf = (name: string) => (rows.find((row) => row.name === name)?.inclusive ?? 0) / total;
        expect(total, sampler).toBeGreaterThan(0.8 * (await dotflameJson('top', file, '--json')).total);
        expect(Math.min(shareOf('Incidents.Cosines.Run'), shareOf('[libc.so]')), sampler).toBeGreaterThan(0.8);
        expect(shareOf('[libcoreclr.so]'), sampler).toBeLessThan(0.05);
      }
    });
  },
);
