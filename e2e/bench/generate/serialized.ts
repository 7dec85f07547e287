// What .netperf and .nettrace have in common.
/** .netperf has public objects, and .nettrace private ones. */
const beginTagOf = (isPrivate: boolean): number => (isPrivate ? 5 : 4);
export const [endOfObject, endOfFile] = [6, 1];

/** A number takes four bytes, a bigint eight, and a string is UTF-16 with an end mark. */
type Field = number | bigint | string | Buffer;

function bytesOf(field: Field): Buffer {
  if (typeof field === 'string') return Buffer.from(`${field}\0`, 'utf16le');
  if (typeof field === 'object') return field;
  const bytes = Buffer.alloc(8);
  bytes.writeBigInt64LE(BigInt(field));
  return typeof field === 'bigint' ? bytes : bytes.subarray(0, 4);
}

export const pack = (...fields: Field[]): Buffer => Buffer.concat(fields.map(bytesOf));
export const padding = (bytes: number): Buffer => Buffer.alloc(-bytes & 3);

export const objectHead = (name: string, version: number, isPrivate = false): Buffer =>
  pack(
    Buffer.of(beginTagOf(isPrivate), beginTagOf(isPrivate), 1),
    version,
    0,
    name.length,
    Buffer.from(name),
    Buffer.of(endOfObject),
  );
