/** Gives each distinct hash the next free index. A Map boxes each 48-bit key, which is slow. */
export class HashNumbers {
  readonly hashes: number[] = [];
  /** Open addressing: a number plus 1, or 0 for a free slot. */
  private readonly slots: Int32Array;

  constructor(mostHashes: number) {
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2(2 * mostHashes + 1)));
  }

  numberOf(hash: number): number {
    const { slots, hashes } = this;
    const mask = slots.length - 1;
    let slot = hash & mask;
    while (slots[slot] !== 0 && hashes[slots[slot] - 1] !== hash) slot = (slot + 1) & mask;
    return (slots[slot] ||= hashes.push(hash)) - 1;
  }
}
