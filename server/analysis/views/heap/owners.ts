import { describeRoot, isCollectionPart, isServiceCallSite } from '../../../dotnet/heap-names.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import { fieldAbove, holderOf, pathTo, type Heap } from './heap.ts';
import { describeStart, startsOf } from './starts.ts';

/** What a collection, an event or an object belongs to. */
export interface Owner {
  /** The recorded name of the type that refers to it. Empty where a root does. */
  type: string;
  /** The field, type or root whose source says most. */
  fn: number;
  isUsers: boolean;
  /** As the end of "in". */
  text: string;
}

/** Whether a step of a path is the only way to most of what lies below it. */
function dominates(heap: Heap, node: number): boolean {
  const { fn } = heap.dataset.tree;
  let retained = 0;
  for (let other = fn.indexOf(fn[node]); other > 0; other = fn.indexOf(fn[node], other + 1))
    if (fn[holderOf(heap, other)] === fn[holderOf(heap, node)]) retained += heap.dominators.inclusive[other];
  return retained > 0 && (retained >= heap.paths.inclusive[node] / 2 || heap.paths.ownCount[node] === 1);
}

function isSingleton({ dataset: { functions }, references: { from, to } }: Heap, fn: number): boolean {
  return to.some((target, row) => target === fn && isServiceCallSite(functions.name[from[row]]));
}

/**
 * Names what refers to a node. A type of the user's further up is named too, but only while each step is the only way
 * down. Above that, a path is one of many, and leads through objects that have nothing to do with it.
 */
export function findOwner(heap: Heap, isUser: Uint8Array, start: number): Owner {
  const { tree, functions } = heap.dataset;
  const path = pathTo(heap, start);
  const types = path.slice(0, -1).map((node) => tree.fn[node]);
  const onlyWayFrom = path.findLastIndex((node, step) => step === 0 || !dominates(heap, node));
  const isOwn = (fn: number): boolean => !!isUser[fn] && !functions.name[fn].endsWith('[]');
  const direct = types.findLastIndex((fn) => isOwn(fn) || !isCollectionPart(functions.name[fn]));
  const user = types.findLastIndex((fn, step) => isOwn(fn) && step >= Math.min(onlyWayFrom, direct));
  const rootFn = tree.fn[heap.rootOf[start]];
  const root = describeRoot(functions.name[rootFn]).text;
  if (direct < 0) return { type: '', fn: rootFn, isUsers: false, text: root };

  const named = [...new Set([direct, user])].flatMap((step) =>
    step < 0 ? [] : tree.fn[fieldAbove(heap, path[step + 1])] || types[step],
  );
  const names = named.map((fn) => methodsOf(heap.dataset).labelOf(fn)).join(', under ');
  const from = startsOf(heap)[start];
  const nearest = types.findLastIndex((each, step) => isOwn(each) && path[step] > from);
  // A channel is also referred to by its reader, but the user's field that has it says whose it is.
  const field = nearest >= 0 && nearest === direct - 1 ? tree.fn[fieldAbove(heap, path[direct])] : 0;
  const leader =
    nearest < 0 ? describeStart(heap, from).text : methodsOf(heap.dataset).labelOf(field || types[nearest]);
  const text =
    user >= 0 && named.at(-1) !== types[user]
      ? names
      : onlyWayFrom === 0
        ? `${names}, under ${root}`
        : isSingleton(heap, types[user < 0 ? direct : user])
          ? `${names}, a singleton service`
          : `${names}, which ${leader} and other objects lead to`;
  const fn = user < 0 && onlyWayFrom === 0 ? rootFn : (user < 0 && field) || named[named.length - 1];
  return { type: functions.name[types[direct]], fn, isUsers: user >= 0, text };
}
