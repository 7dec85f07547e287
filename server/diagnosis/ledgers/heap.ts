import { methodsOf } from '../../analysis/select/methods/methods.ts';
import { sumOf } from '../../analysis/support/sums.ts';
import { heapOf, unreachableKey } from '../../analysis/views/heap/heap.ts';
import { bytesByStart, describeStart } from '../../analysis/views/heap/starts.ts';
import { memoryParts, type MemoryPart } from '../../contract/memory.ts';
import { labelOfField, toHeapSourceName } from '../../dotnet/heap-names.ts';
import type { Dataset } from '../../model/dataset.ts';
import { heapMetricIds } from '../../model/heap.ts';
import type { Summary } from './parts.ts';

type Part = Summary['parts'][number];

/** The live objects by root, and where the snapshot tells, all the rest of the process's memory. */
export function summarizeHeap(dataset: Dataset): Summary {
  const heap = heapOf(dataset);
  const parts = bytesByStart(heap).map(([root, amount]): Part => {
    const fn = dataset.tree.fn[root];
    const link = { metric: heapMetricIds.paths, focus: root ? methodsOf(dataset).keyOf(fn) : '' };
    return root
      ? { mechanism: 'alive', owner: describeStart(heap, root).text, amount, link }
      : { mechanism: 'garbage', amount, link };
  });
  const alone = 'One snapshot seldom shows a leak, but a comparison of two does.';
  const { memory, heapFacts } = dataset;
  if (!memory) {
    const unmeasured = [{ text: `${alone} Native memory is not in it.` }];
    return { question: 'memory', label: 'of managed heap', unit: 'bytes', parts, unmeasured };
  }
  // An array's pages are not resident until they are used, so the objects can be larger than their part.
  const split = (mechanism: MemoryPart, owned: Part[]): Part[] => {
    const sum = sumOf(owned, ({ amount }) => amount);
    const scale = Math.min(1, memory[mechanism] / sum);
    // A snapshot knows how much garbage there was, and only a dump has it.
    const hasObjects = mechanism === 'garbage' && parts.some((part) => part.mechanism === 'garbage');
    const link = hasObjects ? { metric: heapMetricIds.paths, path: [unreachableKey(dataset)] } : {};
    const rest = { mechanism, amount: Math.max(0, memory[mechanism] - sum), link };
    return [...owned.map((part) => ({ ...part, amount: part.amount * scale })), rest];
  };
  const pinned = (heapFacts?.pins ?? []).map(({ type, field, freeBytes }): Part => {
    const owner = `pinned by ${field ? labelOfField(field) : toHeapSourceName(type).method}`;
    return { mechanism: 'free', owner, amount: freeBytes, link: {} };
  });
  const owned = [...parts.filter(({ mechanism }) => mechanism === 'alive'), ...pinned];
  const estimate = 'This dump does not say which pages were resident, so code and mapped files can be far off.';
  return {
    question: 'memory',
    label: memory.isEstimate ? 'in use, as far as the dump tells' : 'resident',
    unit: 'bytes',
    parts: memoryParts.flatMap((part) =>
      split(
        part,
        owned.filter(({ mechanism }) => mechanism === part),
      ),
    ),
    unmeasured: [{ text: memory.isEstimate ? `${alone} ${estimate}` : alone }],
  };
}
