import type { Problem } from '../../contract/schemas/basics.ts';
import { FunctionKind, SampleType, timeRows, type Dataset } from '../../model/dataset.ts';

/** A thread that begins in one of these has a managed stack for all its life. A tail call can hide `StartCallback`. */
const threadEntry =
  /^System\.Threading\.(Thread(\.StartCallback|Helper\.ThreadStart|\+StartHelper\.)|ExecutionContext\.Run)|[.<]main[>$@]*$/i;
const wait = /\.(?=\w*$)(\w*Wait|Sleep|Join)/;

/** Ten rounds of the sampler or more. */
const longStayMs = 20;
const leastTotalMs = 100;
const leastShare = 0.1;

/** The bottom frame of each node's stack; 0 where it has no name, or the recorder may have cut it off. */
function bottomFunctions({
  tree: { parent, fn },
  functions,
  description: { stackCap = Infinity },
}: Dataset): Int32Array {
  const bottoms = new Int32Array(fn.length);
  const depths = new Int32Array(fn.length);
  for (let node = 1; node < fn.length; node++) {
    depths[node] = depths[parent[node]] + 1;
    if (parent[node] === 0) bottoms[node] = functions.kind[fn[node]] === FunctionKind.method ? fn[node] : 0;
    else if (depths[node] < stackCap) bottoms[node] = bottoms[parent[node]];
  }
  return bottoms;
}

/** The finalizer thread counts as idle while it is in the framework, so a gap there changes nothing. */
function markIdleFinalizer({ tree: { parent, fn }, functions: { name, module } }: Dataset): Uint8Array {
  const isIdle = new Uint8Array(fn.length);
  for (let node = 1; node < fn.length; node++) {
    if (parent[node] === 0) isIdle[node] = Number(name[fn[node]] === 'System.GC.RunFinalizers');
    else if (isIdle[parent[node]]) isIdle[node] = Number(module[fn[node]].startsWith('System.'));
  }
  return isIdle;
}

/**
 * The runtime samples no thread that is without managed frames, and dotnet-trace's conversion gives that time to the
 * stack before. What remains to be seen is a thread whose stacks begin in a callback and stand still for long.
 */
export function findHiddenGaps(dataset: Dataset): Problem | undefined {
  const { node, thread, weight, startMs, sampleType } = timeRows(dataset);
  if (!startMs || !sampleType) return undefined;
  const { functions, threads, tree, description } = dataset;
  const bottoms = bottomFunctions(dataset);
  const isIdle = markIdleFinalizer(dataset);
  const isEntry = functions.name.map((name) => threadEntry.test(name));
  const isWait = functions.name.map((name) => wait.test(name));
  // On Linux, the main thread has the id of the process.
  const staysManaged = threads.map(({ id }) => id === String(description.processId));
  for (let row = 0; row < node.length; row++) staysManaged[thread[row]] ||= isEntry[bottoms[node[row]]];

  const msByCallback = new Map<number, number>();
  let doubtfulMs = 0;
  let otherManagedMs = 0;
  for (let row = 0; row < node.length; row++) {
    const callback = staysManaged[thread[row]] || isIdle[node[row]] ? 0 : bottoms[node[row]];
    if (callback !== 0 && weight[row] >= longStayMs && !isWait[tree.fn[node[row]]]) {
      doubtfulMs += weight[row];
      msByCallback.set(callback, (msByCallback.get(callback) ?? 0) + weight[row]);
    } else if (sampleType[row] === SampleType.managed) otherManagedMs += weight[row];
  }
  if (doubtfulMs < leastTotalMs || doubtfulMs < leastShare * otherManagedMs) return undefined;
  const [heaviest] = [...msByCallback].reduce((best, entry) => (entry[1] > best[1] ? entry : best));
  const where = `${functions.name[heaviest]}${msByCallback.size > 1 ? ' and others' : ''}`;
  return {
    code: 'gaps-hidden',
    message: `Up to ${Math.round(doubtfulMs).toLocaleString('en-US')} ms under ${where}, which native code calls back, may be time between calls, and this export cannot tell that from work; open the original .nettrace, which can.`,
  };
}
