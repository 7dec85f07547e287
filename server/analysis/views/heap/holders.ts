import { formatCount } from '../../../contract/format.ts';
import type { Finding } from '../../../contract/schemas/diagnosis.ts';
import * as names from '../../../dotnet/heap-names.ts';
import { dependentFrame } from '../../../model/heap.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import type { Growth } from './growth.ts';
import { fieldAbove, pathTo, type Heap } from './heap.ts';
import { findOwner } from './owners.ts';
import { severalObjects, type Site } from './sites.ts';

export interface Holder {
  kind: Finding['kind'];
  /** What holds the objects, as the end of "held by". */
  text: string;
  advice: string;
  /** The field or method whose source says most. */
  fn?: number;
  /** Whether it belongs to a type of the user's. */
  isUsers?: boolean;
  /** It holds them by design: for a while, up to a limit, or as long as something else lives. */
  isHarmless?: boolean;
}

const advice = {
  limit: 'Remove what is no longer needed, or give it a limit. A cache that is still filling looks the same.',
  finalizer: 'Dispose them, and look for a finalizer that blocks or is slow.',
  pool: 'A pool keeps what is returned to it for reuse, up to a limit.',
  context:
    'One object or Type of a context keeps all that it loaded: remove those when it unloads, or keep them in a ConditionalWeakTable.',
  copies: 'Each load context has its own, which goes when that unloads.',
  weakTable: 'A value lives as long as its key, and keeps its own table alive if it refers to it: remove the entries.',
  container: 'Resolve them from a scope that ends, and not from the root provider.',
  pending: 'They go when that work ends. If it never does, it is a leak.',
  delay: 'A delay keeps its timer and its continuation until it ends: cancel it when it is no longer needed.',
  timer: 'A timer keeps its callback alive until it fires for the last time or is disposed.',
  callback: 'Dispose what Register, CreateLinkedTokenSource and OnChange return.',
  event: 'An event keeps its subscribers alive: unsubscribe with -= when they are done.',
  thread: "Each thread has its own, and the pool's threads live long: clear it after use.",
};

