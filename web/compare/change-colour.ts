import { changeOf } from '../../server/contract/format-change.ts';

/** Blue for less, orange for more, grey for no change. Most colour-blind people can tell these apart. */
export function changeColour(before: number, after: number): string {
  const relative = changeOf(before, after) / (Math.max(before, after) || 1);
  return `color-mix(in oklab, var(--${relative > 0 ? 'grew' : 'shrank'}) ${Math.round(100 * Math.abs(relative) ** 0.75)}%, var(--same))`;
}
