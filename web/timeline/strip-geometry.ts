import type { Interval } from '../../server/contract/query-fields.ts';

/** One bar for each value, one unit wide, in a box one unit high. */
export const barsPath = (values: number[], peak: number): string =>
  `M0 1${values.map((value) => `V${(1 - Math.min(1, value / peak || 0)).toFixed(3)}h1`).join('')}V1Z`;

/** Rounded, to keep the URL short. A click, or a drag over everything, is no range. */
export function rangeBetween(oneMs: number, otherMs: number, durationMs: number): Interval | null {
  const lengthMs = Math.abs(otherMs - oneMs);
  if (!(lengthMs > durationMs / 400) || lengthMs >= durationMs) return null;
  const decimals = Math.min(6, Math.max(0, 4 - Math.ceil(Math.log10(durationMs))));
  return [Number(Math.min(oneMs, otherMs).toFixed(decimals)), Number(Math.max(oneMs, otherMs).toFixed(decimals))];
}

/** The range after an arrow key, or undefined for any other key. */
export function nudged([startMs, endMs]: Interval, key: string, durationMs: number): Interval | null | undefined {
  const step = (endMs - startMs) / 4;
  const moved = {
    ArrowLeft: [startMs - step, 4 * step],
    ArrowRight: [startMs + step, 4 * step],
    ArrowUp: [startMs + step, 2 * step],
    ArrowDown: [startMs - 2 * step, 8 * step],
  }[key];
  if (!moved) return undefined;
  const [wantedMs, lengthMs] = moved;
  if (lengthMs >= durationMs) return null;
  // At either end of the recording the range stops and keeps its length. One that cannot get narrower stays.
  const fromMs = Math.max(0, Math.min(durationMs - lengthMs, wantedMs));
  return rangeBetween(fromMs, fromMs + lengthMs, durationMs) ?? [startMs, endMs];
}
