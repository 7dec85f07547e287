import type { Dataset } from '../model/dataset.ts';
import { followAwaits } from './awaits/follow-awaits.ts';
import { applyClocks } from './clocks/apply-clocks.ts';

/** The dataset that queries see. Awaits come first, because the clocks move the moments at which samples were taken. */
export const interpret = (decoded: Dataset): Dataset => applyClocks(followAwaits(decoded));
