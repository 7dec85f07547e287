import { hasEvents } from '../../../contract/event-formats.ts';
import { isOfHeap } from '../../../contract/metric-labels.ts';
import type { Summary } from '../../../contract/schemas/summary.ts';
import type { Dataset, Samples } from '../../../model/dataset.ts';
import { SpanKind } from '../../../model/spans.ts';
import { hasMeasuredStates } from '../../derive/clocks/apply-clocks.ts';
import { usableMetrics } from '../../select/filters/metric.ts';
import { memoize } from '../../support/memo.ts';
import { sumColumn } from '../../support/sums.ts';
import { chooseOpening } from './opening.ts';
import { collectWarnings } from './warnings.ts';

function countThreads(threadCount: number, samples: Samples | undefined): number {
  const isActive = new Uint8Array(threadCount);
  for (let row = 0; samples && row < samples.thread.length; row++)
    if (samples.weight[row] > 0) isActive[samples.thread[row]] = 1;
  return sumColumn(isActive);
}

const mostTags = { ofKey: 20, inAll: 200 };

function listTags({ tagSets, metrics }: Dataset): Pick<Summary, 'tags' | 'tagCount'> {
  if (!tagSets) return {};
  const rowCounts = new Float64Array(tagSets.length);
  for (const { rows } of metrics) for (const set of rows.tagSet ?? []) rowCounts[set]++;
  const counts = new Map<string, number>();
  tagSets.forEach((tags, set) => tags.forEach((tag) => counts.set(tag, (counts.get(tag) ?? 0) + rowCounts[set])));
  const listed = new Map<string, number>();
  const hasRoom = (key: string): boolean =>
    (listed.set(key, (listed.get(key) ?? 0) + 1).get(key) as number) <= mostTags.ofKey;
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).map(([tag]) => tag);
  const tags = commonest
    .filter((tag) => hasRoom(tag.split('=')[0]))
    .slice(0, mostTags.inAll)
    .sort();
  return { tags, tagCount: commonest.length };
}

export const summarize = memoize((dataset: Dataset): Summary => {
  const metrics = usableMetrics(dataset);
  const main = metrics.at(0)?.rows;
  const hasRuntimeEvents = !!dataset.clocks || Object.values(dataset.runtime ?? {}).some((events) => events.length > 0);
  const source = hasMeasuredStates(dataset) ? 'measured' : 'inferred';
  return {
    description: dataset.description,
    processes: dataset.processChoice,
    ...listTags(dataset),
    threadCount:
      dataset.stacks?.threads.length ??
      (isOfHeap(metrics.at(0)?.info) ? 0 : countThreads(dataset.threads.length, main)),
    warnings: collectWarnings(dataset),
    metrics: metrics.map(({ info, rows }) => ({
      ...info,
      name: info.id,
      total: sumColumn(rows.weight),
      count: sumColumn(rows.count ?? []),
    })),
    stateSource: metrics.at(0)?.info.hasStates ? source : undefined,
    opening: chooseOpening(dataset, hasRuntimeEvents),
    hasTimes: main?.startMs !== undefined,
    hasEvents: hasEvents(dataset.description.format) && !dataset.description.mergedCount,
    hasRuntimeEvents,
    hasRequests: !!dataset.spans?.kind.includes(SpanKind.request),
    hasLines: !!dataset.lines,
    hasHeap: !!dataset.heap,
    hasStacks: !!dataset.stacks,
    hasMeasuredIterations: !!dataset.measuredMs?.length,
  };
});
