import { defaultQuery, formatQuery, type Query } from '../../contract/query.ts';
import type { Finding } from '../../contract/schemas/insights.ts';
import { timeRows, type Dataset } from '../../model/dataset.ts';
import { timeMetricId } from '../../model/time-metric.ts';
import { filterProfile } from '../filters/filtered-profile.ts';
import { chooseMetric } from '../filters/metric.ts';
import { summarizeRuntime } from '../overview/runtime.ts';
import { memoize } from '../support/memo.ts';
import { sumOf } from '../support/sums.ts';
import { durationOf } from '../threads/timeline.ts';
import { exceptionStorm, gcPressure } from './event-rules.ts';
import { contendedLock, starvation, syncOverAsync } from './wait-rules.ts';
import { debugBuild, dominantMethod, jitDominates } from './work-rules.ts';

const rules = [
  dominantMethod,
  syncOverAsync,
  contendedLock,
  gcPressure,
  exceptionStorm,
  starvation,
  jitDominates,
  debugBuild,
];

/** The causes that the profile gives evidence of, most severe first. docs/analysis.md lists the thresholds. */
export const collectFindings = memoize((dataset: Dataset): Finding[] => {
  const measured = (timeRows(dataset).node.length && dataset.measuredMs) || [];
  const query: Query = { ...defaultQuery, measured: measured.length > 0 };
  const evidence = {
    dataset,
    query,
    // Where it can, this shares the filtered profile that the page has just asked for.
    running: filterProfile(
      dataset,
      chooseMetric(dataset, query) === dataset.metrics[0] ? query : { ...query, metric: timeMetricId },
    ),
    runtime: summarizeRuntime(dataset, {
      ...query,
      range: query.measured ? [measured[0][0], measured[measured.length - 1][1]] : null,
    }),
    durationMs: query.measured ? sumOf(measured, ([start, end]) => end - start) : durationOf(dataset),
  };
  return rules
    .flatMap((rule) => rule(evidence) ?? [])
    .sort((a, b) => b.severity - a.severity)
    .map(({ kind, title, advice, link }) => ({
      kind,
      title: query.measured ? `In the measured iterations: ${title}` : title,
      advice,
      query: formatQuery({
        ...link,
        measured: query.measured,
        range: link.view === 'runtime' && query.measured ? [evidence.runtime.startMs, evidence.runtime.endMs] : null,
      }),
    }));
});
