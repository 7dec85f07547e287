import { defaultQuery } from '../../../contract/query.ts';
import { Role } from '../../../dotnet/frame-roles.ts';
import { SampleType, timeRows, type Dataset } from '../../../model/dataset.ts';
import { memoize } from '../../support/memo.ts';
import { Context, readStackContexts } from './stack-context.ts';

/** The sampler stops a thread in a GC poll by making it leave managed code, so such a sample is managed too. */
export const isManagedSample = (type: number, leafRole: number): boolean =>
  type === SampleType.managed || (leafRole & Role.gcPoll) !== 0;

/**
 * Whether the runtime's sampler told managed code from the rest. On .NET 9, early .NET 10 and some systems before, it
 * calls nearly every sample external, so this goes by the trace and not by the version.
 */
export const hasReliableSampleTypes = memoize((dataset: Dataset): boolean => {
  const { node, weight, sampleType } = timeRows(dataset);
  if (!sampleType) return false;
  const contexts = readStackContexts(dataset, defaultQuery);
  const sums = { waits: 0, managedWaits: 0, others: 0, managedOthers: 0 };
  for (let row = 0; row < node.length; row++) {
    if (sampleType[row] !== SampleType.managed && sampleType[row] !== SampleType.external) continue;
    const managed = sampleType[row] === SampleType.managed ? weight[row] : 0;
    if (contexts[node[row]] & Context.inWait) {
      sums.waits += weight[row];
      sums.managedWaits += managed;
    } else {
      sums.others += weight[row];
      sums.managedOthers += managed;
    }
  }
  if (sums.managedWaits > sums.waits / 2) return false;
  return sums.managedOthers > sums.others / 500;
});
