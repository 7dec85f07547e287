import { timeRows, type Dataset } from '../../../model/dataset.ts';
import { isBusy } from './activity.ts';
import { inferActivities } from './infer.ts';

const bucketMs = 250;
const bucketsInBurst = 4;

/** Every program is busy while it starts, but one that was waited for had started before. */
export const startUpMsOf = (dataset: Dataset): number => (dataset.description.mark ? 0 : 1500);

/** Whether a core is kept busy for a second on end, as by a spike in a quiet program. */
export function hasBurst(dataset: Dataset): boolean {
  const { startMs, weight } = timeRows(dataset);
  if (!startMs) return false;
  const startUpMs = startUpMsOf(dataset);
  const activities = inferActivities(dataset);
  const busyMs = new Map<number, number>();
  for (let row = 0; row < startMs.length; row++) {
    if (!isBusy(activities[row])) continue;
    const endMs = startMs[row] + weight[row];
    if (weight[row] >= bucketMs * bucketsInBurst && endMs >= startUpMs + bucketMs * bucketsInBurst) return true;
    for (let bucket = Math.floor(Math.max(startUpMs, startMs[row]) / bucketMs); bucket * bucketMs < endMs; bucket++) {
      const insideMs = Math.min(endMs, (bucket + 1) * bucketMs) - Math.max(startMs[row], bucket * bucketMs);
      busyMs.set(bucket, (busyMs.get(bucket) ?? 0) + insideMs);
    }
  }
  const isFull = (bucket: number): boolean => (busyMs.get(bucket) ?? 0) >= 0.7 * bucketMs;
  return [...busyMs.keys()].some((first) =>
    Array.from({ length: bucketsInBurst }, (_, index) => first + index).every(isFull),
  );
}
