import type { Query } from '../contract/query.ts';
import type { Timeline } from '../contract/schemas/insights.ts';
import type { Profile } from '../profile/profile.ts';
import { memoize } from './memo.ts';
import { Selection, unitOf } from './selection.ts';
import { State, statesOf } from './thread-states.ts';

const bucketCount = 300;

/** To the end of the last sample, where that is later than the recording says. */
export const durationOf = memoize((profile: Profile): number => {
  let endMs = profile.description.durationMs ?? 0;
  const { startMs, weight } = profile.metrics.time;
  if (unitOf(profile, 'time') !== 'milliseconds') return endMs;
  for (let row = 0; startMs && row < weight.length; row++) endMs = Math.max(endMs, startMs[row] + weight[row]);
  return endMs;
});

/** Activity of the chosen threads over the whole recording. */
export function timelineOf(profile: Profile, query: Query): Timeline {
  const durationMs = durationOf(profile);
  const bucketMs = durationMs / bucketCount || 1;
  const [active, blocked, paused] = [0, 1, 2].map(() => new Array<number>(bucketCount).fill(0));
  const spread = (buckets: number[], startMs: number, lengthMs: number, amount: number): void => {
    const first = Math.max(0, Math.min(bucketCount - 1, Math.floor(startMs / bucketMs)));
    const endMs = startMs + lengthMs;
    if (lengthMs === 0 || endMs <= (first + 1) * bucketMs) return void (buckets[first] += amount);
    for (let bucket = first; bucket < bucketCount && bucket * bucketMs < endMs; bucket++) {
      buckets[bucket] +=
        (amount * (Math.min(endMs, (bucket + 1) * bucketMs) - Math.max(startMs, bucket * bucketMs))) / lengthMs;
    }
  };

  const selection = new Selection(profile, { ...query, state: 'all', range: null });
  const { node, weight, startMs } = selection.samples;
  const states = selection.metric === 'time' ? statesOf(profile, query) : undefined;
  for (let row = 0; startMs && row < node.length; row++) {
    const state = states ? states[row] : State.running;
    const amount = state === State.idle ? 0 : weight[row] * selection.shareOf(row);
    if (amount > 0)
      spread(state === State.running ? active : blocked, startMs[row], selection.lasts ? weight[row] : 0, amount);
  }
  for (const pause of profile.runtime?.pauses ?? []) spread(paused, pause.startMs, pause.durationMs, pause.durationMs);
  return { durationMs, active, blocked, paused };
}
