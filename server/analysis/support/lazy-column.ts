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

  get all(): Value[] {
    for (let index = this.values.length; index < this.length; index++) {
      if (index % 4096 === 0) checkpoint();
      this.values.push(this.compute(index));
    }
    return this.values;
  }
}
