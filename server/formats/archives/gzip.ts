import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createGunzip, type Gunzip } from 'node:zlib';
import type { DecodeControls } from '../decoder-process.ts';
import { checkUnpackedSize } from '../size-limits.ts';
import { copyToFile } from './streams.ts';

/** A failure of either stream reaches the reader of the result. */
export const openGzip = (file: string): Gunzip =>
  pipeline(createReadStream(file), createGunzip({ chunkSize: 256 * 1024 }), () => {});

export async function unpackGzip(
  file: string,
  folder: string,
  { signal, onProgress }: DecodeControls,
): Promise<string> {
  const target = join(folder, 'snapshot');
  const { size } = await stat(file);
  const source = openGzip(file);
  let unpackedBytes = 0;
  const onChunk = (chunk: Buffer): void => {
    checkUnpackedSize((unpackedBytes += chunk.length), source.bytesWritten);
    onProgress?.(source.bytesWritten / size);
  };
  await copyToFile(source, target, onChunk, signal);
  return target;
}
