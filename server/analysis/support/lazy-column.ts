import { checkpoint } from './cancellation.ts';

/** A value for each function, computed on demand because computing all would delay the first graph. */
export class LazyColumn<Value> {
  private readonly values: Value[] = [];

  constructor(
    private readonly length: number,
    private readonly compute: (index: number) => Value,
  ) {}

  at(index: number): Value {
    return this.values[index] ?? this.compute(index);
  }

  /** Computes up to `count` more values. Returns false once all are computed. */
  fill(count: number): boolean {
    const end = Math.min(this.length, this.values.length + count);
    while (this.values.length < end) this.values.push(this.compute(this.values.length));
    return end < this.length;
  }

  get all(): Value[] {
    while (this.fill(4096)) checkpoint();
    return this.values;
  }
}
