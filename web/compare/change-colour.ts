import { changeOf } from '../../server/contract/format-change.ts';

/** Blue for less, orange for more, grey for the same: the pair that the common kinds of colour blindness keep apart. */
export function changeColour(before: number, after: number): string {
  const relative = changeOf(before, after) / (Math.max(before, after) || 1);
  return `color-mix(in oklab, var(--${relative > 0 ? 'grew' : 'shrank'}) ${Math.round(100 * Math.abs(relative) ** 0.75)}%, var(--same))`;
}
