import { withRoomFor } from '../../model/builders.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { decodeName } from './text-window.ts';

/** Numbers names by their bytes, so that a name seen before makes no string. */
export class NameTable {
  size = 0;
  private pool = new Uint8Array(4096);
  private starts = new Int32Array(256);
  private hashes = new Int32Array(256);
  /** Open addressing: a name's number plus one, or 0 for a free slot. */
  private slots = new Int32Array(256);

  numberOf(bytes: Uint8Array, start: number, end: number): number {
    let hash = 0x811c9dc5 | 0;
    for (let index = start; index < end; index++) hash = Math.imul(hash ^ bytes[index], 0x01000193);
    hash ^= hash >>> 15;
    const { slots, starts, pool } = this;
    let slot = hash & (slots.length - 1);
    for (; slots[slot] !== 0; slot = (slot + 1) & (slots.length - 1)) {
      const name = slots[slot] - 1;
      if (this.hashes[name] !== hash || starts[name + 1] - starts[name] !== end - start) continue;
      const shift = starts[name] - start;
      let index = start;
      while (index < end && pool[index + shift] === bytes[index]) index++;
      if (index === end) return name;
    }
    return this.add(bytes.subarray(start, end), hash, slot);
  }

  numberOfText(text: string): number {
    const bytes = Buffer.from(text);
    return this.numberOf(bytes, 0, bytes.length);
  }

  textOf(name: number): string {
    return decodeName(Buffer.from(this.pool.buffer, this.starts[name], this.starts[name + 1] - this.starts[name]));
  }

  private add(bytes: Uint8Array, hash: number, slot: number): number {
    const name = this.size++;
    const poolEnd = this.starts[name] + bytes.length;
    checkLimit(this.size, limits.names);
    checkLimit(poolEnd, limits.bufferBytes);
    this.pool = withRoomFor(this.pool, poolEnd);
    this.pool.set(bytes, this.starts[name]);
    this.starts = withRoomFor(this.starts, name + 1);
    this.starts[name + 1] = poolEnd;
    this.hashes = withRoomFor(this.hashes, name);
    this.hashes[name] = hash;
    this.slots[slot] = name + 1;
    if (bytes.length > limits.nameChars.most) checkLimit(this.textOf(name).length, limits.nameChars);
    if (this.size * 2 > this.slots.length) this.rehash();
    return name;
  }

  private rehash(): void {
    const slots = (this.slots = new Int32Array(this.slots.length * 4));
    for (let name = 0; name < this.size; name++) {
      let slot = this.hashes[name] & (slots.length - 1);
      while (slots[slot] !== 0) slot = (slot + 1) & (slots.length - 1);
      slots[slot] = name + 1;
    }
  }
}
