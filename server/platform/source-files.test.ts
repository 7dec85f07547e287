import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateRawSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { tempFolder } from '../testing/programs.ts';
import { isLocalPath, readSource } from './source-files.ts';

const checksumOf = (text: string) => `sha256:${createHash('sha256').update(text).digest('hex')}`;

test('no network path counts as local', () => {
  const paths = ['\\\\host\\share\\a.cs', '//host/share/a.cs', '/net/host/a.cs', '\\\\?\\UNC\\host\\a.cs', 'a.cs'];
  for (const platform of ['win32', 'linux'] as const)
    expect(paths.filter((path) => isLocalPath(path, platform))).toEqual([]);
  expect([isLocalPath('C:\\src\\a.cs', 'win32'), isLocalPath('/src/a.cs', 'linux')]).toEqual([true, true]);
});

test('a file is shown only with its checksum, whatever its line ends', () => {
  const file = join(tempFolder(), 'a.cs');
  writeFileSync(file, 'one\ntwo');
  expect(readSource(file, checksumOf('one\r\ntwo'))).toEqual({ localFile: file, lines: ['one', 'two'] });
  expect(readSource(file, checksumOf('other'))).toMatchObject({ problem: { code: 'source-changed' } });
  expect(readSource(file, '')).toMatchObject({ problem: { code: 'source-unverified' } });
});

test('embedded text is shown only with its checksum, and up to the size of a source file', () => {
  const read = (text: string, format: number, bytes: Buffer) =>
    readSource(
      '/_/none.cs',
      checksumOf(text),
      Buffer.concat([Buffer.from([format, 0, 0, 0]), bytes]).toString('base64'),
    );
  const huge = 'x'.repeat(16 * 2 ** 20 + 1);
  expect([read('one', 0, Buffer.from('one')), read('one', 3, deflateRawSync('one'))]).toEqual(
    Array(2).fill({ lines: ['one'] }),
  );
  for (const refused of [
    read('one', 0, Buffer.from('two')),
    read('one', 3, Buffer.from('no')),
    read(huge, 1, deflateRawSync(huge)),
  ])
    expect(refused).toMatchObject({ problem: { code: 'source-missing' } });
});
