import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dotflame, isWindows, tempFolder } from '../testing/programs.ts';

test.skipIf(isWindows)('ps lists nothing when the folder that would hold the ports is missing', async () => {
  const result = await dotflame(['ps', '--json'], { env: { TMPDIR: join(tempFolder(), 'missing') } });
  expect(result).toMatchObject({ exitCode: 0, stdout: '[]' });
});

test.runIf(process.platform === 'linux')(
  "a killed program's socket does not list the next holder of its id",
  async () => {
    const folder = tempFolder();
    const listed = async () => (await dotflame(['ps', '--json'], { env: { TMPDIR: folder } })).stdout;
    writeFileSync(join(folder, `dotnet-diagnostic-${process.pid}-1-socket`), '');
    expect(JSON.parse(await listed())).toEqual([]);
    writeFileSync(join(folder, `dotnet-diagnostic-${process.pid}-0-socket`), '');
    expect(JSON.parse(await listed())).toMatchObject([{ pid: process.pid }]);
  },
);
