import { awaitMetric } from '../../analysis/derive/awaits/follow-awaits.ts';
import { memoize } from '../../analysis/support/memo.ts';
import { sumOf } from '../../analysis/support/sums.ts';
import type { Comparison } from '../../analysis/views/compare/comparison.ts';
import { meansOf, type Run } from '../../analysis/views/compare/runs.ts';
import type { Change } from '../../contract/format-change.ts';
import { formatShare } from '../../contract/format.ts';
import { measureLabel } from '../../contract/metric-labels.ts';
import type { Judgement } from '../../contract/schemas/comparison.ts';
import { isEntryPoint } from '../../dotnet/method-names.ts';
import { findMetric } from '../../model/dataset.ts';
import { changes, least } from '../thresholds.ts';
import { chooseBasis, type Basis } from './basis.ts';
import { bookRuns, type Booked } from './book.ts';
import { amountOf, type Cause } from './cause.ts';
import { describeCause } from './describe-cause.ts';
import { subtract } from './difference.ts';
import { findDamage, findGrownRest, findThinRuns, findUnlikeWork, findUnseenQueue } from './doubts.ts';
import { Scales } from './scales.ts';
import { listed, withRest } from './words.ts';

export type Weighed = Omit<Judgement, 'sentence' | 'findings'>;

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
  const ofSpeed = Math.abs(amountOf(measured) - amountOf(paced));
  const traits = [
    ...(gain && ofSpeed >= Math.abs(crowd) / 4
      ? [`${formatShare(Math.abs(gain))} ${gain < 0 ? 'slower' : 'faster'}`]
      : []),
    ...(!gain || Math.abs(crowd) > ofSpeed / 2 ? [`${crowd > 0 ? 'more' : 'less'} crowded`] : []),
  ];
  return [
    measured,
    { text: `a machine that was ${listed(traits)}`, amount: amountOf(measured) - amountOf(real), isNoise: true },
  ];
}

/** What the outcome cannot show. */
function listBlindSpots(
  { runs, methods }: Comparison,
  { work, measure }: Basis,
  ledgers: Booked[],
  found: Cause[],
  total: Change,
  isSame: boolean,
): string[] {
  const isUnnamed = ({ owner, mechanisms }: Cause): boolean =>
    mechanisms[0] === 'waiting' && (!owner || isEntryPoint(methods.functions.name[owner]));
  return [
    found.some(isUnnamed) &&
      !findMetric(runs[0].dataset, awaitMetric.id) &&
      'An await is on no stack: record both sides with --requests to see which method waited.',
    isSame &&
      work === 'window' &&
      ledgers.some(({ load }) => load >= changes.fullLoad) &&
      'The program was busy throughout a fixed time, so this says only that the time divides alike, and not how much work was done.',
    isSame &&
      runs.length === 2 &&
      Math.abs(sumOf(found, amountOf)) > changes.restShare * total.before &&
      'What else changed makes up for the causes, but may be noise: several runs of each side would tell.',
    isSame &&
      measure === 'threads' &&
      ledgers.some(({ crowding }) => crowding > changes.crowded) &&
      'The program waited for a core longer than it ran, which can hide a change in its other waits: record on a quieter machine.',
  ].filter((text) => text !== false);
}

/** Whether it changed, and why. docs/reference.md says how. */
export const weighTime = memoize((comparison: Comparison): Weighed => {
  const { runs, metric, scale, notices } = comparison;
  const [{ query }] = runs;
  const basis = chooseBasis(comparison, query);
  const ledgers = bookRuns(comparison, basis);
  const scales = new Scales(
    basis.measure === 'metric' ? { ...comparison, variation: comparison.unweighed } : comparison,
    subtract(comparison, ledgers),
    ledgers,
  );
  const found = scales.findCauses(!notices.some(({ code }) => code === 'samplers-differ'));
  const { total } = scales;
  const causes = withRest(
    found.map((cause) => describeCause(comparison, cause, { unit: metric.unit, scale })),
    total,
  );
  const [measured, machine] = weighMachine(runs, ledgers, total);

  // What no cause explains is noise where it adds to the change, and is believed where it takes away.
  const amount = amountOf(total);
  const chance = Math.max(0, Math.sign(amount) * causes[causes.length - 1].amount);
  const ofCauses = Math.hypot(
    changes.leastChange * total.before * Math.sqrt(2 / runs.length),
    ...found.map(({ sampling }) => sampling),
  );
  const noise = Math.max(chance + ofCauses, found.length ? 0 : total.noise);
  const seen = Math.abs(amount) <= noise ? 'same' : amount > 0 ? 'slower' : 'faster';

  const damage = findDamage(comparison, query, basis.measure === 'metric' && !query.focus);
  const amounts = ledgers.map(({ bookings }, run) => sumOf(bookings, ({ worked }) => worked) / runs[run].factor);
  const mayBeEmpty = !!query.focus && amounts.some(Boolean);
  const doubts = damage.length
    ? damage
    : [
        ...runs.flatMap(({ name }, run) => (amounts[run] || mayBeEmpty ? [] : `${name}: It has nothing to measure.`)),
        ...findUnlikeWork(comparison, query, basis, ledgers, seen !== 'same' || found.length > 0),
        ...(seen === 'same'
          ? findThinRuns(comparison, amounts)
          : findUnseenQueue(comparison, ledgers, seen === 'slower')),
        ...(seen !== 'slower' && basis.work === 'same' ? findGrownRest(comparison, ledgers, total) : []),
      ];
  const outcome = doubts.length ? 'unclear' : seen;
  const labels = {
    elapsed: `elapsed time${ledgers.some(({ crowding }) => crowding > least.minorShare) ? ' less waits for a core' : ''}`,
    threads: basis.work === 'counted' ? 'time' : 'time working or held up',
    metric: measureLabel(metric, query.state).toLowerCase(),
  };
  const label = labels[metric.unit === 'milliseconds' ? basis.measure : 'metric'];
  return {
    outcome,
    change: { label, unit: metric.unit, scale, ...measured, machine: machine.amount, noise },
    causes: damage.length
      ? []
      : causes.toSpliced(-1, 0, ...(Math.abs(machine.amount) > 1e-6 * total.before ? [machine] : [])),
    doubts,
    warnings: [
      ...notices.flatMap(({ code, message }) => (code === 'pool-queue' || code === 'samplers-differ' ? message : [])),
      ...listBlindSpots(comparison, basis, ledgers, found, total, outcome === 'same'),
    ],
  };
});
