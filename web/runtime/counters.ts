import { formatBytes, formatCount } from '../../server/contract/format.ts';
import type { Series } from '../../server/contract/schemas/insights.ts';

/** The runtime's counters that most often explain a slow service, the most telling first. */
const telling = [
  'CPU Usage',
  'Working Set',
  'Allocation Rate',
  'ThreadPool Queue Length',
  'Monitor Lock Contention Count',
  'Exception Count',
  'GC Heap Size',
  'ThreadPool Thread Count',
  'ThreadPool Completed Work Item Count',
];

/** Those that change deserve a chart, and come in the order of their use. One number says all of each of the others. */
export function sortCounters(counters: Series[]): { changing: Series[]; constant: Series[] } {
  const changes = ({ values }: Series): boolean => values.some((value) => value !== values[0]);
  const rankOf = ({ name }: Series): number => (telling.includes(name) ? telling.indexOf(name) : telling.length);
  return {
    changing: counters.filter(changes).sort((a, b) => rankOf(a) - rankOf(b)),
    constant: counters.filter((series) => !changes(series)),
  };
}

export function formatAmount(value: number, unit: string): string {
  if (unit === 'B' && value >= 0) return formatBytes(value);
  const number = Math.abs(value) < 100 ? Number(value.toPrecision(3)) : formatCount(value);
  return unit === '%' ? `${number}%` : `${number} ${unit}`.trim();
}
