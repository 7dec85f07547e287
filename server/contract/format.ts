export type Unit = 'milliseconds' | 'samples' | 'bytes' | 'count';

export const formatCount = (count: number): string => String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');

/** Three significant digits, but never fewer than the whole number has. */
const rounded = (value: number): string =>
  value >= 99.95 ? formatCount(value) : value.toFixed(value >= 9.995 ? 1 : 2);

export const formatShortCount = (count: number): string =>
  count < 1e6 ? formatCount(count) : count < 1e9 ? `${rounded(count / 1e6)} M` : `${rounded(count / 1e9)} G`;

export function formatMs(timeMs: number): string {
  if (timeMs === 0) return '0';
  if (timeMs > 0 && timeMs < 5e-6) return '<0.01 µs';
  if (timeMs >= 999.5) return `${rounded(timeMs / 1000)} s`;
  return timeMs >= 0.1 ? `${rounded(timeMs)} ms` : `${rounded(timeMs * 1000)} µs`;
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'kB', 'MB', 'GB', 'TB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return power === 0 ? `${Math.round(bytes)} B` : `${rounded(bytes / 1000 ** power)} ${units[power]}`;
}

export function formatValue(value: number, unit: Unit): string {
  if (unit === 'milliseconds') return formatMs(value);
  if (unit === 'bytes') return formatBytes(value);
  return Number.isInteger(value) ? formatCount(value) : rounded(value);
}

export const shareOf = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);

export function formatShare(share: number): string {
  if (share > 0 && share < 0.0005) return '<0.1%';
  return share >= 0.9995 ? `${formatCount(share * 100)}%` : `${(share * 100).toFixed(1)}%`;
}

export const plural = (count: number, noun: string): string => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
