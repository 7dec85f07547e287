import type { Tree } from './dataset.ts';

/** Builds a call tree from (parent, function) steps given in any order. Node 0 is the root. */
export class TreeBuilder {
  size = 1;
  private parents: Int32Array;
  private fns: Int32Array;
  /** A node's first child is found without hashing, and most nodes never get a second. */
  private firstChild: Int32Array;
  /** A hash table (open addressing) of all children but the first; 0 is a free slot. */
  private slots: Int32Array;
  private slotsUsed = 0;

  constructor(expectedSize = 1024) {
    this.parents = new Int32Array(expectedSize + 1);
    this.fns = new Int32Array(expectedSize + 1);
    this.firstChild = new Int32Array(expectedSize + 1);
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2(Math.max(1024, expectedSize / 2))));
    this.parents[0] = -1;
  }

  parentOf(node: number): number {
    return this.parents[node];
  }

  functionOf(node: number): number {
    return this.fns[node];
  }

  /** The child of `parent` for this function, added if it is new. */
  child(parent: number, fn: number): number {
    const first = this.firstChild[parent];
    if (first === 0) {
      const added = this.add(parent, fn);
      this.firstChild[parent] = added;
      return added;
    }
    if (this.fns[first] === fn) return first;

    const slot = this.slotOf(parent, fn);
    if (this.slots[slot] !== 0) return this.slots[slot];
    const node = (this.slots[slot] = this.add(parent, fn));
    if (++this.slotsUsed * 2 > this.slots.length) this.rehash();
    return node;
  }

  /** Returns the tree in depth-first order. `renumbered` maps this builder's node indexes to that tree's. */
  finish(): { tree: Tree; renumbered: Int32Array } {
    const { size, parents, fns } = this;
    // `cursor` first holds each node's subtree size, and once the node is placed, the next free index in its subtree.
    const cursor = new Int32Array(size).fill(1);
    for (let node = size - 1; node > 0; node--) cursor[parents[node]] += cursor[node];
    const renumbered = new Int32Array(size);
    const parent = new Int32Array(size);
    const fn = new Int32Array(size);
    const end = new Int32Array(size);
    parent[0] = -1;
    end[0] = size;
    cursor[0] = 1;
    for (let node = 1; node < size; node++) {
      const place = (renumbered[node] = cursor[parents[node]]);
      end[place] = cursor[parents[node]] += cursor[node];
      cursor[node] = place + 1;
      parent[place] = renumbered[parents[node]];
      fn[place] = fns[node];
    }
    return { tree: { parent, fn, end }, renumbered };
  }

  private slotOf(parent: number, fn: number): number {
    const { slots, parents, fns } = this;
    const mixed = Math.imul(parent, 0x9e3779b1) ^ Math.imul(fn, 0x85ebca6b);
    let slot = (mixed ^ (mixed >>> 15)) & (slots.length - 1);
    while (slots[slot] !== 0 && (parents[slots[slot]] !== parent || fns[slots[slot]] !== fn))
      slot = (slot + 1) & (slots.length - 1);
    return slot;
  }

  private rehash(): void {
    const old = this.slots;
    this.slots = new Int32Array(old.length * 4);
    for (const node of old) if (node !== 0) this.slots[this.slotOf(this.parents[node], this.fns[node])] = node;
  }

  private add(parent: number, fn: number): number {
    if (this.size === this.parents.length) {
      this.parents = doubled(this.parents);
      this.fns = doubled(this.fns);
      this.firstChild = doubled(this.firstChild);
    }
    this.parents[this.size] = parent;
    this.fns[this.size] = fn;
    return this.size++;
  }
}

function doubled(column: Int32Array): Int32Array {
  const larger = new Int32Array(column.length * 2);
  larger.set(column);
  return larger;
}
