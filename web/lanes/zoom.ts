import type { Interval } from '../../server/contract/query-fields.ts';

const shortestMs = 0.01;

/** The range that shows this stretch: inside the recording, and rounded to keep the URL short. All of it is no range. */
export function rangeFor(startMs: number, endMs: number, durationMs: number): Interval | null {
  const lengthMs = Math.max(shortestMs, endMs - startMs);
  if (lengthMs >= 0.999 * durationMs) return null;
  const fromMs = Math.max(0, Math.min(durationMs - lengthMs, startMs));
  const decimals = Math.max(0, 3 - Math.floor(Math.log10(lengthMs)));
  return [Number(fromMs.toFixed(decimals)), Number((fromMs + lengthMs).toFixed(decimals))];
}

/** The time at a place from 0 to 1 across a chart. */
export const timeAt = ({ startMs, endMs }: { startMs: number; endMs: number }, place: number): number =>
  startMs + place * (endMs - startMs);

/** Where a pointer is across an element, from 0 to 1. */
export function placeIn(element: Element, { clientX }: MouseEvent): number {
  const { left, width } = element.getBoundingClientRect();
  return Math.max(0, Math.min(1, (clientX - left) / width));
}
