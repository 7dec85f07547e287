import { formatBytes, formatCount, formatMs } from './format.ts';
import type { Counter, CounterSeries, Series } from './schemas/counters.ts';

export const keyOfCounter = ({ provider, name, tags, unit, intervalMs }: Counter): string =>
  JSON.stringify([provider, name, tags, unit, intervalMs]);

/** dotflame's own readings of the resident size travel as counters, but are shown only as the memory ledger. */
export const ownProvider = 'Dotflame-Recorder';
export const isProgramsCounter = ({ provider }: Counter): boolean => provider !== ownProvider;

export const counterLabel = ({ displayName, name, tags }: Counter): string =>
  `${displayName || name}${tags ? ` [${tags}]` : ''}`;

/** A long series keeps the highest point of each stretch, so that no spike is lost. */
export function thinned(series: Series, mostPoints = 300): Series {
  const { timeMs, values } = series;
  const stretch = Math.ceil(values.length / mostPoints);
  const kept: number[] = [];
  for (let point = 0; point < values.length; point++) {
    const place = Math.floor(point / stretch);
    if (place === kept.length || values[point] > values[kept[place]]) kept[place] = point;
  }
  return { ...series, timeMs: kept.map((point) => timeMs[point]), values: kept.map((point) => values[point]) };
}

export function toSeries(counter: CounterSeries): Series {
  const { provider, unit, intervalMs, timeMs, values } = counter;
  return { name: counterLabel(counter), provider, unit, intervalMs, timeMs, values };
}

export function pointsWhere<Each extends Pick<Series, 'timeMs' | 'values'>>(
  series: Each,
  isKept: (timeMs: number, value: number) => boolean,
): Each {
  const { timeMs, values } = series;
  const keeps = (_: number, point: number): boolean => isKept(timeMs[point], values[point]);
  return { ...series, timeMs: timeMs.filter(keeps), values: values.filter(keeps) };
}

/** Meters give units as UCUM does: `By` is bytes, and `{request}` only says what is counted. */
function formatInUnit(value: number, unit: string): string {
  if (value >= 0 && (unit === 'B' || unit === 'By')) return formatBytes(value);
  if (value >= 0 && (unit === 'ms' || unit === 's')) return formatMs(unit === 's' ? value * 1000 : value);
  const number = Math.abs(value) < 100 ? Number(value.toPrecision(3)) : formatCount(value);
  return unit === '%' ? `${number}%` : `${number} ${unit.replace(/^\{.*\}$/, '')}`.trim();
}

export function formatAmount(value: number, { unit, intervalMs }: Pick<Series, 'unit' | 'intervalMs'>): string {
  const amount = formatInUnit(value, unit);
  return !intervalMs ? amount : intervalMs === 1000 ? `${amount}/s` : `${amount} per ${intervalMs / 1000} s`;
}

/** The stretches without readings, such as a latency's while no request ends. A line across one would be made up. */
export function findGaps(timeMs: number[]): [fromMs: number, toMs: number][] {
  const stretches = timeMs.slice(1).map((toMs, index): [number, number] => [timeMs[index], toMs]);
  const stepsMs = stretches.map(([fromMs, toMs]) => toMs - fromMs).sort((a, b) => a - b);
  // Two readings do not tell how often there should be one.
  const usualMs = stepsMs.length > 1 ? stepsMs[(stepsMs.length - 1) >> 1] : 1000;
  return stretches.filter(([fromMs, toMs]) => toMs - fromMs > 4 * usualMs);
}
