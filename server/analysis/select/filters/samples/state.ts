import { threadStates } from '../../../../contract/filters.ts';
import { classifyThreads } from '../../../derive/states/states.ts';
import type { SampleTransform } from './restriction.ts';

export const keepState: SampleTransform = (dataset, { info }, query) => {
  if (!info.hasStates || query.state === 'all') return {};
  const isKept = Uint8Array.from(threadStates, (state) => Number(state === query.state));
  return { test: { column: classifyThreads(dataset, query), isKept } };
};
