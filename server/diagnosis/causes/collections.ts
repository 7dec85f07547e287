import { formatCount, formatMs } from '../../contract/format.ts';
import { findMetric, FunctionKind } from '../../model/dataset.ts';
import type { Cause } from '../claim.ts';
import { amountOf } from '../ledgers/entry.ts';
import { least } from '../thresholds.ts';
import { describeCallees, listMethods, namedFrames, nameOf } from '../words/accounts.ts';
import { advice } from '../words/advice.ts';

export const collections: Cause = (whole) => {
  const { ledger } = whole;
  const collecting = whole.of('collecting');
  const gcs = ledger.dataset.runtime?.gcs ?? [];
  const [forced, large] = [/^Induced/, /LOH|Large/].map(
    (pattern) => gcs.filter(({ reason }) => pattern.test(reason)).length,
  );
  const hasMost =
    amountOf(collecting) > amountOf(ledger.entries.filter(({ mechanism }) => mechanism === 'collecting')) / 2;
  // Most of a large array's cost is clearing its memory, outside any collection.
  const areLarge = hasMost && large >= least.repeats && large > gcs.length / 2;
  if (whole.shareOf(collecting) < (areLarge ? least.minorShare : least.majorShare)) return false;
  const account = whole.ownedBy(collecting);
  const isForced = forced > gcs.length / 2 || account.has(/^System\.GC\._?Collect$/);
  const who = account.owner ? nameOf(account) : listMethods(ledger, collecting);
  const full = gcs.filter(({ generation }) => generation === 2).length;
  const cost = `collections take ${formatMs(amountOf(collecting))}${gcs.length > 1 ? ` (${formatCount(full)} of ${formatCount(gcs.length)} are full)` : ''}`;
  const found = { kind: 'gc', nature: 'waste', account, stalls: true } as const;
  if (isForced)
    return {
      ...found,
      title: `Forced collections: ${who || 'the program'} asks for them, and ${cost}`,
      advice: advice.leaveCollections,
    };
  const callees = namedFrames(account).filter(
    ({ fn }) => account.owner && ledger.dataset.functions.kind[fn] === FunctionKind.method,
  );
  const hasAllocations = !!findMetric(ledger.dataset, 'allocations');
  return {
    ...found,
    title: `GC pressure: ${who && `${who} allocates${areLarge ? ' on the large object heap' : ''}${describeCallees(account, callees)}, and `}${cost}`,
    advice: account.has(/^System\.String\.Concat$/)
      ? advice.buildString
      : areLarge
        ? advice.rentArrays
        : `${who && `${advice.reuseObjects} `}${hasAllocations ? '' : 'A recording with --allocations shows which types.'}`.trim(),
    ...(hasAllocations && { link: { metric: 'allocations', justMyCode: true } }),
  };
};
