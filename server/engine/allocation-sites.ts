import { hasEvents } from '../contract/event-formats.ts';
import { keyOfQuery, type Query } from '../contract/query.ts';
import type { AllocationSite, AllocationSites } from '../contract/schemas/heap.ts';
import type { Snapshot } from '../library/snapshot.ts';
import type { Engine } from './engine.ts';
import type { Survey } from './survey.ts';

/** Each has to be decoded before anyone knows whether it has allocations. */
const mostRecordings = 20;

/** The recordings beside a heap that allocate its selected type, as far as they are known by now. */
export async function pollAllocationSites(
  survey: Survey<AllocationSite>,
  engine: Engine,
  heap: Snapshot,
  query: Query,
): Promise<AllocationSites> {
  const recordings = (await survey.beside(heap)).filter(({ format }) => hasEvents(format)).slice(0, mostRecordings);
  const question = `${heap.revision} ${keyOfQuery(query, ['snapshot', 'selected', 'mine', 'notMine'])}`;
  const known = survey.poll(recordings, question, (each) =>
    engine.run('heap/allocation-site', [each, heap], query, {}),
  );
  return {
    isPending: known.includes(undefined),
    sites: known.flatMap((each, index) => (each?.answer ? [{ path: recordings[index].path, ...each.answer }] : [])),
  };
}
