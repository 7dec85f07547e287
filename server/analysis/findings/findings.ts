import { defaultQuery } from '../../contract/query.ts';
import type { Finding } from '../../contract/schemas/insights.ts';
import type { Profile } from '../../profile/profile.ts';
import { memoize } from '../memo.ts';
import { runtimeOf } from '../runtime.ts';
import { metricOf } from '../selection.ts';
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
  // Where it can, this shares the view that the page has just asked for.
  const running = viewOf(
    profile,
    metricOf(profile, defaultQuery) === 'time' ? defaultQuery : { ...defaultQuery, metric: 'time' },
  );
  const evidence = { profile, running, runtime: runtimeOf(profile, defaultQuery), durationMs: durationOf(profile) };
  return rules
    .flatMap((rule) => rule(evidence) ?? [])
    .sort((a, b) => b.severity - a.severity)
    .map(({ kind, title, advice, query }) => ({ kind, title, advice, query }));
});
