import type { Query } from '../../../contract/query.ts';
import type { Method } from '../../../contract/schemas/basics.ts';
import type { Stacks } from '../../../contract/schemas/stacks.ts';
import { waitLabels } from '../../../contract/stack-wording.ts';
import { describeAwaitedType } from '../../../dotnet/awaited.ts';
import type { Dataset } from '../../../model/dataset.ts';
import type { ThreadStacks } from '../../../model/thread-stacks.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import { markUserCode } from '../../select/methods/user-code.ts';

type Thread = ThreadStacks['threads'][number];

const limits = { groups: 200, chains: 200, frames: 100, names: 10, deadlocks: 50 };
const noStacks: ThreadStacks = { source: 'attach', threads: [], deadlocks: [], awaiting: [] };
const statesByInterest = Object.keys(waitLabels);

const nameOf = ({ id, name }: Thread): { id: number; name: string } => ({ id, name });
const shortType = (type: string): string => type.replace(/[\w.]*[.+](?=\w)/g, '');

/** Threads merged by stack, with their locks, and the chains of pending async methods. */
export function summarizeStacks(dataset: Dataset, query: Query): Stacks {
  const { source, threads, deadlocks, awaiting } = dataset.stacks ?? noStacks;
  const { parent, fn } = dataset.tree;
  const [methods, isUser] = [methodsOf(dataset), markUserCode(dataset, query)];
  const describe = (node: number): Method => methods.describe(fn[node], isUser[fn[node]] === 1);
  const [depths, userNodes, callerNodes] = [0, 1, 2].map(() => new Int32Array(fn.length));
  for (let node = 1; node < fn.length; node++) {
    depths[node] = depths[parent[node]] + 1;
    userNodes[node] = isUser[fn[node]] ? node : userNodes[parent[node]];
    // The runtime's own frames say how a thread waits, and not who made it.
    callerNodes[node] =
      methods.functions.module[fn[node]] === 'System.Private.CoreLib' ? callerNodes[parent[node]] : node;
  }
  const placeOf = (node: number): { method?: string } =>
    node ? { method: describe(userNodes[node] || callerNodes[node] || node).label } : {};
  function framesOf(leaf: number): { frames: Method[]; frameCount: number } {
    const frames: Method[] = [];
    for (let node = leaf; node > 0 && frames.length < limits.frames; node = parent[node]) frames.push(describe(node));
    return { frames, frameCount: depths[leaf] };
  }

  const byId = new Map(threads.map((thread) => [thread.id, thread]));
  const waiterCounts = new Map<number | undefined, number>();
  for (const { waitsFor } of threads) waiterCounts.set(waitsFor?.heldBy, (waiterCounts.get(waitsFor?.heldBy) ?? 0) + 1);
  const groups = new Map<string, { members: Thread[]; waiterCount: number }>();
  for (const thread of threads) {
    const waiterCount = waiterCounts.get(thread.id) ?? 0;
    // A thread that others wait for stands alone, so that it can be found.
    const key = `${thread.node} ${thread.state} ${thread.waitsFor?.lock} ${waiterCount && thread.id}`;
    if (!groups.has(key)) groups.set(key, { members: [], waiterCount });
    groups.get(key)?.members.push(thread);
  }
  const rankOf = ({ members: [{ state, node }], waiterCount }: { members: Thread[]; waiterCount: number }): number =>
    state === 'deadlocked' ? -2 : waiterCount ? -1 : statesByInterest.indexOf(state) + (node ? 0 : 1);

  return {
    source,
    threadCount: threads.length,
    deadlocks: deadlocks.slice(0, limits.deadlocks).map((cycle) =>
      cycle.map((id) => {
        const thread = byId.get(id) as Thread;
        return { thread: nameOf(thread), ...placeOf(thread.node), lockType: shortType(thread.waitsFor?.type ?? '') };
      }),
    ),
    groupCount: groups.size,
    groups: [...groups.values()]
      .sort((a, b) => rankOf(a) - rankOf(b) || b.members.length - a.members.length)
      .slice(0, limits.groups)
      .map(({ members, waiterCount }) => {
        const [{ state, node, waitsFor }] = members;
        const holder = byId.get(waitsFor?.heldBy ?? NaN);
        return {
          state,
          threadCount: members.length,
          threads: members.slice(0, limits.names).map(nameOf),
          ...placeOf(node),
          lockType: waitsFor && shortType(waitsFor.type),
          hasTimeout: waitsFor?.hasTimeout,
          holder: holder && { thread: nameOf(holder), state: holder.state, ...placeOf(holder.node) },
          waiterCount,
          ...framesOf(node),
        };
      }),
    chainCount: awaiting.length,
    awaiting: awaiting
      .toSorted((a, b) => Math.sign(userNodes[b.node]) - Math.sign(userNodes[a.node]) || b.count - a.count)
      .slice(0, limits.chains)
      .map(({ count, awaits, node }) => ({
        count,
        awaits: describeAwaitedType(awaits) ?? shortType(awaits),
        hasUserCode: userNodes[node] > 0,
        ...placeOf(node),
        ...framesOf(node),
      })),
  };
}
