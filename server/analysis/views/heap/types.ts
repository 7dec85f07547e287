import { formatQuery, type Query } from '../../../contract/query.ts';
import type { HeapType, HeapTypes } from '../../../contract/schemas/heap.ts';
import type { Page } from '../../../contract/schemas/views.ts';
import { FunctionKind, type Dataset } from '../../../model/dataset.ts';
import { heapMetricIds } from '../../../model/heap.ts';
import { matchMethods } from '../compare/matching.ts';
import { compareMemory } from '../overview/memory.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import { firstInOrder } from '../../support/first-in-order.ts';
import { heapOf, unreachableKey, type Heap } from './heap.ts';
import { findHeapMismatches } from './mismatches.ts';

type Columns = Heap['types'];

function byShared({ types }: Heap, sharedOf: Int32Array, count: number): Columns {
  const entries = Object.entries(types).map(([name, values]) => {
    const sums = new Float64Array(count);
    values.forEach((value, fn) => (sums[sharedOf[fn]] += value));
    return [name, sums];
  });
  return Object.fromEntries(entries) as Columns;
}

/** A heap's types, with their growth if there is a base. A type that only the base has is a row too. */
export function listTypes(
  dataset: Dataset,
  base: Dataset | undefined,
  query: Query,
  page: Page,
): Omit<HeapTypes, 'findings'> {
  const heap = heapOf(dataset);
  const earlier = base && heapOf(base);
  const matching = base && matchMethods(dataset, base);
  const methods = matching?.methods ?? methodsOf(dataset);
  const now = matching ? byShared(heap, matching.sharedOf[0], methods.count) : heap.types;
  const then = matching && earlier && byShared(earlier, matching.sharedOf[1], methods.count);

  const rows = [...now.count.keys()].filter(
    (fn) => methods.functions.kind[fn] === FunctionKind.object && now.count[fn] + (then?.count[fn] ?? 0) > 0,
  );
  // Garbage comes and goes, and is no growth.
  const rank = (fn: number): number =>
    then ? now.bytes[fn] - now.unreachableBytes[fn] - (then.bytes[fn] - then.unreachableBytes[fn]) : now.bytes[fn];
  const toRow = (fn: number): HeapType => {
    const { name, displayName, module } = methods.describe(fn, false);
    const changeIn = (column: keyof Columns): number | undefined => then && now[column][fn] - then[column][fn];
    return {
      name,
      displayName,
      module,
      count: now.count[fn],
      bytes: now.bytes[fn],
      retainedBytes: now.retainedBytes[fn],
      unreachableBytes: now.unreachableBytes[fn],
      countChange: changeIn('count'),
      bytesChange: changeIn('bytes'),
      retainedBytesChange: changeIn('retainedBytes'),
    };
  };
  const [bytes, objects] = [heap.paths.inclusive[0], heap.paths.count[0]];
  return {
    bytes,
    objects,
    unreachableBytes: heap.unreachableBytes,
    unreachableQuery: formatQuery({
      metric: heapMetricIds.paths,
      path: [unreachableKey(dataset)],
    }),
    bytesChange: earlier && bytes - earlier.paths.inclusive[0],
    objectsChange: earlier && objects - earlier.paths.count[0],
    isEstimate: heap.isEstimate || !!earlier?.isEstimate,
    memoryChange: base && compareMemory(base, dataset),
    typeCount: rows.length,
    types: firstInOrder(
      rows,
      page.offset + page.limit,
      (a, b) => rank(b) - rank(a) || now.bytes[b] - now.bytes[a] || a - b,
    )
      .slice(page.offset)
      .map(toRow),
    warnings: [
      ...(base ? findHeapMismatches(base, dataset).map(({ message }) => message) : []),
      ...(base?.warnings.map(({ message }) => `Before: ${message}`) ?? []),
      ...dataset.warnings.map(({ message }) => (base ? `After: ${message}` : message)),
    ],
  };
}
