import type { Summary } from '../contract/schemas/summary.ts';
import type { Profile, Samples } from '../profile/profile.ts';
import { memoize } from './memo.ts';
import { metricsOf, unitOf } from './selection.ts';
import { sumColumn } from './sums.ts';
import { warningsOf } from './trust.ts';

function countThreads(threadCount: number, samples: Samples | undefined): number {
  const isActive = new Uint8Array(threadCount);
  for (let row = 0; samples && row < samples.thread.length; row++)
    if (samples.weight[row] > 0) isActive[samples.thread[row]] = 1;
  return sumColumn(isActive);
}

export const summaryOf = memoize((profile: Profile): Summary => {
  const names = metricsOf(profile);
  const main = profile.metrics[names[0]];
  return {
    description: profile.description,
    threadCount: countThreads(profile.threads.length, main),
    warnings: warningsOf(profile),
    metrics: names.map((name) => {
      const { weight, count } = profile.metrics[name] as Samples;
      return { name, unit: unitOf(profile, name), total: sumColumn(weight), count: sumColumn(count ?? []) };
    }),
    hasTimes: main?.startMs !== undefined,
    hasRuntimeEvents: Object.values(profile.runtime ?? {}).some((events) => events.length > 0),
    hasMeasuredIterations: !!profile.measuredMs?.length,
  };
});
