import { changeOf } from '../../server/contract/format-change.ts';

/** Blue for less, orange for more, grey for no change. Most colour-blind people can tell these apart. */
export function changeColour(before: number, after: number): string {
  const relative = changeOf(before, after) / (Math.max(before, after) || 1);
  return `color-mix(in oklab, var(--${relative > 0 ? 'grew' : 'shrank'}) ${Math.round(100 * Math.abs(relative) ** 0.75)}%, var(--same))`;
}

/** A few samples make a large ratio, so a change of under 0.5% of the whole is not worth a colour. */
export const isSlight = (change: number, whole: { before: number; after: number }): boolean =>
  Math.abs(change) < 0.005 * Math.max(whole.before, whole.after);
