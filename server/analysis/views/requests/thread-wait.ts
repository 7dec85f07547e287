import type { Dataset } from '../../../model/dataset.ts';
export const estimateThreadWait = (_d: Dataset, _r: Int32Array): number | undefined => undefined;
