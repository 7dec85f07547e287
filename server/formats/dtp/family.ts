import type { Detection } from '../detect.ts';
import { isLfsPointer } from '../refusals.ts';

/** `x.dtp` for `x.dtp.0001`. */
export const indexOfPart = (name: string): string | undefined => /^(.+)\.\d{4}$/s.exec(name)?.[1];

export const indexMissing = (indexName: string): Detection => ({
  format: 'dtp',
  refusal: `The index file ${indexName} is missing beside its numbered parts: copy the whole family.`,
});

export const isPartByName = (name: string): boolean => /\.dt[pt]\.\d{4}$/i.test(name);

/** A Git LFS pointer has three lines of nearly fixed length, so no other part needs to be read. */
export const mayBePointer = (sizeBytes: number): boolean => sizeBytes >= 40 && sizeBytes <= 200;

export const pointerAsPart = (partName: string, content: Buffer): string | undefined =>
  isLfsPointer(content.toString('latin1'))
    ? `${partName} is a Git LFS pointer and not the part itself: run git lfs pull.`
    : undefined;
