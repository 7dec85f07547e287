import { FunctionKind, type Functions, type Samples } from './dataset.ts';
import { checkLimit, limits } from './limits.ts';

type Column = Int32Array | Uint32Array | Float64Array | Uint8Array;

/** The column itself if `index` lies in it, or else a larger copy. */
export function withRoomFor<T extends Column>(column: T, index: number): T {
  if (index < column.length) return column;
  const larger = new (column.constructor as new (length: number) => T)(Math.max(index + 1, column.length * 2));
  larger.set(column);
  return larger;
}

/** Builds the function table, with one index for each distinct (module, name, signature). */
export class FunctionsBuilder {
  readonly functions: Functions = { name: ['<root>'], module: [''], signature: [''], kind: [FunctionKind.special] };
  private readonly numbers = new Map<string, number>();

  add(module: string, name: string, signature: string, kind: number): number {
    // A recorded frame called <root> must not become a second function 0.
    if (name === '<root>' && module === '' && signature === '') return this.add('', '[root]', '', FunctionKind.special);
    const key = `${module.length},${name.length},${module}${name}${signature}`;
    let fn = this.numbers.get(key);
    if (fn === undefined) {
      fn = this.functions.name.push(name) - 1;
      checkLimit(fn, limits.names);
      this.functions.module.push(module);
      this.functions.signature.push(signature);
      this.functions.kind.push(kind);
      this.numbers.set(key, fn);
    }
    return fn;
  }
}

/** Builds a metric's rows as typed arrays that grow. Only the first `size` elements of each are in use. */
export class RowsBuilder {
  size = 0;
  node = new Int32Array(256);
  thread = new Int32Array(256);
  weight = new Float64Array(256);
  start = new Float64Array(256);
  count = new Uint32Array(256);

  add(thread: number, node: number, start: number, weight: number, count = 0): void {
    const row = this.size++;
    if (row === this.node.length) this.grow();
    checkLimit(this.size, limits.rows);
    this.node[row] = node;
    this.thread[row] = thread;
    this.weight[row] = weight;
    // Zeros are not written, because the system allocates a memory page only when it is first written.
    if (start !== 0) this.start[row] = start;
    if (count !== 0) this.count[row] = count;
  }

  /** The first `size` rows, without a copy. The caller must have converted `start` to milliseconds. */
  samples(size: number, has: { times: boolean; counts: boolean }): Samples {
    return {
      node: this.node.subarray(0, size),
      thread: this.thread.subarray(0, size),
      weight: this.weight.subarray(0, size),
      ...(has.counts && { count: this.count.subarray(0, size) }),
      ...(has.times && { startMs: this.start.subarray(0, size) }),
    };
  }

  private grow(): void {
    const full = this.node.length;
    this.node = withRoomFor(this.node, full);
    this.thread = withRoomFor(this.thread, full);
    this.weight = withRoomFor(this.weight, full);
    this.start = withRoomFor(this.start, full);
    this.count = withRoomFor(this.count, full);
  }
}

/** A copy with only the rows that pass a test. */
export function keepRows(rows: Samples, isKept: (row: number) => boolean): Samples {
  const columns = Object.entries(rows as unknown as Record<string, Int32Array>);
  return Object.fromEntries(
    columns.map(([name, column]) => [name, column.filter((_, row) => isKept(row))]),
  ) as unknown as Samples;
}
