import { execa } from 'execa';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dotflame, dotflameJson, tempFolder } from '../testing/programs.ts';
import { withReadyWorkload } from '../testing/workload.ts';

const isLinux = process.platform === 'linux';

test.runIf(isLinux)("ps finds a program whatever dotflame's own temporary folder is", () =>
  withReadyWorkload('deadlock', async ({ pid }) => {
    const { stdout } = await dotflame(['ps', '--json'], { env: { TMPDIR: join(tempFolder(), 'missing') } });
    expect(JSON.parse(stdout)).toContainEqual(expect.objectContaining({ pid, name: 'Workload' }));
  }),
);

test("ps shows a program's arguments only with --keep-sensitive", () =>
  withReadyWorkload('deadlock', async ({ pid }) => {
    const listed = async (...flags: string[]) =>
      (await dotflameJson('ps', '--json', ...flags)).find((each) => each.pid === pid).commandLine;
    expect(await listed()).toMatch(/Workload\.dll"?$/);
    expect(await listed('--keep-sensitive')).toMatch(/Workload\.dll"? deadlock --seconds 600$/);
  }));

test.runIf(isLinux)("a killed program's socket does not list the next holder of its id", async () => {
  const folder = tempFolder();
  const holder = execa('sleep', ['170'], { reject: false, env: { TMPDIR: folder } });
  const isListed = async () => (await dotflameJson('ps', '--json')).some(({ pid }) => pid === holder.pid);
  try {
    writeFileSync(join(folder, `dotnet-diagnostic-${holder.pid}-1-socket`), '');
    expect(await isListed()).toBe(false);
    writeFileSync(join(folder, `dotnet-diagnostic-${holder.pid}-0-socket`), '');
    expect(await isListed()).toBe(true);
  } finally {
    holder.kill();
  }
});
