import { RowsBuilder } from '../../../model/builders.ts';
import type { Samples } from '../../../model/dataset.ts';
import { none } from '../../../model/spans.ts';
import type { Slices } from './slices.ts';

/** Rows made from parts of recorded ones, which keep those rows' requests, async stacks and lines. */
export class DerivedRows extends RowsBuilder {
  private readonly sources: number[] = [];
  private readonly sampled?: { fromMs: number[]; toMs: number[] };

  constructor(
    private readonly recorded: Samples,
    private readonly slices: Slices,
  ) {
    super();
    if (slices.hasLines) this.sampled = { fromMs: [], toMs: [] };
  }

  addPart(slice: number, startMs: number, weight: number, count = 0): void {
    const row = this.slices.row[slice];
    this.add(this.recorded.thread[row], this.recorded.node[row], startMs, weight, count);
    this.noteSource(row, this.slices.startMs[slice], this.slices.weight[slice]);
  }

  addStackless(thread: number, node: number, startMs: number, weight: number): void {
    this.add(thread, node, startMs, weight);
    this.noteSource(none, startMs, 0);
  }

  /** Adds a part to the last row if that has the same stack, and tells whether it did. */
  extendLast(slice: number, weight: number, count: number): boolean {
    const { node, thread, asyncNode, request, lineJoin } = this.recorded;
    const [row, last] = [this.slices.row[slice], this.size - 1];
    const source = this.sources[last];
    const isAlike =
      this.node[last] === node[row] &&
      this.thread[last] === thread[row] &&
      asyncNode?.[source] === asyncNode?.[row] &&
      request?.[source] === request?.[row] &&
      lineJoin?.[source] === lineJoin?.[row];
    if (!isAlike) return false;
    this.weight[last] += weight;
    this.count[last] += count;
    if (this.sampled) this.sampled.toMs[last] = this.slices.startMs[slice] + this.slices.weight[slice];
    return true;
  }

  finish({ counts }: { counts: boolean }): Samples {
    const rows = this.samples(this.size, { times: true, counts });
    if (this.sampled) {
      rows.sampledFromMs = Float64Array.from(this.sampled.fromMs);
      rows.sampledToMs = Float64Array.from(this.sampled.toMs);
    }
    const { asyncNode, request, lineJoin } = this.recorded;
    if (!asyncNode || !request || !lineJoin) return rows;
    return {
      ...rows,
      asyncNode: Int32Array.from(this.sources, (source, row) => (source === none ? rows.node[row] : asyncNode[source])),
      request: Int32Array.from(this.sources, (source) => (source === none ? none : request[source])),
      lineJoin: Int32Array.from(this.sources, (source) => (source === none ? 0 : lineJoin[source])),
    };
  }

  private noteSource(row: number, fromMs: number, lengthMs: number): void {
    if (this.recorded.asyncNode) this.sources.push(row);
    this.sampled?.fromMs.push(fromMs);
    this.sampled?.toMs.push(fromMs + lengthMs);
  }
}
