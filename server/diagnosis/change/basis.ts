import { classifyFrames } from '../../analysis/select/methods/roles.ts';
import { markUserCode } from '../../analysis/select/methods/user-code.ts';
import type { Comparison } from '../../analysis/views/compare/comparison.ts';
import { durationOf } from '../../analysis/views/threads/duration.ts';
import { defaultQuery, type Query } from '../../contract/query.ts';
import { Role } from '../../dotnet/frame-roles.ts';
import { timeRows, type Dataset } from '../../model/dataset.ts';
import { timeMetricId } from '../../model/time-metric.ts';

/** Beyond this many rows, the elapsed time is not divided moment by moment. */
export const mostTimedRows = 200_000;
const sameLength = 0.01;

/** What a comparison judges, and whether its runs did the same work. */
export interface Basis {
  /** A `metric` is what the graph shows. The others come from the ledger, and count waiting too. */
  measure: 'elapsed' | 'threads' | 'metric';
  /** A `window` is a stretch of a longer run, in which an unknown amount of work was done. */
  work: 'counted' | 'same' | 'window';
}

/** A program that was launched runs none of its own code in its first moment. */
function wasAttached(dataset: Dataset): boolean {
  const { node, startMs } = timeRows(dataset);
  const isUser = markUserCode(dataset, defaultQuery);
  const firstMs = startMs?.reduce((least, each) => Math.min(least, each), Infinity) ?? NaN;
  return node.some((leaf, row) => {
    let frame = startMs?.[row] === firstMs ? leaf : 0;
    while (frame && !isUser[dataset.tree.fn[frame]]) frame = dataset.tree.parent[frame];
    return frame > 0;
  });
}

/** Only dotflame's own recordings say. Of others the same work is assumed, unless they show otherwise. */
function areWindows(datasets: Dataset[]): boolean {
  const lengths = datasets.map(durationOf);
  const areTimed = Math.max(...lengths) < (1 + sameLength) * Math.min(...lengths);
  return datasets.some((dataset) => {
    const { isWholeRun, runtime } = dataset.description;
    if (classifyFrames(dataset).some((roles) => roles & Role.servesRequests)) return true;
    return isWholeRun === undefined
      ? !!runtime && !!timeRows(dataset).startMs && (areTimed || wasAttached(dataset))
      : !isWholeRun;
  });
}

export function chooseBasis({ runs, metric, scale, matching: { datasets } }: Comparison, query: Query): Basis {
  const { measured, range, request, focus, thread, tag, state } = runs[0].query;
  const isOfTime = metric.id === timeMetricId && metric.hasStates && state === 'running';
  const isCounted = scale.startsWith('per-');
  const isWindow = query.scale !== 'absolute' && (!!range || areWindows(datasets));
  const work = isCounted ? 'counted' : isWindow ? 'window' : 'same';
  if (!isOfTime || focus || thread.length || tag.length) return { measure: 'metric', work };
  const hasTimes = datasets.every((dataset) => {
    const { startMs } = timeRows(dataset);
    return startMs && startMs.length <= mostTimedRows && metric.unit === 'milliseconds';
  });
  const isOfRun = scale === 'per-operation' || (work === 'same' && !request && (measured || !areWindows(datasets)));
  return { measure: hasTimes && isOfRun ? 'elapsed' : 'threads', work };
}
