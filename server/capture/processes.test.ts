import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dotflame, isWindows, tempFolder } from '../testing/programs.ts';

test.skipIf(isWindows)('ps lists nothing when the folder that would hold the ports is missing', async () => {
  const result = await dotflame(['ps', '--json'], { env: { TMPDIR: join(tempFolder(), 'missing') } });
  expect(result).toMatchObject({ exitCode: 0, stdout: '[]' });
});
