import { formatShare, formatValue } from '../../../contract/format.ts';
import { defaultQuery } from '../../../contract/query.ts';
import { ioRoles, Role } from '../../../dotnet/frame-roles.ts';
import type { FilteredProfile } from '../../filters/filtered-profile.ts';
import { classifyFrames } from '../../methods/roles.ts';
import { hasBurst } from '../../states/bursts.ts';
import { stateTotals } from '../../states/totals.ts';
import { scopedTotals } from '../../tables/hotspots.ts';
import { chargeToUserCode, findCulprit } from '../blame.ts';
import { breakDownTime, findDoubt } from '../doubts.ts';
import type { Evidence, Ranked, Rule } from '../evidence.ts';

/** In a program that mostly rests, or in a handful of samples, some method is always on top, and it means nothing. */
function isBusyEnough(evidence: Evidence, owner: number, weight: number): boolean {
  const { dataset, query, running, rows, owners, durationMs } = evidence;
  const { unit, counts } = running.metric;
  if (unit === 'samples') return running.inclusive[0] >= 50;
  // A program that is kept from the processor is no less busy, and is sampled no less.
  const busyMs = running.inclusive[0] + (unit === 'milliseconds' ? stateTotals(dataset, query).preempted : 0);
  if (counts === 'samples' && ((running.count?.[0] ?? 0) * busyMs) / running.inclusive[0] < 50) return false;
  if (unit !== 'milliseconds') return true;
  const isSteady = busyMs >= Math.max(50, durationMs / 4) && (busyMs * weight) / running.inclusive[0] >= durationMs / 6;
  return isSteady || hasBurst(dataset, (row) => rows.weight[row] > 0 && owners.method[rows.node[row]] === owner);
}

/** The own weight of `leaf` in the stacks that hold `caller`. */
function ownWeightUnder({ tree: { fn, end }, exclusive }: FilteredProfile, caller: number, leaf: number): number {
  let weight = 0;
  for (let node = 1, underUntil = 0; node < fn.length; node++) {
    if (fn[node] === caller) underUntil = Math.max(underUntil, end[node]);
    if (fn[node] === leaf && node < underUntil) weight += exclusive[node];
  }
  return weight;
}

function findDominant(evidence: Evidence): (Ranked & { subject: number; weight: number }) | undefined {
  const { running } = evidence;
  const total = running.inclusive[0];
  const amount = (value: number): string =>
    `${formatShare(value / total)} of the ${running.metric.hasStates ? 'running time' : running.metric.label.toLowerCase()} (${formatValue(value, running.metric.unit)})`;
  const { exclusive, inclusive } = scopedTotals(running, defaultQuery);
  const kind = 'dominant-method';

  const hottest = findCulprit(running, exclusive);
  const roles = hottest ? classifyFrames(evidence.dataset)[hottest.fn] : 0;
  // Time that is burnt inside a wait is a finding of its own.
  if (hottest && hottest.value >= total * 0.3 && roles & (Role.wait | Role.spins) && !(roles & ioRoles))
    return undefined;
  if (hottest && hottest.value >= total * 0.3) {
    const title = `${hottest.label} takes ${amount(hottest.value)}`;
    const found = { kind, weight: hottest.value, severity: (0.5 * hottest.value) / total } as const;
    if (running.isUser[hottest.fn])
      return { ...found, title, subject: hottest.fn, link: { view: 'callers', selected: hottest.key } };
    // Framework code that none of the user's calls is the runtime's housekeeping, or a library's own thread.
    const caller = findCulprit(
      running,
      chargeToUserCode(running, (fn) => fn === hottest.fn),
    );
    if (caller && caller.value >= hottest.value / 3) {
      const under = formatShare(ownWeightUnder(running, caller.fn, hottest.fn) / hottest.value);
      return {
        ...found,
        title: `${title}, ${under} of it under ${caller.label}`,
        subject: caller.fn,
        link: { direction: 'bottom-up', path: [hottest.key], selected: caller.key },
      };
    }
  }

  const owner = findCulprit(running, chargeToUserCode(running));
  if (!owner || owner.value < total * 0.5) return undefined;
  return {
    kind,
    title: `${owner.label} takes ${amount(inclusive[owner.fn])}, mostly in itself, its lambdas and the framework code that it calls`,
    subject: owner.fn,
    weight: owner.value,
    link: { selected: owner.key },
    severity: (0.5 * owner.value) / total,
  };
}

export const dominantMethod: Rule = (evidence) => {
  const finding = findDominant(evidence);
  if (!finding || !isBusyEnough(evidence, finding.subject, finding.weight)) return undefined;
  const time = breakDownTime(evidence, finding.subject);
  // A frame without a name may be any method, so its caller is not to blame.
  if (time.unnamed > time.running / 2) return undefined;
  const doubt = findDoubt(time, evidence.running.inclusive[0]);
  if (!doubt) return finding;
  return {
    ...finding,
    title: `${finding.title}. ${doubt.reason}`,
    advice: doubt.advice,
    isUncertain: true,
    severity: (finding.severity * time.running) / (time.running + time.unknownOfThreads),
  };
};
