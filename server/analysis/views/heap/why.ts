import { notice, noticeFields, type Notice } from '../../../contract/notices.ts';
import type { Query } from '../../../contract/query.ts';
import type { Method } from '../../../contract/schemas/basics.ts';
import type { WhyAlive } from '../../../contract/schemas/heap.ts';
import { isCollection } from '../../../dotnet/heap-names.ts';
import { FunctionKind, type Dataset } from '../../../model/dataset.ts';
import { describeMethod, type Naming } from '../../select/filters/filtered-profile.ts';
import { describeSelected, selectedFunctions } from '../../select/methods/groups.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import { markUserCode } from '../../select/methods/user-code.ts';
import { firstInOrder } from '../../support/first-in-order.ts';
import { sumOf } from '../../support/sums.ts';
import { totalsOver, wholeScope } from '../tables/totals.ts';
import { fieldAbove, heapOf, pathTo, type Heap } from './heap.ts';
import { describeStart, startsOf } from './starts.ts';

const limits = { roots: 10, pathsOfRoot: 3, steps: 16, references: 20, instances: 10, candidates: 5 };

type Amounts = { count: number; bytes: number };
type PathEnd = Amounts & { node: number };

/** The selected type or group, or the type that a name means. */
export function findSelectedTypes(naming: Naming, query: Query): { types: number[]; type?: Method; notices: Notice[] } {
  const { name, kind } = naming.methods.functions;
  const isType = (fn: number): boolean => kind[fn] === FunctionKind.object;
  const selected = selectedFunctions(naming, query);
  if (selected.length || !query.selected)
    return { types: selected.filter(isType), type: describeSelected(naming, query), notices: [] };
  const named = naming.methods.resolve(query.selected).filter(isType);
  const exact = named.filter((fn) => name[fn] === query.selected);
  const types = exact.length ? exact : named;
  const names = [...new Set(types.map((fn) => name[fn]))];
  if (names.length === 1) return { types, type: describeMethod(naming, types[0]), notices: [] };
  const message = names.length
    ? `"${query.selected}" may mean ${names.slice(0, limits.candidates).join(' or ')}.`
    : `This heap has no type "${query.selected}".`;
  return { types: [], notices: [notice('no-type', message, { type: query.selected })] };
}

/** A path ends at the outermost object of the type, and counts those inside it too. */
function findPaths({ dataset: { tree }, paths }: Heap, isChosen: Uint8Array): PathEnd[] {
  const ends: PathEnd[] = [];
  for (let node = 1, coveredUntil = 0; node < tree.fn.length; node++) {
    if (!isChosen[tree.fn[node]] || paths.ownCount[node] === 0) continue;
    if (node >= coveredUntil) {
      ends.push({ node, count: 0, bytes: paths.inclusive[node] });
      coveredUntil = tree.end[node];
    }
    ends[ends.length - 1].count += paths.ownCount[node];
  }
  return ends;
}

function listReferences(heap: Heap, naming: Naming, isChosen: Uint8Array, own: 'from' | 'to'): WhyAlive['referrers'] {
  const { references } = heap;
  const other = references[own === 'from' ? 'to' : 'from'];
  const counts = new Map<number, number>();
  references[own].forEach((fn, row) => {
    if (isChosen[fn]) counts.set(other[row], (counts.get(other[row]) ?? 0) + references.count[row]);
  });
  return {
    rowCount: counts.size,
    rows: firstInOrder([...counts], limits.references, (a, b) => b[1] - a[1] || a[0] - b[0]).map(([fn, count]) => ({
      type: describeMethod(naming, fn),
      references: Math.round(count),
    })),
  };
}

/** The container's own path starts at its root. */
const startOf = (heap: Heap, node: number): number => startsOf(heap)[heap.dataset.tree.parent[node]];

