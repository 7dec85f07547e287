import { DotflameError } from '../contract/errors.ts';
import type { Dataset, Functions, Metric, Tree } from './dataset.ts';

// Analysis indexes columns without looking, so a faulty decoder would give wrong numbers rather than an error.

function refuse(fault: string): never {
  throw new DotflameError(
    'decoder-failed',
    `The decoder gave an invalid result (${fault}): report this, with the snapshot if you can.`,
  );
}

function checkIndexes(column: Int32Array, count: number, name: string): void {
  for (let index = 0; index < column.length; index++) {
    if (column[index] < 0 || column[index] >= count) refuse(`${name} is out of range`);
  }
}

function checkFunctions({ name, module, signature, kind }: Functions): void {
  if (!name.length || [module, signature, kind].some(({ length }) => length !== name.length))
    refuse('the columns of functions differ in length');
}

function checkTree({ parent, fn }: Tree, functionCount: number): void {
  if (parent.length !== fn.length || parent[0] !== -1 || fn[0] !== 0) refuse('the call tree has no root');
  checkIndexes(fn, functionCount, "a node's function");
  // In depth-first order, a node's parent is on the path to the node before it.
  for (let node = 1; node < parent.length; node++) {
    let ancestor = node - 1;
    while (ancestor > 0 && ancestor > parent[node]) ancestor = parent[ancestor];
    if (ancestor !== parent[node]) refuse('the call tree is not in depth-first order');
  }
}

function checkMetric({ info: { id }, rows }: Metric, { tree, threads }: Dataset): void {
  const { node, thread, weight, startMs } = rows;
  if ([node, thread, weight, ...Object.values(rows)].some((column) => !column || column.length !== node.length))
    refuse(`the columns of ${id} differ in length`);
  checkIndexes(node, tree.fn.length, `a node of ${id}`);
  checkIndexes(thread, threads.length, `a thread of ${id}`);
  for (let row = 0; row < weight.length; row++) {
    if (!(weight[row] >= 0 && weight[row] < Infinity)) refuse(`a weight of ${id} is negative or not finite`);
    if (startMs && !Number.isFinite(startMs[row])) refuse(`a time of ${id} is not finite`);
  }
}

/** Throws unless the dataset is what its types and their comments promise. */
export function checkDataset(dataset: Dataset): void {
  const { functions, tree, metrics } = dataset;
  checkFunctions(functions);
  checkTree(tree, functions.name.length);
  if (new Set(metrics.map(({ info }) => info.id)).size < metrics.length) refuse('two metrics have the same id');
  for (const metric of metrics) checkMetric(metric, dataset);
}