/** Tells from the path to a site in which of the usual ways its new objects are held. */
export function describeHolder(heap: Heap, growth: Growth, isUser: Uint8Array, { subject, members }: Site): Holder {
  const { tree, functions } = heap.dataset;
  const nameAt = (node: number): string => functions.name[tree.fn[node]];
  const labelAt = (node: number): string => methodsOf(heap.dataset).labelOf(tree.fn[node]);
  const has = (nodes: number[], ...tests: ((type: string) => unknown)[]): boolean =>
    nodes.some((node) => tests.some((test) => test(nameAt(node))));
  const root = names.describeRoot(nameAt(heap.rootOf[subject]));
  const path = pathTo(heap, subject);
  // What came with the subject, and the rest of the path, which stayed.
  const stayed = (node: number): boolean => growth.objects[node] < severalObjects && nameAt(node) !== dependentFrame;
  const firstAdded = path.findLastIndex((node) => node !== subject && stayed(node)) + 1;
  const [kept, added] = [path.slice(0, firstAdded), path.slice(firstAdded)];
  const ownedAt = (node: number, what = ''): ReturnType<typeof findOwner> => {
    const owner = findOwner(heap, isUser, node);
    return { ...owner, text: `${what} ${owner.text}`.trim() };
  };

  if (root.kind === 'finalizer') return { kind: 'finalizer-queue', text: root.text, advice: advice.finalizer };
  const pool = path.findLast((node) => names.isPool(nameAt(node)));
  if (pool !== undefined) {
    const text = /ThreadLocalArray/.test(nameAt(pool)) ? "ArrayPool's thread statics" : `a pool (${labelAt(pool)})`;
    return { kind: 'pool', text, advice: advice.pool, isHarmless: true };
  }
  // What grows is the entries, or a collection that is an entry's value.
  const entry = path.slice(0, firstAdded + 1).findLastIndex((node) => nameAt(node) === dependentFrame);
  if (entry > 0 && kept.slice(entry + 1).every((node) => names.isCollectionPart(nameAt(node)))) {
    const key = path[entry - 1];
    const what = `entries of a ConditionalWeakTable, whose key is the ${labelAt(key)} in`;
    return { kind: 'weak-table', ...ownedAt(key, what), advice: advice.weakTable };
  }

  const collection = kept
    .slice(
      kept.findLastIndex((node) =>
        isUser[tree.fn[node]] ? !names.isCollection(nameAt(node)) : !names.isCollectionPart(nameAt(node)),
      ) + 1,
    )
    .find((node) => names.isCollection(nameAt(node)));
  const held = collection === undefined ? ownedAt(added[0]) : ownedAt(collection, `${labelAt(collection)} in`);
  if (names.isLoadContext(nameAt(subject))) return { kind: 'load-context', ...held, advice: advice.context };
  // Events give the statics of a load context as roots, although they live only as long as it does.
  const hasContexts = !heap.dataset.heapFacts && functions.name.some(names.isLoadContext);
  if (hasContexts && root.kind === 'static' && heap.paths.ownCount[path[0]] >= severalObjects) {
    const text = `${root.text} in many copies of its class`;
    return { kind: 'load-context', text, advice: advice.copies, isHarmless: true };
  }
  if (names.isServiceScope(held.type)) {
    const text = 'the service container, which keeps each IDisposable that it made';
    return { kind: 'heap-holder', text, fn: tree.fn[subject], advice: advice.container };
  }

  // Its queue is reached from both ends.
  if (has(added, names.isSemaphoreWaiter))
    return {
      kind: 'pending-work',
      text: 'calls that wait for a SemaphoreSlim',
      advice: advice.pending,
      isHarmless: true,
    };
  const pending = added.findLast((node) => names.pendingMethodIn(nameAt(node)));
  const isAwaited = has(added, names.isTimer, names.isConnection, names.isCancellationCallback);
  if (
    has(added, names.isConnection) ||
    (pending !== undefined && (isAwaited || collection === undefined) && !held.isUsers)
  ) {
    const method = pending !== undefined && names.pendingMethodIn(nameAt(pending));
    const text = method ? `${formatCount(growth.objects[pending])} pending calls of ${method}` : 'open connections';
    return { kind: 'pending-work', text, advice: advice.pending, isHarmless: true };
  }
  // The user's method that the new delegates call.
  const callback = members
    .map((node) => fieldAbove(heap, node))
    .find((field) => isUser[tree.fn[field]] && functions.signature[tree.fn[field]]);
  const calling = (text: string): Pick<Holder, 'text' | 'fn' | 'isUsers'> =>
    callback ? { text: `${text}, for ${labelAt(callback)}`, fn: tree.fn[callback], isUsers: true } : { text };
  if (has(added, names.isTimer))
    return has(members, names.isDelay)
      ? { kind: 'timers', ...calling('calls of Task.Delay that have not ended'), advice: advice.delay }
      : { kind: 'timers', ...calling('running timers'), advice: advice.timer };
  if (has(added, names.isCancellationCallback)) {
    const text = 'callbacks of a long-lived CancellationToken or change token';
    return { kind: 'cancellation-callbacks', ...calling(text), advice: advice.callback };
  }
  if (has(added, names.isOptionsListener))
    return { kind: 'event-subscription', ...held, ...calling(held.text), advice: advice.callback };
  // A delegate with several targets holds an array of delegates of its own type.
  const [event = 0, targets = 0] = kept.slice(-2);
  if (
    nameAt(targets) === 'System.Object[]' &&
    tree.fn[event] === tree.fn[added[0]] &&
    !has([event], names.isCollection)
  )
    return { kind: 'event-subscription', ...ownedAt(event, `an event (${labelAt(event)}) in`), advice: advice.event };

  const local = path.find((node) => names.isThreadLocal(nameAt(node)));
  if (local !== undefined)
    return { kind: 'thread-static', ...ownedAt(local, 'a ThreadLocal in'), advice: advice.thread };
  if (root.kind === 'thread' && !held.isUsers) return { kind: 'thread-static', ...held, advice: advice.thread };
  const isStatic = root.kind === 'static' && collection === path[0];
  return {
    kind: isStatic ? 'static-collection' : 'heap-holder',
    ...held,
    advice: names.adviceForOwner(held.type) ?? advice.limit,
  };
}