function listInstances(heap: Heap, isChosen: Uint8Array): WhyAlive['instances'] {
  const { node, bytes, retainedBytes, addressHigh, addressLow } = heap.instances;
  const hex = (half: number): string => (half >>> 0).toString(16).padStart(8, '0');
  const rows = [...node.keys()].filter((row) => isChosen[heap.dataset.tree.fn[node[row]]]);
  return firstInOrder(rows, limits.instances, (a, b) => retainedBytes[b] - retainedBytes[a] || a - b).map((row) => ({
    address: `0x${(hex(addressHigh[row]) + hex(addressLow[row])).replace(/^0+(?=.)/, '')}`,
    bytes: bytes[row],
    retainedBytes: retainedBytes[row],
    root: describeStart(heap, startOf(heap, node[row])).text,
  }));
}

/** With fields, a path reads as code does: a type is named with its field, and a collection without its inner arrays and nodes. */
function readPath(heap: Heap, naming: Naming, start: number, end: number): Method[] {
  const { tree, functions, heapFacts } = heap.dataset;
  const path = pathTo(heap, end).filter((node) => node >= start);
  const nameAt = (step: number): string => functions.name[tree.fn[path[step]]] ?? '';
  return path.flatMap((node, step) => {
    const isInner = isCollection(nameAt(step)) && nameAt(step - 1).startsWith('System.Collections.');
    if (heapFacts && node !== end && isInner && /\[\]$|\+|Node</.test(nameAt(step))) return [];
    const type = describeMethod(naming, tree.fn[node]);
    const field = node === end ? 0 : fieldAbove(heap, path[step + 1]);
    if (!field) return type;
    const { label, origin, signature } = describeMethod(naming, tree.fn[field]);
    return { ...type, origin, label: signature ? `${type.label} for ${label}` : label };
  });
}

/** Why the objects of the selected type are alive. */
export function explainType(dataset: Dataset, query: Query): WhyAlive {
  const heap = heapOf(dataset);
  const naming = { methods: methodsOf(dataset), isUser: markUserCode(dataset, query) };
  const { types, type, notices } = findSelectedTypes(naming, query);
  const isChosen = new Uint8Array(naming.methods.count);
  for (const fn of types) isChosen[fn] = 1;

  const ends = findPaths(heap, isChosen);
  const byRoot = new Map<number, PathEnd[]>();
  for (const end of ends) {
    const root = startOf(heap, end.node);
    if (root) (byRoot.get(root) ?? byRoot.set(root, []).get(root))?.push(end);
  }
  const amountsOf = (some: PathEnd[]): Amounts => ({
    count: sumOf(some, ({ count }) => count),
    bytes: sumOf(some, ({ bytes }) => bytes),
  });
  const mostBytesFirst = (a: Amounts, b: Amounts): number => b.bytes - a.bytes;
  const describePath = (start: number, { node, ...amounts }: PathEnd): WhyAlive['roots'][number]['paths'][number] => {
    const steps = readPath(heap, naming, start, node);
    const skipped = steps.splice(1, Math.max(0, steps.length - limits.steps)).length;
    return { ...amounts, skipped, steps };
  };
  const roots = [...byRoot].map(([root, paths]) => ({ root, paths, ...amountsOf(paths) }));
  const count = sumOf(types, (fn) => heap.types.count[fn]);
  return {
    ...noticeFields(notices),
    subject:
      type && types.length
        ? {
            type,
            count,
            bytes: sumOf(types, (fn) => heap.types.bytes[fn]),
            retainedBytes: totalsOver(dataset.tree, wholeScope(heap.dominators), 2, Int32Array.from(isChosen))
              .inclusive[1],
            unreachableCount: count - sumOf(roots, (root) => root.count),
          }
        : undefined,
    rootCount: roots.length,
    roots: firstInOrder(roots, limits.roots, mostBytesFirst).map(({ root, paths, ...amounts }) => ({
      name: describeStart(heap, root).text,
      ...amounts,
      pathCount: paths.length,
      paths: firstInOrder(paths, limits.pathsOfRoot, mostBytesFirst).map((end) => describePath(root, end)),
    })),
    referrers: listReferences(heap, naming, isChosen, 'to'),
    referents: listReferences(heap, naming, isChosen, 'from'),
    instances: listInstances(heap, isChosen),
  };
}
