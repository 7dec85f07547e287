import { methodsOf } from '../../analysis/select/methods/methods.ts';
import { markUserCode } from '../../analysis/select/methods/user-code.ts';
import { sumOf } from '../../analysis/support/sums.ts';
import { formatCount, shareOf } from '../../contract/format.ts';
import { defaultQuery } from '../../contract/query.ts';
import { findMetric, FunctionKind, type Dataset } from '../../model/dataset.ts';
import type { Cause } from '../claim.ts';
import { amountOf, type Entry } from '../ledgers/entry.ts';
import type { Frame } from '../ledgers/user-stacks.ts';
import { least } from '../thresholds.ts';
import { describeCallees, formatAmount, listMethods, namedFrames, nameOf, says } from '../words/accounts.ts';
import { advice } from '../words/advice.ts';

function areMostly({ runtime }: Dataset, reasons: RegExp): boolean {
  const gcs = runtime?.gcs ?? [];
  return gcs.filter(({ reason }) => reasons.test(reason)).length > gcs.length / 2;
}

export const areForLargeObjects = (dataset: Dataset): boolean => areMostly(dataset, /LOH|Large/);

export const collections: Cause = (whole) => {
  const { dataset, stacks } = whole.ledger;
  const collecting = whole.of('collecting');
  const areLarge = areForLargeObjects(dataset);
  // Most of a large array's cost is the runtime clearing its memory, outside any collection.
  const allocates = ({ mechanism, node }: Entry): boolean =>
    mechanism === 'collecting' ||
    (areLarge &&
      stacks.leaf[node] !== node &&
      /^(<root>|System\.GC\.|System\.Array\.)/.test(dataset.functions.name[stacks.call[node]]));
  // On a crowded machine pauses grow while running time does not, so each is held against its like.
  const share = Math.max(
    shareOf(amountOf(whole.own.filter(allocates)), amountOf(whole.own)),
    amountOf(collecting) / (whole.amount - amountOf(whole.of('queue'))),
  );
  if (!(share >= least.majorShare) || !collecting.length) return false;
  // One short pause adds up to much if it stops many threads, which then wait for a core.
  const { pauses = [] } = dataset.runtime ?? {};
  if (pauses.length && !areLarge && sumOf(pauses, ({ durationMs }) => durationMs) < least.stallMs) return false;
  const account = whole.ownedBy(collecting);
  const who = account.owner ? nameOf(account) : listMethods(whole.ledger, collecting);
  const gcs = dataset.runtime?.gcs ?? [];
  const full = gcs.filter(({ generation }) => generation === 2).length;
  const cost = `collections cost the threads ${formatAmount(whole.ledger, collecting)}${gcs.length > 1 ? ` (${formatCount(full)} of ${formatCount(gcs.length)} are full)` : ''}`;
  const found = { kind: 'gc', nature: 'waste', account, stalls: true } as const;
  if (areMostly(dataset, /^Induced/) || account.has(/^System\.GC\._?Collect$/)) {
    const title = `Forced collections: ${says(account, 'ask', who || 'the program')} for them, and ${cost}`;
    return { ...found, title, advice: advice.leaveCollections };
  }
  const callees = namedFrames(account).filter(({ fn }) => dataset.functions.kind[fn] === FunctionKind.method);
  // Young garbage that a library makes is a part of that call's cost, and the caller cannot make less of it.
  const isOfLibrary = ({ fn, amount }: Frame): boolean =>
    amount > amountOf(account.own) / 2 &&
    !markUserCode(dataset, defaultQuery)[fn] &&
    !/^(System|dynamicClass)\./.test(dataset.functions.name[fn]);
  if (account.owner && !areLarge && full < least.minorShare * gcs.length && callees.some(isOfLibrary)) return false;
  // LINQ only passes on to a lambda, which may be inlined.
  const named = callees.slice(
    0,
    dataset.functions.name[callees.at(0)?.fn ?? 0].startsWith('System.Linq.') ? undefined : 1,
  );
  const focus = account.owner ? methodsOf(dataset).keyOf(account.owner) : '';
  const hasAllocations = !!findMetric(dataset, 'allocations');
  const remedy = account.has(/^System\.String\.Concat$/)
    ? advice.buildString
    : areLarge
      ? advice.rentArrays
      : who && advice.reuseObjects;
  return {
    ...found,
    title: `GC pressure: ${who && `${says(account, 'allocate', who)}${areLarge ? ' on the large object heap' : ''}${describeCallees(account, named)}, and `}${cost}`,
    advice: `${remedy} ${hasAllocations ? '' : 'A recording with --allocations shows which types.'}`.trim(),
    ...(hasAllocations
      ? { link: { metric: 'allocations', focus, justMyCode: !focus } }
      : { nextCapture: 'allocations' }),
  };
};
