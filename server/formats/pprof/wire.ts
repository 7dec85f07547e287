import { checkLimit, type Limit } from '../../model/limits.ts';

export const WireType = { varint: 0, fixed64: 1, bytes: 2, fixed32: 5 } as const;

/** Thrown where the bytes end inside a field, or are no protobuf. */
export class WireError extends Error {
  constructor(readonly isShort: boolean) {
    super();
  }
}

/** Steps through the fields of one protobuf message. */
export class Fields {
  number = 0;
  type = 0;
  /** A number, or the length of a run of bytes, which then begins at `start`. Exact up to 2^53. */
  value = 0;
  start = 0;

  constructor(
    readonly bytes: Uint8Array,
    public position = 0,
    public end = bytes.length,
  ) {}

  /** Reads a field's head, and leaves `position` after the field. False at the end. */
  next(mayOverrun = false): boolean {
    if (this.position >= this.end) return false;
    const tag = this.varint();
    this.number = tag >>> 3;
    this.type = tag & 7;
    if (this.number === 0 || tag > 2 ** 29 || tag < 0) throw new WireError(false);
    if (this.type === WireType.varint || this.type === WireType.bytes) this.value = this.varint();
    else if (this.type === WireType.fixed64) this.value = 8;
    else if (this.type === WireType.fixed32) this.value = 4;
    else throw new WireError(false);
    this.start = this.position;
    if (this.type === WireType.varint) return true;
    if (this.value < 0) throw new WireError(false);
    this.position += this.value;
    if (this.position > this.end && !mayOverrun) throw new WireError(true);
    return true;
  }

  inner(): Fields {
    if (this.type !== WireType.bytes) throw new WireError(false);
    return new Fields(this.bytes, this.start, this.position);
  }

  /** A repeated number may come alone or packed. */
  addNumbersTo(numbers: number[], limit: Limit): void {
    if (this.type === WireType.varint) return checkLimit(numbers.push(this.value), limit);
    for (const packed = this.inner(); packed.position < packed.end;) checkLimit(numbers.push(packed.varint()), limit);
  }

  /** The numbers of a message by their field, with 0 for those that it lacks. */
  numbers(): number[] {
    const numbers = [0, 0, 0, 0, 0, 0];
    for (const fields = this.inner(); fields.next();)
      if (fields.type === WireType.varint && fields.number < numbers.length) numbers[fields.number] = fields.value;
    return numbers;
  }

  private varint(): number {
    const { bytes, position: first } = this;
    for (let value = 0, scale = 1; scale < 2 ** 70; scale *= 128) {
      if (this.position >= this.end) throw new WireError(true);
      const byte = bytes[this.position++];
      value += (byte & 0x7f) * scale;
      if (byte >= 0x80) continue;
      if (scale < 2 ** 63) return value;
      // The sign is in the tenth byte, and a double would lose a small negative number.
      const whole = bytes
        .subarray(first, this.position)
        .reduceRight((sum, each) => (sum << 7n) | BigInt(each & 0x7f), 0n);
      return Number(BigInt.asIntN(64, whole));
    }
    throw new WireError(false);
  }
}

/** The fields of profile.proto's Profile. */
export const ProfileField = {
  sampleType: 1,
  sample: 2,
  mapping: 3,
  location: 4,
  function: 5,
  string: 6,
  timeNanos: 9,
  durationNanos: 10,
  comment: 13,
  last: 15,
} as const;
