import { constants, crc32, deflateRawSync } from 'node:zlib';

const header = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];

/**
 * Compresses chunk by chunk without waiting, which zlib's streams cannot. The result is one gzip member,
 * because browsers and some other readers take only the first.
 */
export function* gzipped(chunks: Iterable<string | Uint8Array>): Generator<Uint8Array> {
  yield Uint8Array.from(header);
  let checksum = 0;
  let sizeBytes = 0;
  for (const chunk of chunks) {
    checksum = crc32(chunk, checksum);
    sizeBytes += Buffer.byteLength(chunk);
    yield deflateRawSync(chunk, { finishFlush: constants.Z_SYNC_FLUSH });
  }
  const trailer = Buffer.alloc(8);
  trailer.writeUInt32LE(checksum, 0);
  trailer.writeUInt32LE(sizeBytes % 2 ** 32, 4);
  yield Buffer.concat([deflateRawSync(''), trailer]);
}
