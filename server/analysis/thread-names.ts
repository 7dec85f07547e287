import { defaultQuery } from '../contract/query.ts';
import { isEntryPoint } from '../profile/method-names.ts';
import type { Profile, Thread } from '../profile/profile.ts';
import { memoize } from './memo.ts';
import { methodsOf } from './methods.ts';
import { userCodeOf } from './user-code.ts';

export const poolWorker = 'Pool worker';

const roleFrames: [RegExp, string][] = [
  [/WorkerThreadStart$|ThreadPoolWorkQueue\.Dispatch$|PerformWaitCallback$/, poolWorker],
  [/GateThreadStart$/, 'Pool gate'],
  [/WaitThreadStart$/, 'Pool waits'],
  [/IOCompletionPoller\.Poll$|PerformIOCompletionCallback$/, 'I/O completion'],
  [/TimerQueue\.TimerThread$/, 'Timer'],
  [/GC\.RunFinalizers$|\.Finalize$/, 'Finalizer'],
  [/SocketAsyncEngine\.EventLoop$/, 'Socket events'],
  [/CounterGroup\.PollForValues$/, 'Event counters'],
];

export const recordedThreadName = ({ id, name }: Thread): string => name || `Thread ${id}`;

/** The node of each thread's heaviest row that has frames. */
function typicalStacks({ threads, metrics }: Profile): Int32Array {
  const nodes = new Int32Array(threads.length);
  for (const { node, thread, weight } of Object.values(metrics)) {
    const heaviest = Float64Array.from(nodes, (known) => (known ? Infinity : -1));
    for (let row = 0; row < node.length; row++) {
      if (node[row] > 0 && weight[row] > heaviest[thread[row]])
        [nodes[thread[row]], heaviest[thread[row]]] = [node[row], weight[row]];
    }
  }
  return nodes;
}

/** A thread without a recorded name is named by the outermost frame that shows its role, or by the user's method that it runs. */
export const threadNamesOf = memoize((profile: Profile): string[] => {
  const { tree, functions } = profile;
  const isUser = userCodeOf(profile, defaultQuery);
  const stacks = typicalStacks(profile);
  return profile.threads.map((thread, index) => {
    if (thread.name) return thread.name;
    if (thread.role) return thread.role === 'main' ? 'Main' : 'Finalizer';
    let role = '';
    for (let node = stacks[index]; node > 0; node = tree.parent[node]) {
      const name = functions.name[tree.fn[node]];
      const ownRole = isUser[tree.fn[node]] ? methodsOf(profile).labelOf(tree.fn[node]) : role;
      role = isEntryPoint(name) ? 'Main' : (roleFrames.find(([frame]) => frame.test(name))?.[1] ?? ownRole);
    }
    return role || recordedThreadName(thread);
  });
});
