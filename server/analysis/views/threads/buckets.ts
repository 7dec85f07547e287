export const bucketCount = 300;

/** Amounts in equal parts of a recording. */
export class Buckets {
  readonly values = new Array<number>(bucketCount).fill(0);
  private readonly bucketMs: number;

  constructor(durationMs: number) {
    this.bucketMs = durationMs / bucketCount || 1;
  }

  /** Spreads an amount evenly over a stretch of time. What lies past either end goes to the bucket there. */
  add(startMs: number, lengthMs: number, amount: number): void {
    const { values, bucketMs } = this;
    const bucketAt = (timeMs: number): number => Math.max(0, Math.min(bucketCount - 1, Math.floor(timeMs / bucketMs)));
    const last = bucketAt(startMs + lengthMs);
    let fromMs = startMs;
    let left = amount;
    for (let bucket = bucketAt(startMs); bucket < last; bucket++) {
      const part = (amount * ((bucket + 1) * bucketMs - fromMs)) / lengthMs;
      values[bucket] += part;
      left -= part;
      fromMs = (bucket + 1) * bucketMs;
    }
    values[last] += Math.max(0, left);
  }
}
