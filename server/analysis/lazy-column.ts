/** A value for each function, too slow to work out for all of them before the first graph is drawn. */
export class LazyColumn<Value> {
  private readonly values: Value[] = [];

  constructor(
    private readonly length: number,
    private readonly compute: (index: number) => Value,
  ) {}

  at(index: number): Value {
    return this.values[index] ?? this.compute(index);
  }

  /** Works out up to `count` more. False once all are known. */
  fill(count: number): boolean {
    const end = Math.min(this.length, this.values.length + count);
    while (this.values.length < end) this.values.push(this.compute(this.values.length));
    return end < this.length;
  }

  get all(): Value[] {
    this.fill(Infinity);
    return this.values;
  }
}
