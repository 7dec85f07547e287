export interface Encoding {
  name: 'utf-8' | 'utf-16le' | 'utf-16be';
  markBytes: number;
}

/** Without a byte order mark, UTF-16 shows by the zero half of its ASCII characters. */
export function detectEncoding(head: Uint8Array): Encoding {
  if (head[0] === 0xef && head[1] === 0xbb && head[2] === 0xbf) return { name: 'utf-8', markBytes: 3 };
  if (head[0] === 0xff && head[1] === 0xfe) return { name: 'utf-16le', markBytes: 2 };
  if (head[0] === 0xfe && head[1] === 0xff) return { name: 'utf-16be', markBytes: 2 };
  const length = Math.min(head.length, 1024);
  const zeros = [0, 0];
  for (let index = 0; index < length; index++) if (head[index] === 0) zeros[index % 2]++;
  if (Math.max(...zeros) * 16 <= length) return { name: 'utf-8', markBytes: 0 };
  return { name: zeros[1] > zeros[0] ? 'utf-16le' : 'utf-16be', markBytes: 0 };
}

/** Node's TextDecoder knows big-endian UTF-16 only when it is built with full ICU. */
export function decodeUtf16(bytes: Uint8Array, { name }: Encoding): string {
  const units = Buffer.from(bytes.subarray(0, bytes.length & ~1));
  return (name === 'utf-16be' ? units.swap16() : units).toString('utf16le');
}
