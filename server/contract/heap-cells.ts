import { formatChange } from './format-change.ts';
import { formatBytes, formatCount } from './format.ts';
import type { HeapType } from './schemas/heap.ts';

export const formatBytesChange = (bytes = 0): string => formatChange(0, bytes, { unit: 'bytes', scale: 'absolute' });
export const formatCountChange = (count = 0): string =>
  formatChange(0, Math.round(count), { unit: 'count', scale: 'absolute' });

export const typeHeader = (hasBase: boolean): string[] =>
  hasBase ? ['Objects', 'Change', 'Own', 'Change', 'Retained', 'Change'] : ['Objects', 'Own', 'Retained'];

/** A type's figures, for the terminal and for Markdown. */
export function typeCells(type: HeapType): string[] {
  const now = [formatCount(type.count), formatBytes(type.bytes), formatBytes(type.retainedBytes)];
  if (type.countChange === undefined) return now;
  const changes = [
    formatCountChange(type.countChange),
    formatBytesChange(type.bytesChange),
    formatBytesChange(type.retainedBytesChange),
  ];
  return now.flatMap((cell, index) => [cell, changes[index]]);
}

export const noGrowth = 'No findings: nothing grew enough to be called a leak.';
