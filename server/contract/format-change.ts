import { formatShare, formatValue, type Unit } from './format.ts';

export const scales = ['absolute', 'shares', 'per-request', 'per-operation'] as const;
export type Scale = { unit: Unit; scale: (typeof scales)[number] };

export interface Change {
  before: number;
  after: number;
  /** The change in that direction which chance alone could produce. */
  noise: number;
}

export const isBeyondNoise = ({ before, after, noise }: Change): boolean => Math.abs(changeOf(before, after)) > noise;

/** Such as " per request". */
export const perUnit = ({ scale }: Pick<Scale, 'scale'>): string =>
  scale.startsWith('per-') ? ` ${scale.replace('-', ' ')}` : '';

const signOf = (change: number): string => (change > 0 ? '+' : change < 0 ? '−' : '');

export const formatScaled = (value: number, { unit, scale }: Scale): string =>
  scale === 'shares' ? formatShare(value) : formatValue(value, unit);

/** What is left after rounding errors is no change. */
export const changeOf = (before: number, after: number): number =>
  Math.abs(after - before) > 1e-9 * (after + before) ? after - before : 0;

export function formatChange(before: number, after: number, scale: Scale): string {
  const change = changeOf(before, after);
  return signOf(change) + formatScaled(Math.abs(change), scale).replace('%', ' pt');
}

export function formatRatio(before: number, after: number): string {
  const change = changeOf(before, after);
  return before > 0 ? signOf(change) + formatShare(Math.abs(change) / before) : after > 0 ? 'new' : '';
}
