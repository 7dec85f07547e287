import { notice, type Notice } from '../../../contract/notices.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { dependentFrame } from '../../../model/heap.ts';
import { heapOf } from './heap.ts';

/** Heaps that were read from memory and from events name their types and paths differently. */
export const areUnlike = (before: Dataset, after: Dataset): boolean => !before.heapFacts !== !after.heapFacts;

const shareThatMatters = 0.05;

/** Other tools give dependent handles as a root, and dotflame as a reference from their key. */
function shareUnder(dataset: Dataset, frame: string): number {
  const { paths } = heapOf(dataset);
  const fn = dataset.functions.name.indexOf(frame);
  return (
    dataset.tree.fn.reduce((sum, own, node) => (own === fn ? sum + paths.inclusive[node] : sum), 0) / paths.inclusive[0]
  );
}

/** Reasons why the difference of two heaps is not what one process did in between. */
export function findHeapMismatches(before: Dataset, after: Dataset): Notice[] {
  if (!before.heap || !after.heap) return [];
  const [was, is] = [before.description, after.description];
  const differInHandles = (one: Dataset, other: Dataset): boolean =>
    one.functions.name.includes(dependentFrame) && shareUnder(other, '[Dependent Handles]') > shareThatMatters;
  return [
    was.startedAt &&
      is.startedAt &&
      was.startedAt > is.startedAt &&
      notice('base-is-later', 'The base was taken after the other snapshot: swap them to see what grew.'),
    was.processId &&
      is.processId &&
      was.processId !== is.processId &&
      notice(
        'processes-differ',
        'The snapshots are of different processes, so a difference is growth only if both did the same work.',
      ),
    areUnlike(before, after)
      ? notice(
          'tools-differ',
          'Only one of the two names fields and outer classes, so their totals compare, but not their holders, nested types or native memory: take both in one way.',
        )
      : (differInHandles(before, after) || differInHandles(after, before)) &&
        notice(
          'tools-differ',
          "The two tools give a ConditionalWeakTable's values different holders, so retained bytes do not compare: take both with one tool.",
        ),
  ].filter((each): each is Notice => !!each);
}
