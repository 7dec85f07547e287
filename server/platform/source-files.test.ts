import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../testing/programs.ts';
import { isLocalPath, readSource } from './source-files.ts';

test('no network path counts as local', () => {
  const paths = ['\\\\host\\share\\a.cs', '//host/share/a.cs', '/net/host/a.cs', '\\\\?\\UNC\\host\\a.cs', 'a.cs'];
  for (const platform of ['win32', 'linux'] as const)
    expect(paths.filter((path) => isLocalPath(path, platform))).toEqual([]);
  expect([isLocalPath('C:\\src\\a.cs', 'win32'), isLocalPath('/src/a.cs', 'linux')]).toEqual([true, true]);
});

test('a file is shown only with its checksum, whatever its line ends', () => {
  const file = join(tempFolder(), 'a.cs');
  writeFileSync(file, 'one\ntwo');
  const checksumOf = (text: string) => `sha256:${createHash('sha256').update(text).digest('hex')}`;
  expect(readSource(file, checksumOf('one\r\ntwo'))).toEqual({ localFile: file, lines: ['one', 'two'] });
  expect(readSource(file, checksumOf('other'))).toMatchObject({ problem: { code: 'source-changed' } });
  expect(readSource(file, '')).toMatchObject({ problem: { code: 'source-unverified' } });
});
