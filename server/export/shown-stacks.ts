import { hasMeasuredStates } from '../analysis/derive/clocks/apply-clocks.ts';
import { classifyThreads, State } from '../analysis/derive/states/states.ts';
import { filterProfile, type FilteredProfile } from '../analysis/select/filters/filtered-profile.ts';
import { reshapeStacks } from '../analysis/select/filters/reshape.ts';
import { Selection } from '../analysis/select/filters/selection.ts';
import { LineStacks, type LineStack } from '../analysis/views/lines/line-stacks.ts';
import { fileOf } from '../analysis/views/lines/method-lines.ts';
import { nameThreads } from '../analysis/views/threads/names.ts';
import { rowsByThread } from '../analysis/views/threads/trees.ts';
import { drillDown, shownBranch } from '../analysis/select/tree/drill-down.ts';
import { shareOf } from '../contract/format.ts';
import { noManagedFrame, stateFrames } from '../contract/frame-label.ts';
import type { Query } from '../contract/query.ts';
import { FunctionKind, type Dataset } from '../model/dataset.ts';

/** Stacks, each given by its innermost node in the profile's tree, and their weights. */
export interface WeightedStacks {
  node: Int32Array;
  weight: Float64Array;
}

/** In time order, where there are times. */
export interface ThreadStacks extends WeightedStacks {
  id: string;
  name: string;
  startMs?: Float64Array;
}

export interface StackWithLines {
  frames: number[];
  lines: number[];
  weight: number;
}

/** By state: 1 more than the index of its frame among `stateFrames`. */
const marks: Partial<Record<number, number>> = { [State.blocked]: 1, [State.idle]: 1, [State.preempted]: 2 };

/** The samples that a query's hotspot tables count, for the formats that list stacks. */
export class ShownStacks {
  readonly profile: FilteredProfile;
  /** Whether each sample has a recorded start and lasts as long as it weighs. */
  readonly hasTimes: boolean;
  /** The functions in these stacks, and the negative marks of states. A frame is an index into this list. */
  readonly functions: number[] = [];
  private readonly selection: Selection;
  private readonly frameOfFunction: Int32Array;
  /** By node: its own weight under the drill-down, and whether stacks begin with it. */
  private readonly ownWeight: Float64Array;
  private readonly isTop: Uint8Array;
  private readonly marksStates: boolean;

  /** `marksStates` ends a stack that was measured not to run with a frame that says so. Its node lies past the tree's. */
  constructor(
    private readonly dataset: Dataset,
    private readonly query: Query,
    { marksStates = false } = {},
  ) {
    const profile = (this.profile = filterProfile(dataset, query));
    const { fn, end } = profile.tree;
    this.selection = new Selection(dataset, query);
    const { hasDurations, samples, metric } = this.selection;
    this.hasTimes = hasDurations && samples.startMs !== undefined && !metric.overlaps;
    this.frameOfFunction = new Int32Array(profile.methods.count).fill(-1);
    this.ownWeight = new Float64Array(fn.length);
    this.isTop = new Uint8Array(fn.length);

    const { weights, tops } = shownBranch(drillDown(profile, query)).scope();
    for (const top of tops) {
      this.isTop[top] = 1;
      for (let node = top; node < end[top]; node++) {
        this.ownWeight[node] = weights.exclusive[node];
        const isUsed = (node ? weights.inclusive : weights.exclusive)[node] > 0;
        if (isUsed && this.frameOfFunction[fn[node]] < 0)
          this.frameOfFunction[fn[node]] = this.functions.push(fn[node]) - 1;
      }
    }
    this.marksStates = marksStates && !!metric.hasStates && hasMeasuredStates(dataset);
    if (this.marksStates) this.functions.push(-2, -1);
  }

  /** Outermost first. A sample without frames gets the root as its one frame, so that its weight is not lost. */
  framesOf(leaf: number): number[] {
    const frames: number[] = [];
    for (let node = leaf; node >= 0; node = this.callerOf(node)) frames.push(this.frameOf(node));
    return frames.reverse();
  }

  frameOf(node: number): number {
    const mark = Math.floor(node / this.ownWeight.length);
    return mark ? this.functions.length - mark : this.frameOfFunction[this.profile.tree.fn[node]];
  }

  /** -1 for a stack's outermost node. */
  callerOf(node: number): number {
    if (node >= this.ownWeight.length) return node % this.ownWeight.length;
    const caller = this.profile.tree.parent[node];
    return this.isTop[node] || caller === 0 ? -1 : caller;
  }

  /** The mean number of frames in a stack, over the different stacks. */
  meanDepth(): number {
    const depths = new Int32Array(this.ownWeight.length);
    let [frames, stacks] = [0, 0];
    for (let node = 1; node < depths.length; node++) {
      depths[node] = (depths[this.callerOf(node)] ?? 0) + 1;
      if (this.ownWeight[node] > 0) [frames, stacks] = [frames + depths[node], stacks + 1];
    }
    return shareOf(frames, stacks);
  }

