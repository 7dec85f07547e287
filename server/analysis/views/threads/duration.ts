import { timeRows, type Dataset } from '../../../model/dataset.ts';
import { memoize } from '../../support/memo.ts';

/** To the end of the last sample, where that is later than the recording says. */
export const durationOf = memoize((dataset: Dataset): number => {
  let endMs = dataset.description.durationMs ?? 0;
  const { startMs, weight } = timeRows(dataset);
  if (dataset.description.timeUnit !== 'milliseconds') return endMs;
  for (let row = 0; startMs && row < weight.length; row++) endMs = Math.max(endMs, startMs[row] + weight[row]);
  return endMs;
});
