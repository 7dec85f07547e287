import { sumOf } from '../../analysis/support/sums.ts';
import { memoize } from '../../analysis/support/memo.ts';
import type { Comparison } from '../../analysis/views/compare/comparison.ts';
import { measureChange } from '../../analysis/views/compare/noise.ts';
import { meansOf, type Run } from '../../analysis/views/compare/runs.ts';
import { formatScaled, type Change } from '../../contract/format-change.ts';
import { formatShare } from '../../contract/format.ts';
import { measureLabel } from '../../contract/metric-labels.ts';
import { formatQuery, type Query } from '../../contract/query.ts';
import type { Judgement } from '../../contract/schemas/comparison.ts';
import { isEntryPoint } from '../../dotnet/method-names.ts';
import { findMetric } from '../../model/dataset.ts';
import { awaitMetric } from '../../analysis/derive/awaits/follow-awaits.ts';
import { isGeneratedHandler } from '../ledgers/user-stacks.ts';
import { changes } from '../thresholds.ts';
import { chooseBasis } from './basis.ts';
import { bookRuns, type Booked } from './book.ts';
import { amountOf, Scales, type Cause } from './causes.ts';
import { subtract } from './difference.ts';
import { findDamage, findThinRuns, findUnlikeWork } from './doubts.ts';
import { describeMechanisms, listed, withRest } from './words.ts';

export type Weighed = Omit<Judgement, 'sentence' | 'findings'>;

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

function describeCause(comparison: Comparison, cause: Cause): Judgement['causes'][number] {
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

/** The totals as they were measured, and how much of their difference the machine explains. */
function weighMachine(
  runs: Run[],
  ledgers: Booked[],
  real: Change,
): [Omit<Change, 'noise'>, Judgement['causes'][number]] {
  const totalAt = (paceOf: (run: Run) => number): Omit<Change, 'noise'> =>
    meansOf(
      runs,
      ledgers.map(({ bookings }, run) =>
        sumOf(bookings, ({ amount, isWork }) => amount / (isWork ? paceOf(runs[run]) : 1)),
      ),
    );
  const [measured, paced] = [totalAt(({ pace }) => pace), totalAt(() => 1)];
  const speed = meansOf(
    runs,
    runs.map(({ pace }) => pace),
  );
  const [gain, crowd] = [speed.after / speed.before - 1, amountOf(paced) - amountOf(real)];
  const traits = [
    ...(gain ? [`${formatShare(Math.abs(gain))} ${gain < 0 ? 'slower' : 'faster'}`] : []),
    ...(!gain || Math.abs(crowd) > changes.leastShare * real.before ? [`${crowd > 0 ? 'more' : 'less'} crowded`] : []),
  ];
  return [
    measured,
    { text: `a machine that was ${listed(traits)}`, amount: amountOf(measured) - amountOf(real), isNoise: true },
  ];
}

const listWarnings = ({ notices }: Comparison): string[] =>
  notices.filter(({ code }) => ['pool-queue', 'samplers-differ'].includes(code)).map(({ message }) => message);

/** Whether it changed, and why. docs/compare.md says how. */
export const weighTime = memoize((comparison: Comparison): Weighed => {
  const { runs, metric, scale, notices } = comparison;
  const [{ query }] = runs;
  const basis = chooseBasis(comparison, query);
  const ledgers = bookRuns(comparison, basis);
  const scales = new Scales(
    comparison,
    subtract(comparison, ledgers),
    Math.max(...ledgers.map(({ crowding }) => crowding)),
  );
  const found = scales.findCauses(!notices.some(({ code }) => code === 'samplers-differ'));
  const causes = withRest(
    found.map((cause) => describeCause(comparison, cause)),
    scales.total,
  );
  const [unpaced, ofMachine] = weighMachine(runs, ledgers, scales.total);
  const machine = ofMachine.amount;

  // What no cause explains is noise where it adds to the change, and is believed where it takes away.
  const [amount, unexplained] = [amountOf(scales.total), causes[causes.length - 1].amount];
  const chance = Math.max(0, Math.sign(amount) * unexplained);
  const ofCauses = Math.hypot(changes.leastChange * scales.total.before, ...found.map(({ sampling }) => sampling));
  const noise = Math.max(chance + ofCauses, found.length ? 0 : scales.total.noise);
  const label = {
    elapsed: 'elapsed time',
    threads: basis.work === 'counted' ? 'time' : 'time working or held up',
    metric: measureLabel(metric, query.state).toLowerCase(),
  };
  const change = {
    ...unpaced,
    machine,
    noise,
    unit: metric.unit,
    scale,
    label: label[metric.unit === 'milliseconds' ? basis.measure : 'metric'],
  };

  const hasChanged = Math.abs(amount) > noise;
  const rest = measureChange(
    runs,
    ledgers.map(({ resting }) => resting),
    { scatter: changes.waitScatter },
  );
  const mayWaitMore =
    basis.work === 'same' &&
    amountOf(rest) > Math.max(rest.noise, changes.restShare * change.before, -amount) &&
    !(hasChanged && amount > 0);
  const damage = findDamage(comparison, query, basis.measure === 'metric' && !query.focus);
  const amounts = ledgers.map(({ bookings }, run) => sumOf(bookings, ({ worked }) => worked) / runs[run].factor);
  const doubts = damage.length
    ? damage
    : [
        ...findUnlikeWork(comparison, query, basis, ledgers, hasChanged || found.length > 0),
        ...(hasChanged ? [] : findThinRuns(comparison, amounts)),
        ...runs.flatMap(({ name }, run) =>
          amounts[run] || (query.focus && amounts.some(Boolean)) ? [] : `${name}: It has nothing to measure.`,
        ),
        ...(mayWaitMore
          ? [
              `Waiting that may be rest grew from ${formatScaled(rest.before, change)} to ${formatScaled(rest.after, change)}. Record whole runs with dotflame record to tell.`,
            ]
          : []),
      ];
  const isBlind = basis.work === 'window' && !doubts.length && ledgers.some(({ load }) => load >= changes.fullLoad);
  return {
    outcome: doubts.length ? 'unclear' : !hasChanged ? 'same' : amount > 0 ? 'slower' : 'faster',
    change,
    causes: damage.length
      ? []
      : causes.toSpliced(-1, 0, ...(Math.abs(machine) > 1e-6 * change.before ? [ofMachine] : [])),
    doubts,
    warnings: [
      ...listWarnings(comparison),
      ...(found.some(
        ({ owner, mechanisms }) =>
          mechanisms[0] === 'waiting' && (!owner || isEntryPoint(comparison.methods.functions.name[owner])),
      ) && !findMetric(runs[0].dataset, awaitMetric.id)
        ? ['An await is on no stack: record both sides with --requests to see which method waited.']
        : []),
      ...(isBlind
        ? [
            'The program was busy throughout a fixed time, so this says only that the time divides alike, and not how much work was done.',
          ]
        : []),
    ],
  };
});
