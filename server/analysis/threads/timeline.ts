import type { Query } from '../../contract/query.ts';
import type { Timeline } from '../../contract/schemas/insights.ts';
import { type Dataset } from '../../model/dataset.ts';
import { Selection } from '../filters/selection.ts';
import { classifyThreads, State } from '../states/states.ts';
import { durationOf } from './duration.ts';

const bucketCount = 300;

/** Activity of the chosen threads over the whole recording. */
export function buildTimeline(dataset: Dataset, query: Query): Timeline {
  const durationMs = durationOf(dataset);
  const bucketMs = durationMs / bucketCount || 1;
  const [active, blocked, unknown, preempted, paused] = [0, 1, 2, 3, 4].map(() =>
    new Array<number>(bucketCount).fill(0),
  );
  const bucketsByState = [active, blocked, [], unknown, preempted];
  const spread = (buckets: number[], startMs: number, lengthMs: number, amount: number): void => {
    const first = Math.max(0, Math.min(bucketCount - 1, Math.floor(startMs / bucketMs)));
    const endMs = startMs + lengthMs;
    if (lengthMs === 0 || endMs <= (first + 1) * bucketMs) return void (buckets[first] += amount);
    for (let bucket = first; bucket < bucketCount && bucket * bucketMs < endMs; bucket++) {
      buckets[bucket] +=
        (amount * (Math.min(endMs, (bucket + 1) * bucketMs) - Math.max(startMs, bucket * bucketMs))) / lengthMs;
    }
  };

  const selection = new Selection(dataset, { ...query, state: 'all', range: null });
  const { node, weight, startMs } = selection.samples;
  const states = selection.metric.hasStates ? classifyThreads(dataset, query) : undefined;
  for (let row = 0; startMs && row < node.length; row++) {
    const state = states ? states[row] : State.running;
    const amount = state === State.idle ? 0 : weight[row] * selection.shareOf(row);
    if (amount > 0) spread(bucketsByState[state], startMs[row], selection.hasDurations ? weight[row] : 0, amount);
  }
  for (const pause of dataset.runtime?.pauses ?? []) spread(paused, pause.startMs, pause.durationMs, pause.durationMs);
  return { durationMs, active, blocked, unknown, preempted, paused };
}
