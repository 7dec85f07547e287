import { describeRoot, isCollectionPart, isServiceCallSite } from '../../../dotnet/heap-names.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import type { Heap } from './heap.ts';

/** The long-lived object that a collection or event belongs to. */
export interface Owner {
  /** Its function, or 0 where a root holds the collection itself. */
  fn: number;
  /** With its root, as the end of "in". */
  text: string;
}

/** Whether a step of a path is the only way to most of what lies below it. */
function dominates({ dataset: { tree }, dominators, paths }: Heap, node: number): boolean {
  const [above, own] = [tree.fn[tree.parent[node]], tree.fn[node]];
  let retained = 0;
  for (let other = tree.fn.indexOf(own); other > 0; other = tree.fn.indexOf(own, other + 1))
    if (tree.fn[tree.parent[other]] === above) retained += dominators.inclusive[other];
  return retained > 0 && (retained >= paths.inclusive[node] / 2 || paths.ownCount[node] === 1);
}

function isSingleton({ dataset: { functions }, references: { from, to } }: Heap, fn: number): boolean {
  return to.some((target, row) => target === fn && isServiceCallSite(functions.name[from[row]]));
}

/**
 * Goes up from a node as long as each step is the only way to it. Above that, a path is one of many, and leads through
 * objects that have nothing to do with it.
 */
export function findOwner(heap: Heap, isUser: Uint8Array, start: number): Owner {
  const { tree, functions } = heap.dataset;
  const root = heap.rootOf[start];
  const chain = [start];
  while (tree.parent[chain[0]] !== root && dominates(heap, chain[0])) chain.unshift(tree.parent[chain[0]]);
  const isShared = tree.parent[chain[0]] !== root;
  // What is shared may still be a field of the object before it.
  const before = isShared && isUser[tree.fn[tree.parent[chain[0]]]] ? [tree.parent[chain[0]]] : [];
  const candidates = [...before, ...chain.slice(0, -1)]
    .map((node) => tree.fn[node])
    .filter((fn) => isUser[fn] || !isCollectionPart(functions.name[fn]));
  const fn =
    candidates.findLast((each) => isUser[each] && !functions.name[each].endsWith('[]')) ?? candidates.at(-1) ?? 0;

  const rootText = describeRoot(functions.name[tree.fn[root]]).text;
  const label = fn ? methodsOf(heap.dataset).labelOf(fn) : '';
  if (fn && isShared && isSingleton(heap, fn)) return { fn, text: `the singleton service ${label}` };
  if (isShared) return { fn, text: `${label || 'a shared object'}, which ${rootText} and other objects lead to` };
  return { fn, text: fn ? `${label}, under ${rootText}` : rootText };
}
