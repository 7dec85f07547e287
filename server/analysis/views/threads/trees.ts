import { makeTree, timeRows, type Dataset, type Thread, type Tree } from '../../../model/dataset.ts';
import { sumSubtrees } from '../../select/filters/filtered-profile.ts';

/** One thread's part of the raw call tree. Node 0 is the thread. */
export interface ThreadTree {
  thread: Thread;
  tree: Tree;
  exclusive: Float64Array;
  inclusive: Float64Array;
  count: Float64Array;
}

/** Row numbers, grouped by thread and otherwise in their order. */
export function rowsByThread(thread: Int32Array, threadCount: number): Int32Array[] {
  const sizes = new Int32Array(threadCount);
  for (const index of thread) sizes[index]++;
  const groups = Array.from(sizes, (size) => new Int32Array(size));
  for (let row = thread.length - 1; row >= 0; row--) groups[thread[row]][--sizes[thread[row]]] = row;
  return groups;
}

/** Each thread's tree in turn, at a cost that follows the thread's size and not the profile's. */
export function* threadTrees(dataset: Dataset): Generator<ThreadTree> {
  const { parent, fn } = dataset.tree;
  const samples = timeRows(dataset);
  const lastThread = new Int32Array(parent.length).fill(-1);
  const position = new Int32Array(parent.length);
  const found = new Int32Array(parent.length);

  for (const [index, allRows] of rowsByThread(samples.thread, dataset.threads.length).entries()) {
    // A thread's last sample has no time; in a source that is a tree, a node without own time is still a node.
    const rows = samples.startMs ? allRows.filter((row) => samples.weight[row] > 0) : allRows;
    if (!rows.length) continue;
    let size = 0;
    for (const row of rows) {
      for (let node = samples.node[row]; node >= 0 && lastThread[node] !== index; node = parent[node]) {
        lastThread[node] = index;
        found[size++] = node;
      }
    }
    const nodes = found.subarray(0, size).sort();
    nodes.forEach((node, at) => (position[node] = at));
    const tree = makeTree(
      nodes.map((node) => (node ? position[parent[node]] : -1)),
      nodes.map((node) => fn[node]),
    );
    const exclusive = new Float64Array(size);
    const count = new Float64Array(size);
    for (const row of rows) {
      exclusive[position[samples.node[row]]] += samples.weight[row];
      count[position[samples.node[row]]] += samples.count?.[row] ?? 0;
    }
    yield { thread: dataset.threads[index], tree, exclusive, inclusive: sumSubtrees(tree, exclusive), count };
  }
}
