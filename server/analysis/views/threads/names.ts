import { defaultQuery } from '../../../contract/query.ts';
import { isEntryPoint } from '../../../dotnet/method-names.ts';
import { threadRoleOf } from '../../../dotnet/thread-roles.ts';
import type { Dataset, Thread } from '../../../model/dataset.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import { markUserCode } from '../../select/methods/user-code.ts';
import { memoize } from '../../support/memo.ts';

export const recordedThreadName = ({ id, name }: Thread): string => name || `Thread ${id}`;

/** The node of each thread's heaviest row that has frames. */
function typicalStacks({ threads, metrics }: Dataset): Int32Array {
  const nodes = new Int32Array(threads.length);
  for (const { rows } of metrics) {
    const { node, thread, weight } = rows;
    const heaviest = Float64Array.from(nodes, (known) => (known ? Infinity : -1));
    for (let row = 0; row < node.length; row++) {
      if (node[row] > 0 && weight[row] > heaviest[thread[row]])
        [nodes[thread[row]], heaviest[thread[row]]] = [node[row], weight[row]];
    }
  }
  return nodes;
}

/** A thread without a recorded name is named by the outermost frame that shows its role, or by the user's method that it runs. */
export const nameThreads = memoize((dataset: Dataset): string[] => {
  const { tree, functions } = dataset;
  const isUser = markUserCode(dataset, defaultQuery);
  const stacks = typicalStacks(dataset);
  return dataset.threads.map((thread, index) => {
    if (thread.name) return thread.name;
    if (thread.role) return thread.role === 'main' ? 'Main' : 'Finalizer';
    let role = '';
    for (let node = stacks[index]; node > 0; node = tree.parent[node]) {
      const name = functions.name[tree.fn[node]];
      const ownRole = isUser[tree.fn[node]] ? methodsOf(dataset).labelOf(tree.fn[node]) : role;
      role = isEntryPoint(name) ? 'Main' : (threadRoleOf(name) ?? ownRole);
    }
    return role || thread.systemName || recordedThreadName(thread);
  });
});
