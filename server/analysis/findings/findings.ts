import { defaultQuery, formatQuery, type Query } from '../../contract/query.ts';
import type { Finding } from '../../contract/schemas/insights.ts';
import type { Profile } from '../../profile/profile.ts';
import { memoize } from '../memo.ts';
import { runtimeOf } from '../runtime.ts';
import { metricOf } from '../selection.ts';
import { sumOf } from '../sums.ts';
import { durationOf } from '../timeline.ts';
import { viewOf } from '../view.ts';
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
export const findingsOf = memoize((profile: Profile): Finding[] => {
  const measured = (profile.metrics.time.node.length && profile.measuredMs) || [];
  const query: Query = { ...defaultQuery, measured: measured.length > 0 };
  const evidence = {
    profile,
    query,
    // Where it can, this shares the view that the page has just asked for.
    running: viewOf(profile, metricOf(profile, query) === 'time' ? query : { ...query, metric: 'time' }),
    runtime: runtimeOf(profile, {
      ...query,
      range: query.measured ? [measured[0][0], measured[measured.length - 1][1]] : null,
    }),
    durationMs: query.measured ? sumOf(measured, ([start, end]) => end - start) : durationOf(profile),
  };
  return rules
    .flatMap((rule) => rule(evidence) ?? [])
    .sort((a, b) => b.severity - a.severity)
    .map(({ kind, title, advice, view }) => ({
      kind,
      title: query.measured ? `In the measured iterations: ${title}` : title,
      advice,
      query: formatQuery({
        ...view,
        measured: query.measured,
        range: view.view === 'runtime' && query.measured ? [evidence.runtime.startMs, evidence.runtime.endMs] : null,
      }),
    }));
});
