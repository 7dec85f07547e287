import type { Dataset } from './dataset.ts';

/** The runtime's sampler stops threads only at safe points, so its split between methods can be false. */
export const isBiased = ({ description }: Dataset): boolean => description.sampler === 'runtime';

/** A file that does not tell its sampler is neither biased nor exact. */
export const isExact = (dataset: Dataset): boolean => !!dataset.description.sampler && !isBiased(dataset);
