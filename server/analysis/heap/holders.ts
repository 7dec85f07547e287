import type { Finding } from '../../contract/schemas/insights.ts';
import { describeRoot, isArray, isCollection, isTimer } from '../../dotnet/heap-names.ts';
import { methodsOf } from '../methods/methods.ts';
import type { Growth } from './growth.ts';
import { pathTo, type Heap } from './heap.ts';
import { severalObjects, type Site } from './sites.ts';

export interface Holder {
  kind: Finding['kind'];
  /** What holds the objects, as the end of "held by". */
  text: string;
  advice: string;
  /** Whether a type of the user's is on the way. */
  isUsers: boolean;
}

/** Tells from a site's path in which of the usual ways its objects are held. */
export function describeHolder(heap: Heap, growth: Growth, isUser: Uint8Array, { subject }: Site): Holder {
  const { tree, functions } = heap.dataset;
  const nameAt = (node: number): string => functions.name[tree.fn[node]];
  const labelAt = (node: number): string => methodsOf(heap.dataset).labelOf(tree.fn[node]);
  const multiplied = (node: number): boolean => growth.objects[node] >= severalObjects;
  const root = describeRoot(nameAt(heap.rootOf[subject]));
  const whole = pathTo(heap, subject);
  const ownerAt = whole.findLastIndex((node) => node !== subject && isUser[tree.fn[node]] && !isArray(nameAt(node)));
  const path = whole.slice(ownerAt + 1);
  const isUsers = ownerAt >= 0;
  // Far down a path, the root is only one of many that lead to a long-lived object.
  const within = (steps: number): string =>
    isUsers ? `${labelAt(whole[ownerAt])}, under ${root.text}` : steps ? `an object under ${root.text}` : root.text;

  if (root.kind === 'finalizer') {
    const advice = 'Dispose them, and look for a finalizer that blocks or is slow.';
    return { kind: 'finalizer-queue', text: root.text, advice, isUsers };
  }
  if (path.some((node) => isTimer(nameAt(node)) && multiplied(node))) {
    const advice = 'A timer keeps its callback alive until it fires for the last time or is disposed.';
    return { kind: 'timers', text: `running timers, under ${within(0)}`, advice, isUsers };
  }
  // A delegate with several targets holds an array of delegates of its own type.
  const event = path.findIndex(
    (node, at) =>
      at + 2 < path.length &&
      nameAt(path[at + 1]) === 'System.Object[]' &&
      tree.fn[path[at + 2]] === tree.fn[node] &&
      multiplied(path[at + 2]) &&
      !isCollection(nameAt(node)),
  );
  if (event >= 0) {
    const advice = 'An event keeps its subscribers alive: unsubscribe with -= when they are done.';
    return {
      kind: 'event-subscription',
      text: `an event (${labelAt(path[event])}) of ${within(event)}`,
      advice,
      isUsers,
    };
  }
  const firstAdded = path.findIndex((node) => node === subject || multiplied(node));
  let collection = firstAdded;
  // The parts of a collection, such as its tables, have no namespace.
  while (
    collection > 0 &&
    (isCollection(nameAt(path[collection - 1])) || !/^[^<]*\./.test(nameAt(path[collection - 1])))
  )
    collection--;
  while (collection < firstAdded && !isCollection(nameAt(path[collection]))) collection++;
  const advice = 'Remove what is no longer needed, or give it a limit. A cache that is still filling looks the same.';
  if (collection === firstAdded) {
    const inner = firstAdded > 0 ? `${labelAt(path[firstAdded - 1])} in ` : '';
    return { kind: 'heap-holder', text: inner + within(Math.max(0, firstAdded - 1)), advice, isUsers };
  }
  const outer = collection > 0 ? `${labelAt(path[collection - 1])} in ` : '';
  return {
    kind: root.kind === 'static' && whole[0] === path[collection] ? 'static-collection' : 'heap-holder',
    text: `${labelAt(path[collection])} in ${outer}${within(Math.max(0, collection - 1))}`,
    advice,
    isUsers,
  };
}
