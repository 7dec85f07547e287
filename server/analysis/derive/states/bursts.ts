import { timeRows, type Dataset } from '../../../model/dataset.ts';
import { isBusy } from './activity.ts';
import { inferActivities } from './infer.ts';

const bucketMs = 250;
const bucketsInBurst = 4;

/** Whether the rows that pass a test keep a core busy for a second on end, as a spike in a quiet program does. */
export function hasBurst(dataset: Dataset, isCounted: (row: number) => boolean = () => true): boolean {
  const { startMs, weight } = timeRows(dataset);
  if (!startMs) return false;
  // Every program is busy while it starts, but one that was waited for had started before.
  const startUpMs = dataset.description.mark ? 0 : 1500;
  const activities = inferActivities(dataset);
  const busyMs = new Map<number, number>();
  for (let row = 0; row < startMs.length; row++) {
    if (!isBusy(activities[row]) || !isCounted(row)) continue;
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
