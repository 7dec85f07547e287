import { RowsBuilder } from '../../model/builders.ts';
import type { Samples } from '../../model/dataset.ts';
import { none } from '../../model/spans.ts';

/** Rows made from parts of recorded ones, which keep those rows' requests and async stacks. */
export class DerivedRows extends RowsBuilder {
  private readonly sources: number[] = [];

  constructor(private readonly recorded: Samples) {
    super();
  }

  addPart(row: number, startMs: number, weight: number, count = 0): void {
    this.add(this.recorded.thread[row], this.recorded.node[row], startMs, weight, count);
    if (this.recorded.asyncNode) this.sources[this.size - 1] = row;
  }

  addStackless(thread: number, node: number, startMs: number, weight: number): void {
    this.add(thread, node, startMs, weight);
    if (this.recorded.asyncNode) this.sources[this.size - 1] = none;
  }

  /** Whether a part of this row could be added to the last one. */
  endsLike(row: number): boolean {
    const { node, thread, asyncNode, request } = this.recorded;
    const last = this.size - 1;
    const source = this.sources[last];
    return (
      this.node[last] === node[row] &&
      this.thread[last] === thread[row] &&
      asyncNode?.[source] === asyncNode?.[row] &&
      request?.[source] === request?.[row]
    );
  }

  finish({ counts }: { counts: boolean }): Samples {
    const rows = this.samples(this.size, { times: true, counts });
    const { asyncNode, request } = this.recorded;
    if (!asyncNode || !request) return rows;
    return {
      ...rows,
      asyncNode: Int32Array.from(this.sources, (source, row) => (source === none ? rows.node[row] : asyncNode[source])),
      request: Int32Array.from(this.sources, (source) => (source === none ? none : request[source])),
    };
  }
}
