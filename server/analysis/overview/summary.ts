import type { Summary } from '../../contract/schemas/summary.ts';
import type { Dataset, Samples } from '../../model/dataset.ts';
import { usableMetrics } from '../filters/metric.ts';
import { memoize } from '../support/memo.ts';
import { sumColumn } from '../support/sums.ts';
import { collectWarnings } from './warnings.ts';

function countThreads(threadCount: number, samples: Samples | undefined): number {
  const isActive = new Uint8Array(threadCount);
  for (let row = 0; samples && row < samples.thread.length; row++)
    if (samples.weight[row] > 0) isActive[samples.thread[row]] = 1;
  return sumColumn(isActive);
}

export const summarize = memoize((dataset: Dataset): Summary => {
  const metrics = usableMetrics(dataset);
  const main = metrics.at(0)?.rows;
  return {
    description: dataset.description,
    threadCount: countThreads(dataset.threads.length, main),
    warnings: collectWarnings(dataset),
    metrics: metrics.map(({ info, rows }) => ({
      ...info,
      name: info.id,
      total: sumColumn(rows.weight),
      count: sumColumn(rows.count ?? []),
    })),
    hasTimes: main?.startMs !== undefined,
    hasRuntimeEvents: Object.values(dataset.runtime ?? {}).some((events) => events.length > 0),
    hasMeasuredIterations: !!dataset.measuredMs?.length,
  };
});
