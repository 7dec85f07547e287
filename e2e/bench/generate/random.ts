/** Seeded (mulberry32), so that every machine gets the same inputs. */
export class Random {
  constructor(private state: number) {}

  /** From 0 to below 1. */
  next(): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 15), 1 | this.state);
    bits = (bits + Math.imul(bits ^ (bits >>> 7), 61 | bits)) ^ bits;
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.next() * limit);
  }

  /** Small numbers are the likeliest. */
  zipf(limit: number): number {
    return Math.floor((limit + 1) ** this.next()) - 1;
  }

  pick<Item>(items: Item[]): Item {
    return items[this.below(items.length)];
  }
}
