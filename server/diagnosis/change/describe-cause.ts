import { awaitMetric } from '../../analysis/derive/awaits/follow-awaits.ts';
import type { Comparison } from '../../analysis/views/compare/comparison.ts';
import { formatQuery, type Query } from '../../contract/query.ts';
import type { Judgement } from '../../contract/schemas/comparison.ts';
import { findMetric } from '../../model/dataset.ts';
import { isGeneratedHandler } from '../ledgers/user-stacks.ts';
import { amountOf, type Cause } from './causes.ts';
import { describeMechanisms } from './words.ts';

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

export function describeCause(comparison: Comparison, cause: Cause): Judgement['causes'][number] {
  const { methods } = comparison;
  const { owner, beneath, mechanisms, isOverlap } = cause;
  const amount = amountOf(cause);
  if (isOverlap) return { text: `${amount > 0 ? 'fewer' : 'more'} threads working at once`, amount };
  const method = !owner
    ? undefined
    : isGeneratedHandler(methods.functions.name[owner])
      ? "a route's handler"
      : methods.labelOf(owner);
  const callees = beneath.map((fn) => methods.labelOf(fn)).filter((label) => !method || !label.startsWith(method));
  const [outer, inner] = [callees.at(0), callees.findLast((label) => !label.startsWith('['))];
  const place = method ?? inner ?? outer;
  const how = describeMechanisms(mechanisms);
  const within =
    !method || !outer
      ? ''
      : `, mostly in ${outer}${inner && inner.split('.')[0] !== outer.split('.')[0] ? ` and there in ${inner}` : ''}`;
  const text = place
    ? `${how && `${how} in `}${place}${within}`
    : `${how || 'code'} ${cause.isWork ? 'in many places' : 'with no method on a stack'}`;
  return { text, amount, mechanism: mechanisms.at(0), method, query: linkTo(comparison, cause) };
}
