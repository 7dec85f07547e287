import { awaitMetric } from '../../analysis/derive/awaits/follow-awaits.ts';
import type { Comparison } from '../../analysis/views/compare/comparison.ts';
import { formatChange, type Scale } from '../../contract/format-change.ts';
import { formatQuery, type Query } from '../../contract/query.ts';
import type { Judgement } from '../../contract/schemas/comparison.ts';
import { findMetric } from '../../model/dataset.ts';
import { isGeneratedHandler } from '../ledgers/user-stacks.ts';
import { amountOf, type Cause } from './cause.ts';
import { describeMechanisms, listed } from './words.ts';

/** The view of the comparison in which a cause is to be seen. */
function linkTo(
  { methods, runs }: Comparison,
  { owner, beneath, mechanisms: [mechanism], isWork, isAwait }: Cause,
): string {
  const subject = owner || beneath[0];
  const shown: Partial<Query> = { selected: subject ? methods.keyOf(subject) : '', compared: 'inclusive' };
  if (!mechanism || isWork) return formatQuery(shown);
  const hasAwaits = isAwait && runs.every(({ dataset }) => findMetric(dataset, awaitMetric.id));
  return formatQuery({
    ...shown,
    ...(hasAwaits ? { metric: awaitMetric.id } : { state: mechanism === 'unknown' ? 'unknown' : 'blocked' }),
  });
}

export function describeCause(comparison: Comparison, cause: Cause, scale: Scale): Judgement['causes'][number] {
  const { methods } = comparison;
  const { owner, beneath, mechanisms, isOverlap, isAwait, isHeld, offsets = [] } = cause;
  const amount = amountOf(cause);
  const labelOf = (fn: number): string =>
    isGeneratedHandler(methods.functions.name[fn]) ? "a route's handler" : methods.labelOf(fn);
  const method = owner ? labelOf(owner) : undefined;
  const details = { amount, mechanism: mechanisms.at(0), method, query: linkTo(comparison, cause) };
  if (isOverlap) {
    const what = `${amount > 0 ? 'fewer' : 'more'} ${isAwait ? 'awaits' : 'threads working'} at once`;
    const why = mechanisms.length ? ` with ${amount > 0 ? 'more' : 'less'} waiting for a lock` : '';
    return { text: `${what}${method ? ` in ${method}` : ''}${why}`, ...details };
  }
  const callees = beneath.map((fn) => methods.labelOf(fn)).filter((label) => !method || !label.startsWith(method));
  const [outer, inner] = [callees.at(0), callees.findLast((label) => !label.startsWith('['))];
  const place = method ?? inner ?? outer;
  const how = describeMechanisms(mechanisms);
  const within =
    !method || !outer
      ? ''
      : `, mostly in ${outer}${inner && inner.split('.')[0] !== outer.split('.')[0] ? ` and there in ${inner}` : ''}`;
  const text = place
    ? `${how && `${how} ${isHeld ? 'held ' : ''}in `}${place}${within}`
    : `${how || 'code'} ${cause.isWork ? 'in many places' : 'with no method on a stack'}`;
  const net = listed(offsets.map((each) => `${formatChange(0, each.amount, scale)} in ${labelOf(each.owner)}`));
  return { text: net ? `${text}, net of ${net}` : text, ...details };
}
