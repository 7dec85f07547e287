import type { Series } from '../../server/contract/schemas/counters.ts';

const isMicrosofts = ({ provider = '' }: Series): number => Number(/^(System|Microsoft)\./.test(provider));

/** Those that change deserve a chart, and the program's own come first. One number says all of each of the others. */
export function sortCounters(counters: Series[]): { changing: Series[]; constant: Series[] } {
  const changes = ({ values }: Series): boolean => values.some((value) => value !== values[0]);
  const sorted = counters.toSorted((a, b) => isMicrosofts(a) - isMicrosofts(b) || a.name.localeCompare(b.name));
  return { changing: sorted.filter(changes), constant: sorted.filter((series) => !changes(series)) };
}
