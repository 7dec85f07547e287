import { formatCount, plural, shareOf } from '../../../contract/format.ts';
import { defaultQuery } from '../../../contract/query.ts';
import { findMetric, FunctionKind } from '../../../model/dataset.ts';
import { largestAt } from '../../support/sums.ts';
import { scopedTotals } from '../../views/tables/hotspots.ts';
import { chargeToUserCode, findCulprit } from '../blame.ts';
import { filterWith, type Rule } from '../evidence.ts';

export const exceptionStorm: Rule = (evidence) => {
  if (!findMetric(evidence.dataset, 'exceptions')) return undefined;
  const profile = filterWith(evidence, { metric: 'exceptions', types: true });
  const count = profile.inclusive[0];
  const perSecond = shareOf(count, evidence.durationMs / 1000);
  if (count < 100 || perSecond < 100) return undefined;

  const { methods } = profile;
  const type = largestAt(
    scopedTotals(profile, defaultQuery).exclusive,
    (fn) => methods.functions.kind[fn] === FunctionKind.type,
  );
  const thrower = findCulprit(
    profile,
    chargeToUserCode(profile, (fn) => fn === type),
  );
  const source = thrower ? `; ${formatCount(thrower.value)} are ${methods.labelOf(type)} from ${thrower.label}` : '';
  const rethrows = findMetric(evidence.dataset, 'rethrows')
    ? filterWith(evidence, { metric: 'rethrows' }).inclusive[0]
    : 0;
  return {
    kind: 'exceptions',
    title: `Exception storm: ${formatCount(count)} thrown, ${formatCount(perSecond)} a second${source}${rethrows ? `, besides ${plural(rethrows, 'rethrow')}` : ''}`,
    advice: 'A throw costs microseconds even when it is caught: test first, or use a Try method.',
    subject: thrower?.fn,
    link: { metric: 'exceptions', types: true, selected: thrower?.key },
    severity: Math.min(1, 0.2 + perSecond / 1500),
  };
};
