import { processId } from './trace-writer.ts';

/** An activity id is a path, of which each number takes half a byte, or from 11 on a length code and whole bytes. */
export class Activity {
  readonly id = Buffer.alloc(16);
  private childCount = 0;

  constructor(private readonly path: number[]) {
    let nibbles = 0;
    const addNibble = (value: number): void => void (this.id[nibbles >> 1] |= nibbles++ & 1 ? value : value << 4);
    for (const number of path) {
      if (number <= 10) {
        addNibble(number);
        continue;
      }
      const byteCount = Math.ceil(Math.log2(number + 1) / 8);
      addNibble(0xb + byteCount);
      nibbles = 2 * this.id.writeUIntLE(number, Math.ceil(nibbles / 2), byteCount);
    }
    const sum = this.id.readUInt32LE(0) + this.id.readUInt32LE(4) + this.id.readUInt32LE(8) + 0x599d99ad;
    this.id.writeInt32LE(sum ^ processId, 12);
  }

  child(): Activity {
    return new Activity([...this.path, ++this.childCount]);
  }
}
