import { isArray, isClosure, isLoadContext } from '../../../dotnet/heap-names.ts';
import { FunctionKind } from '../../../model/dataset.ts';
import { firstInOrder } from '../../support/first-in-order.ts';
import type { Growth } from './growth.ts';
import type { Heap } from './heap.ts';

/** One place where a heap grew: an object that stayed, such as a dictionary's array, and all that was added under it. */
export interface Site {
  /** The node that stayed, and then those of the types that grew under it. */
  members: number[];
  /** The node whose type says best what was added. */
  subject: number;
  /** How many objects of that type. */
  objects: number;
  /** Of those objects, with what lies under them. */
  subjectBytes: number;
  /** With the entries, timers and the like that came with them. */
  bytes: number;
}

/** Fewer new objects than this may be a holder that was replaced, such as a table that was resized. */
export const severalObjects = 5;
const mostSites = 5;

/** The outermost type of the user's that multiplied, if it holds a fair part; else what has most own bytes. */
function chooseSubject(heap: Heap, growth: Growth, isUser: Uint8Array, members: number[], bytes: number): number {
  const { tree, functions } = heap.dataset;
  const heaviest = (nodes: number[], weights: Float64Array): number | undefined => {
    const byType = new Map<number, number>();
    for (const node of nodes) byType.set(tree.fn[node], (byType.get(tree.fn[node]) ?? 0) + weights[node]);
    const weightOfType = (node: number): number => byType.get(tree.fn[node]) ?? 0;
    return firstInOrder(nodes, 1, (a, b) => weightOfType(b) - weightOfType(a) || weights[b] - weights[a])[0];
  };
  const contexts = members.find((node) => isLoadContext(functions.name[tree.fn[node]]));
  if (contexts !== undefined && growth.objects[contexts] >= severalObjects) return contexts;
  let coveredUntil = 0;
  let usersBytes = 0;
  const users = members.filter((node) => {
    const fn = tree.fn[node];
    if (node < coveredUntil || !isUser[fn] || isArray(functions.name[fn]) || growth.objects[node] < 1) return false;
    if (node === members[0] || isClosure(functions.name[fn])) return false;
    coveredUntil = tree.end[node];
    usersBytes += growth.bytes[node];
    return true;
  });
  const many = users.filter((node) => growth.objects[node] >= severalObjects);
  const user = heaviest(many.length ? many : users, growth.bytes);
  // Small objects of the user's can weigh far less than the timers or delegates that hold them.
  const isAsMany = (node: number): boolean => 2 * growth.objects[node] >= growth.objects[members[1]];
  if (user !== undefined && (usersBytes >= bytes / 4 || (many.length && isAsMany(user)))) return user;
  return heaviest(members, growth.ownBytes) as number;
}

/** The places that grew most, largest first. */
export function findSites(heap: Heap, growth: Growth, isUser: Uint8Array): Site[] {
  const { tree, functions } = heap.dataset;
  const { parent, fn, end } = tree;
  const siteOf = new Int32Array(fn.length);
  const [bytes, isAmongMany] = [new Float64Array(fn.length), new Uint8Array(fn.length)];
  for (let node = 1; node < fn.length; node++) {
    const above = siteOf[parent[node]];
    // Even one more page or window of the user's can hold megabytes. The first of its kind is a holder, though.
    const isOneMore = isUser[fn[node]] && growth.objects[node] >= 1 && heap.paths.ownCount[node] > growth.objects[node];
    const isAdded = growth.objects[node] >= severalObjects || (isOneMore && !isArray(functions.name[fn[node]]));
    // A lone object under many is a holder again, as one service is among a container's entries.
    const isLone = isAmongMany[parent[node]] && heap.paths.ownCount[node] === 1;
    isAmongMany[node] = Number(growth.objects[node] >= severalObjects || (isAmongMany[parent[node]] && !isLone));
    siteOf[node] = !isLone && (above !== parent[node] || isAdded) ? above : node;
    bytes[siteOf[node]] += growth.ownBytes[node];
  }
  const grown = [...bytes.keys()].filter((node) => bytes[node] > 0);
  return firstInOrder(grown, mostSites, (a, b) => bytes[b] - bytes[a]).map((node) => {
    const members = [node];
    for (let below = node + 1; below < end[node]; below++)
      if (siteOf[below] === node && growth.bytes[below] > 0 && functions.kind[fn[below]] === FunctionKind.object)
        members.push(below);
    const subject = chooseSubject(heap, growth, isUser, members, bytes[node]);
    const objects = members.reduce((sum, each) => sum + (fn[each] === fn[subject] ? growth.objects[each] : 0), 0);
    let [subjectBytes, coveredUntil] = [0, 0];
    for (const each of members) {
      if (fn[each] === fn[subject]) coveredUntil = Math.max(coveredUntil, end[each]);
      if (each < coveredUntil) subjectBytes += growth.ownBytes[each];
    }
    return { members, subject, objects: Math.round(objects), subjectBytes, bytes: bytes[node] };
  });
}
