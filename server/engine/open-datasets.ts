import { LRUCache } from 'lru-cache';
import type { Dataset } from '../model/dataset.ts';

/** Estimates the memory of the columns, plus the measured rows, filtered profiles and names that queries build. */
function estimatedBytes({ tree, functions, metrics, clocks, events }: Dataset): number {
  const rows = metrics.reduce((sum, metric) => sum + metric.rows.node.length, 0);
  const eventBytes = events
    ? events.rows.node.length * 20 + events.payloads.end.length * 10 + events.text.bytes.length
    : 0;
  return eventBytes + tree.fn.length * 140 + rows * (clocks ? 150 : 30) + functions.name.length * 900;
}

/** Keeps recently used datasets within a limit. Two always fit, however large, since a comparison needs them both. */
export function openDatasets(
  load: (entry: string) => Dataset,
  limitBytes = 1e6 * (Number(process.env.DOTFLAME_MEMORY_MB) || 2000),
): (entry: string) => Dataset {
  const datasets = new LRUCache<string, Dataset>({
    maxSize: Math.ceil(limitBytes),
    sizeCalculation: (dataset) => Math.max(1, Math.min(estimatedBytes(dataset), Math.floor(limitBytes / 2))),
    memoMethod: (entry) => load(entry),
  });
  return (entry) => datasets.memo(entry);
}
