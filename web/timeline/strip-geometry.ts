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
  const moves = {
    ArrowLeft: [-step, -step],
    ArrowRight: [step, step],
    ArrowUp: [step, -step],
    ArrowDown: [-2 * step, 2 * step],
  }[key];
  return moves && rangeBetween(Math.max(0, startMs + moves[0]), Math.min(durationMs, endMs + moves[1]), durationMs);
}
