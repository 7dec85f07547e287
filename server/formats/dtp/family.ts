import type { Detection } from '../detect.ts';

/** `x.dtp` for `x.dtp.0001`. */
export const indexOfPart = (name: string): string | undefined => /^(.+)\.\d{4}$/s.exec(name)?.[1];

export const indexMissing = (indexName: string): Detection => ({
  format: 'dtp',
  refusal: `The index file ${indexName} is missing beside its numbered parts: copy the whole family.`,
});

export const isPartByName = (name: string): boolean => /\.dt[pt]\.\d{4}$/i.test(name);
