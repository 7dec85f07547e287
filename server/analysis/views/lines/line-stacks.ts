import type { Query } from '../../../contract/query.ts';
import type { Dataset } from '../../../model/dataset.ts';
import type { LineRuns } from '../../../model/lines.ts';
import { none } from '../../../model/spans.ts';
import { reshapeStacks, type Shape } from '../../select/filters/reshape.ts';
import { Selection } from '../../select/filters/selection.ts';
import { checkpoint } from '../../support/cancellation.ts';
import { countUpTo, Groups } from '../../support/groups.ts';
import { memoize } from '../../support/memo.ts';

/** A stack of the filtered tree, at particular lines. */
export interface LineStack {
  /** Its nodes, innermost first. */
  nodes: number[];
  /** For each, its line frame, or 0. */
  lineFrames: number[];
  weight: number;
}

/** Less than this is rounding. */
const leastMs = 1e-6;

const runsByThread = memoize(
  ({ lines, threads }: Dataset) => new Groups(lines?.runs?.thread ?? new Int32Array(), threads.length),
);

/** Splits the rows that a query counts by the lines that their frames were at. */
export class LineStacks {
  readonly selection: Selection;
  readonly shape: Shape;

  constructor(
    private readonly dataset: Dataset,
    private readonly query: Query,
  ) {
    this.selection = new Selection(dataset, query);
    this.shape = reshapeStacks(dataset, query, this.selection.metric);
  }

  /** The different stacks of these rows, of those whose node in the filtered tree passes the test. */
  *of(rows: Iterable<number>, isWanted: (node: number) => boolean): Generator<LineStack> {
    const { selection, dataset } = this;
    const { node, asyncNode, weight, lineFrame, lineJoin } = selection.samples;
    const { nodeMap } = this.shape;
    const { frames, runs } = dataset.lines ?? {};
    const frameCount = frames?.fn.length ?? 1;
    const joins = !asyncNode || asyncNode === node ? lineJoin : undefined;
    const sums = new Map<number, Map<number, number>>();
    for (const row of rows) {
      const shown = nodeMap ? nodeMap[node[row]] : node[row];
      const counted = shown >= 0 && isWanted(shown) ? weight[row] * selection.shareOf(row) : 0;
      if (counted === 0) continue;
      const byChain = sums.get(shown) ?? (sums.set(shown, new Map()).get(shown) as Map<number, number>);
      const add = (frame: number, share: number): void => {
        const chain = frame + frameCount * (joins?.[row] ?? 0);
        byChain.set(chain, (byChain.get(chain) ?? 0) + counted * share);
      };
      if (lineFrame && lineFrame[row] !== none) add(lineFrame[row], 1);
      else if (runs && selection.hasDurations && (lineFrame || !selection.metric.timesWaits))
        this.spread(runs, row, add);
      else add(0, 1);
    }
    for (const [leaf, byChain] of sums) {
      checkpoint();
      for (const [chain, sum] of byChain)
        yield { ...this.match(leaf, this.chainOf(chain % frameCount, Math.floor(chain / frameCount))), weight: sum };
    }
  }

  /** A row of time is one stack of methods, whose lines may have changed meanwhile. */
  private spread(runs: LineRuns, row: number, add: (frame: number, share: number) => void): void {
    const { thread, weight, startMs, sampledFromMs, sampledToMs } = this.selection.samples;
    let fromMs = sampledFromMs?.[row] ?? startMs?.[row] ?? 0;
    let toMs = sampledToMs?.[row] ?? fromMs + weight[row];
    const [least, most] = this.query.range ?? [0, Infinity];
    if (least < toMs && most > fromMs) [fromMs, toMs] = [Math.max(fromMs, least), Math.min(toMs, most)];
    const own = runsByThread(this.dataset).of(thread[row]);
    let left = 1;
    for (let run = countUpTo(own, runs.startMs, fromMs + leastMs) - 1, atMs = fromMs; ; run++) {
      const [frame, endMs] = [runs.lineFrame[own[run]] ?? 0, runs.startMs[own[run + 1]] ?? Infinity];
      if (endMs >= toMs - leastMs) return add(frame, left);
      const share = (endMs - atMs) / (toMs - fromMs);
      if (share > 0) add(frame, share);
      [left, atMs] = [left - share, endMs];
    }
  }

  /** The line frames of an async stack, innermost first. */
  private chainOf(innermost: number, firstJoin: number): number[] {
    const { lines, lineJoins: joins } = this.dataset;
    const chain: number[] = [];
    for (let [frame, join] = [innermost, firstJoin]; lines?.frames;) {
      const first = joins?.first[join] ?? 0;
      for (; frame > 0 && lines.frames.node[frame] >= first; frame = lines.frames.parent[frame]) chain.push(frame);
      if (!join || !joins) break;
      [frame, join] = [joins.lineFrame[join], joins.outer[join]];
    }
    return chain;
  }

  /** Filters only take frames out, so each frame that is left has the next line frame of its function. */
  private match(leaf: number, chain: number[]): Omit<LineStack, 'weight'> {
    const { parent, fn } = this.shape.tree;
    const fns = chain.map((frame) => this.dataset.lines?.frames?.fn[frame]);
    const [nodes, lineFrames]: number[][] = [[], []];
    for (let node = leaf, next = 0; node > 0; node = parent[node]) {
      const found = fns.indexOf(fn[node], next);
      if (found >= 0) next = found + 1;
      nodes.push(node);
      lineFrames.push(chain[found] ?? 0);
    }
    return { nodes, lineFrames };
  }
}