  /** As dotnet-trace writes a frame, which is also how dotflame reads one. */
  recordedNameOf(fn: number): string {
    const { module, name, signature, kind } = this.profile.methods.functions;
    if (fn <= 0) return fn ? stateFrames[-fn - 1] : noManagedFrame;
    if (kind[fn] === FunctionKind.unnamed) return '?!?';
    return `${module[fn] && `${module[fn]}!`}${name[fn]}${signature[fn]}`;
  }

  /** Each stack once, whatever its thread. */
  *merged(): Generator<[node: number, weight: number]> {
    const sums = this.marksStates ? this.newSums() : this.ownWeight;
    for (const { node, weight } of this.marksStates ? this.samplesByThread() : [])
      node.forEach((leaf, row) => (sums[leaf] += weight[row]));
    for (const [node, weight] of sums.entries()) if (weight > 0) yield [node, weight];
  }

  /** Each thread's samples in time order. Without times, as `totalsByThread`. */
  byThread(): Generator<ThreadStacks> {
    return this.hasTimes ? this.samplesByThread() : this.totalsByThread();
  }

  /** Each stack once for each thread, in depth-first order. */
  *totalsByThread(): Generator<ThreadStacks> {
    const sums = this.newSums();
    for (const { id, name, node, weight } of this.samplesByThread()) {
      const distinct = node.filter((leaf, index) => {
        const isFirst = sums[leaf] === 0;
        sums[leaf] += weight[index];
        return isFirst;
      });
      const totals = Float64Array.from(distinct.sort(), (leaf) => sums[leaf]);
      for (const leaf of distinct) sums[leaf] = 0;
      yield { id, name, node: distinct, weight: totals };
    }
  }

  /** Each stack once for each thread and set of lines, innermost frame first. A line of 0 is not known. */
  *linesByThread(): Generator<{ id: string; name: string; stacks: Iterable<StackWithLines> }> {
    const { dataset } = this;
    const source = new LineStacks(dataset, this.query);
    for (const [index, rows] of rowsByThread(this.selection.samples.thread, dataset.threads.length).entries()) {
      const stacks = this.withLines(source.of(rows, (node) => this.ownWeight[node] > 0));
      yield { id: dataset.threads[index].id, name: nameThreads(dataset)[index], stacks };
    }
  }

  /** The path of a function's source, as the PDB gives it. */
  sourcePathOf(fn: number): string | undefined {
    return this.dataset.sourceFiles?.[fileOf(this.dataset, fn)]?.path;
  }

  private newSums(): Float64Array {
    return new Float64Array(this.ownWeight.length * (this.marksStates ? 1 + stateFrames.length : 1));
  }

  private *withLines(stacks: Iterable<LineStack>): Generator<StackWithLines> {
    const { fn } = this.profile.tree;
    const all = this.dataset.lines?.frames;
    for (const { nodes, lineFrames, weight } of stacks) {
      const frames = this.framesOf(nodes[0] ?? 0).reverse();
      const lineAt = (depth: number): number =>
        all && lineFrames[depth] && all.file[lineFrames[depth]] === fileOf(this.dataset, fn[nodes[depth]])
          ? all.line[lineFrames[depth]]
          : 0;
      yield { frames, lines: frames.map((_, depth) => lineAt(depth)), weight };
    }
  }

  private *samplesByThread(): Generator<ThreadStacks> {
    const { dataset, selection } = this;
    const { node, thread, weight, startMs } = selection.samples;
    const { nodeMap } = reshapeStacks(dataset, this.query, selection.metric);
    const shownNode = (row: number): number => (nodeMap ? nodeMap[node[row]] : node[row]);
    const states = this.marksStates ? classifyThreads(dataset, this.query) : undefined;
    const markOf = (row: number): number => (states && marks[states[row]]) ?? 0;
    const shownWeight = (row: number): number => weight[row] * selection.shareOf(row);
    for (const [index, allRows] of rowsByThread(thread, dataset.threads.length).entries()) {
      const rows = allRows.filter(
        (row) => shownNode(row) >= 0 && this.ownWeight[shownNode(row)] > 0 && shownWeight(row) > 0,
      );
      if (!rows.length) continue;
      yield {
        id: dataset.threads[index].id,
        name: nameThreads(dataset)[index],
        node: rows.map((row) => shownNode(row) + markOf(row) * this.ownWeight.length),
        weight: Float64Array.from(rows, shownWeight),
        startMs: startMs && Float64Array.from(rows, (row) => this.firstShownMs(startMs[row])),
      };
    }
  }

  /** A sample may begin before the range or the measured iteration that it reaches into. */
  private firstShownMs(startMs: number): number {
    const inRange = Math.max(startMs, this.query.range?.[0] ?? startMs);
    const iteration = this.query.measured ? this.dataset.measuredMs?.find(([, end]) => end > inRange) : undefined;
    return Math.max(inRange, iteration?.[0] ?? inRange);
  }
}
