import { formatCount } from '../../../contract/format.ts';
import type { Finding } from '../../../contract/schemas/diagnosis.ts';
import {
  adviceForOwner,
  describeRoot,
  isCancellationCallback,
  isCollection,
  isCollectionPart,
  isConnection,
  isTimer,
  pendingMethodIn,
} from '../../../dotnet/heap-names.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import type { Growth } from './growth.ts';
import { pathTo, type Heap } from './heap.ts';
import { findOwner } from './owners.ts';
import { severalObjects } from './sites.ts';

export interface Holder {
  kind: Finding['kind'];
  /** What holds the objects, as the end of "held by". */
  text: string;
  advice: string;
  /** Whether it belongs to a type of the user's. */
  isUsers?: boolean;
  /** The objects belong to work that has not ended, and will go when it does. */
  isPending?: boolean;
}

const limitIt = 'Remove what is no longer needed, or give it a limit. A cache that is still filling looks the same.';

/** Tells from the path to a node in which of the usual ways its new objects are held. */
export function describeHolder(heap: Heap, growth: Growth, isUser: Uint8Array, subject: number): Holder {
  const { tree, functions } = heap.dataset;
  const nameAt = (node: number): string => functions.name[tree.fn[node]];
  const labelAt = (node: number): string => methodsOf(heap.dataset).labelOf(tree.fn[node]);
  const root = describeRoot(nameAt(heap.rootOf[subject]));
  const path = pathTo(heap, subject);
  // What came with the subject, and the rest of the path, which stayed.
  const firstAdded = path.findLastIndex((node) => node !== subject && growth.objects[node] < severalObjects) + 1;
  const [kept, added] = [path.slice(0, firstAdded), path.slice(firstAdded)];
  const ownedAt = (node: number, what: string): Pick<Holder, 'text' | 'isUsers'> & { name: string } => {
    const { fn, text } = findOwner(heap, isUser, node);
    return { text: `${what} ${text}`.trim(), isUsers: !!isUser[fn], name: functions.name[fn] };
  };

  if (root.kind === 'finalizer')
    return {
      kind: 'finalizer-queue',
      text: root.text,
      advice: 'Dispose them, and look for a finalizer that blocks or is slow.',
    };

  const collection = kept
    .slice(
      kept.findLastIndex((node) =>
        isUser[tree.fn[node]] ? !isCollection(nameAt(node)) : !isCollectionPart(nameAt(node)),
      ) + 1,
    )
    .find((node) => isCollection(nameAt(node)));
  const held = ownedAt(collection ?? added[0], collection === undefined ? '' : `${labelAt(collection)} in`);

  const pending = added.findLast((node) => pendingMethodIn(nameAt(node)));
  const isAwaited = added.some(
    (node) => isTimer(nameAt(node)) || isConnection(nameAt(node)) || isCancellationCallback(nameAt(node)),
  );
  if (
    added.some((node) => isConnection(nameAt(node))) ||
    (pending !== undefined && (isAwaited || collection === undefined) && !held.isUsers)
  ) {
    const method = pending !== undefined && pendingMethodIn(nameAt(pending));
    const text = method ? `${formatCount(growth.objects[pending])} pending calls of ${method}` : 'open connections';
    return {
      kind: 'pending-work',
      text,
      advice: 'They go when that work ends. If it never does, it is a leak.',
      isPending: true,
    };
  }
  if (added.some((node) => isTimer(nameAt(node)))) {
    const advice = 'A timer keeps its callback alive until it fires for the last time or is disposed.';
    return { kind: 'timers', text: `running timers, under ${root.text}`, advice };
  }
  if (added.some((node) => isCancellationCallback(nameAt(node)))) {
    const advice = 'Dispose what Register, CreateLinkedTokenSource and OnChange return.';
    return {
      kind: 'cancellation-callbacks',
      text: 'callbacks of a long-lived CancellationToken or change token',
      advice,
    };
  }
  // A delegate with several targets holds an array of delegates of its own type.
  const [event = 0, targets = 0] = kept.slice(-2);
  if (nameAt(targets) === 'System.Object[]' && tree.fn[event] === tree.fn[added[0]] && !isCollection(nameAt(event))) {
    const advice = 'An event keeps its subscribers alive: unsubscribe with -= when they are done.';
    return { kind: 'event-subscription', ...ownedAt(event, `an event (${labelAt(event)}) of`), advice };
  }
  const isStatic = root.kind === 'static' && collection === path[0];
  return {
    kind: isStatic ? 'static-collection' : 'heap-holder',
    ...held,
    advice: adviceForOwner(held.name) ?? limitIt,
  };
}
