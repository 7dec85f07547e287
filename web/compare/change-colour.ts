import { changeOf, isBeyondNoise, type Change } from '../../server/contract/format-change.ts';

/** Blue for less, orange for more, and nothing within the noise. Most colour-blind people can tell these apart. */
export function changeColour(change: Change): string | undefined {
  if (!isBeyondNoise(change)) return undefined;
  const relative = changeOf(change.before, change.after) / Math.max(change.before, change.after);
  return `color-mix(in oklab, var(--${relative > 0 ? 'grew' : 'shrank'}) ${Math.round(100 * Math.abs(relative) ** 0.6)}%, var(--same))`;
}
