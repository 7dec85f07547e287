import { formatBytes, formatMs } from '../../../contract/format.ts';
import type { Rule } from '../evidence.ts';

const leastGrowthBytes = 20e6;
const fullCollection = 2;
/** With one collection in a third of the run, its lowest point may be the peak of one large request. */
const leastCollections = 6;

export const heapGrowth: Rule = ({ dataset, query }) => {
  const heap = dataset.runtime?.heap ?? [];
  if (heap.length < 3 || query.measured) return undefined;
  // The lowest point of each third, so that a heap which fills and empties again is not taken for one that grows.
  const lows = [0, 1, 2].map((third) =>
    heap
      .slice(Math.floor((third * heap.length) / 3), Math.floor(((third + 1) * heap.length) / 3))
      .reduce((lowest, point) => (point.bytes < lowest.bytes ? point : lowest)),
  );
  const [first, middle, last] = lows.map(({ bytes }) => bytes);
  const growth = last - first;
  if (growth < Math.max(leastGrowthBytes, first / 4) || Math.min(middle - first, last - middle) < growth / 8)
    return undefined;

  const end = heap[heap.length - 1];
  const title = `The heap grew from ${formatBytes(first)} to ${formatBytes(end.bytes)} in ${formatMs(end.startMs - lows[0].startMs)}`;
  // Only a full collection shows what is really alive.
  const survives = heap.some(({ generation, bytes }) => generation === fullCollection && bytes >= first + growth / 2);
  const doubt = !survives
    ? 'No full collection has run since, so it may be garbage'
    : heap.length < leastCollections && `Only ${heap.length} collections ran, so it may be a passing peak`;
  return {
    kind: 'heap-growth',
    ...(!doubt
      ? {
          title: `${title}, and full collections did not free it`,
          advice: 'Two heap snapshots, from dotflame record --heap, show which types grow and what holds them.',
        }
      : { title: `${title}. ${doubt}`, isUncertain: true }),
    link: { view: 'runtime' },
    severity: 0.45,
  };
};
