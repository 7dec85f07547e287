import type { Random } from './random.ts';

/** The first frames of every tree. dotnet-trace ends each stack with one of the last two. */
export const fixedFrames = ['all', 'CPU_TIME', 'UNMANAGED_CODE_TIME'];
const [managedFrame, unmanagedFrame] = [1, 2];
const [leastDepth, greatestDepth] = [19, 99];

/** A call tree in which each path forks off an earlier one. Node 0 is the root, and as a link means none. */
export class RandomTree {
  readonly parent: Int32Array;
  readonly frame: Int32Array;
  readonly depth: Uint16Array;
  readonly firstChild: Int32Array;
  readonly nextSibling: Int32Array;
  /** Oldest first. */
  readonly leaves: number[] = [];
  size = 1;

  constructor(
    private readonly random: Random,
    nodes: number,
    private readonly frameCount: number,
  ) {
    // The last path is finished, so it can overshoot.
    const capacity = nodes + 3 * greatestDepth;
    this.parent = new Int32Array(capacity);
    this.frame = new Int32Array(capacity);
    this.depth = new Uint16Array(capacity);
    this.firstChild = new Int32Array(capacity);
    this.nextSibling = new Int32Array(capacity);
    this.parent[0] = -1;
    while (this.size < nodes) this.addPath();
  }

  *childrenOf(node: number): Generator<number> {
    for (let child = this.firstChild[node]; child; child = this.nextSibling[child]) yield child;
  }

  /** The first paths fork near the root and run long, which gives the tree a few main branches. */
  private chooseFork(): { node: number; length: number } {
    const { random, leaves, parent, depth } = this;
    if (!leaves.length) return { node: 0, length: 45 };
    const isEarly = leaves.length < 30;
    let node = parent[leaves[random.zipf(leaves.length)]];
    for (let up = Math.floor(random.next() ** (isEarly ? 0.7 : 3) * (depth[node] - 5)); up > 0; up--)
      node = parent[node];
    return { node, length: 1 + Math.floor(-Math.log(1 - random.next()) * (isEarly ? 25 : 7)) };
  }

  private addPath(): void {
    const { random, depth } = this;
    let { node, length } = this.chooseFork();
    const [recurses, cycle] = [random.next() < 0.04, 1 + random.below(3)];
    if (recurses) length += 8 + random.below(35);
    if (depth[node] >= greatestDepth) node = this.parent[node];
    const endDepth = Math.min(greatestDepth, Math.max(leastDepth, depth[node] + length));
    for (const chain: number[] = []; depth[node] < endDepth;) {
      const frame = recurses && chain.length >= cycle ? chain[chain.length - cycle] : this.newCalleeOf(node);
      chain.push(frame);
      node = this.add(node, frame);
    }
    this.leaves.push(this.add(node, random.next() < 0.85 ? managedFrame : unmanagedFrame));
  }

  private newCalleeOf(node: number): number {
    const { random } = this;
    const methodCount = this.frameCount - fixedFrames.length;
    const taken = [...this.childrenOf(node)].map((child) => this.frame[child]);
    for (;;) {
      const frame = fixedFrames.length + (random.next() < 0.5 ? random.zipf(methodCount) : random.below(methodCount));
      if (!taken.includes(frame)) return frame;
    }
  }

  private add(parent: number, frame: number): number {
    const node = this.size++;
    this.parent[node] = parent;
    this.frame[node] = frame;
    this.depth[node] = this.depth[parent] + 1;
    this.nextSibling[node] = this.firstChild[parent];
    this.firstChild[parent] = node;
    return node;
  }
}
