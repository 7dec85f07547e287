import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../testing/programs.ts';
import { LostRecorder, salvage } from './recorder-process.ts';

test('a draft that cannot be mended is kept, and named', async () => {
  const draft = join(tempFolder(), 'draft');
  writeFileSync(draft, 'Nettrace');
  const order = { draft, file: `${draft}.nettrace`, overwrite: false };
  await expect(salvage(order, new LostRecorder('It broke'))).rejects.toThrow(`whatever had arrived is in ${draft}`);
  expect(readFileSync(draft, 'utf8')).toBe('Nettrace');
});
