import { formatShare, formatValue } from '../../../contract/format.ts';
import { defaultQuery } from '../../../contract/query.ts';
import { ioRoles, Role } from '../../../dotnet/frame-roles.ts';
import { FunctionKind } from '../../../model/dataset.ts';
import { isBiased } from '../../../model/sampler.ts';
import type { FilteredProfile } from '../../select/filters/filtered-profile.ts';
import type { Methods } from '../../select/methods/methods.ts';
import { classifyFrames } from '../../select/methods/roles.ts';
import { isRunning } from '../../derive/states/activity.ts';
import { hasBurst } from '../../derive/states/bursts.ts';
import { stateTotals } from '../../derive/states/totals.ts';
import { largestAt } from '../../support/sums.ts';
import { scopedTotals } from '../../views/tables/hotspots.ts';
import { allowForBias } from '../bias.ts';
import { chargeToUserCode, findCulprit, findRows, type Culprit } from '../blame.ts';
import { breakDownTime, findDoubt } from '../doubts.ts';
import type { Evidence, Ranked, Rule } from '../evidence.ts';

const leastShare = 0.3;
const runtimeWork = ['[Garbage collection]', '[JIT compiler]'];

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

/** Collecting and compiling are the runtime's work, whichever method happened to set them off. */
const isLibrary = ({ functions: { kind, name } }: Methods, fn: number): boolean =>
  kind[fn] === FunctionKind.native && !runtimeWork.includes(name[fn]);

/** Native libraries and the kernel work for the method that called them, so their weight becomes its own. */
function withNativeAsOwn(profile: FilteredProfile): FilteredProfile {
  const { parent, fn } = profile.tree;
  if (!profile.methods.functions.kind.includes(FunctionKind.native)) return profile;
  const exclusive = profile.exclusive.slice();
  for (let node = fn.length - 1; node > 0; node--) {
    if (!isLibrary(profile.methods, fn[node])) continue;
    exclusive[parent[node]] += exclusive[node];
    exclusive[node] = 0;
  }
  return { ...profile, exclusive };
}

/** The native frame that has most of a method's weight, if one has. */
function findMainLibrary(
  { tree: { parent, fn }, exclusive, methods }: FilteredProfile,
  method: Culprit,
): string | undefined {
  const sums = new Float64Array(methods.count);
  const isBeneath = new Uint8Array(fn.length);
  for (let node = 1; node < fn.length; node++) {
    if (!isLibrary(methods, fn[node]) || !(isBeneath[parent[node]] || fn[parent[node]] === method.fn)) continue;
    isBeneath[node] = 1;
    sums[fn[node]] += exclusive[node];
  }
  const library = largestAt(sums);
  return sums[library] > method.value / 2 ? methods.labelOf(library) : undefined;
}

function describeWork(running: FilteredProfile, owner: Culprit): string {
  const { name } = running.methods.functions;
  const frame = runtimeWork.find(
    (each) => name.includes(each) && chargeToUserCode(running, (fn) => name[fn] === each)[owner.fn] > owner.value / 2,
  );
  return frame ? `${frame}, which it sets off` : 'itself, its lambdas and the framework code that it calls';
}

function findDominant(evidence: Evidence): (Ranked & { subject: number; weight: number }) | undefined {
  const running = withNativeAsOwn(evidence.running);
  const total = running.inclusive[0];
  const amount = (value: number): string =>
    `${formatShare(value / total)} of the ${running.metric.hasStates ? 'running time' : running.metric.label.toLowerCase()} (${formatValue(value, running.metric.unit)})`;
  const { exclusive, inclusive } = scopedTotals(running, defaultQuery);
  const kind = 'dominant-method';

  const hottest = findCulprit(running, exclusive);
  const roles = hottest ? classifyFrames(evidence.dataset)[hottest.fn] : 0;
  // Time that is burnt inside a wait is a finding of its own.
  if (hottest && hottest.value >= total * leastShare && roles & (Role.wait | Role.spins) && !(roles & ioRoles))
    return undefined;
  const charged = chargeToUserCode(running);
  // Under the runtime's sampler any own time may be collected, so it is given only for a method of the user's that has little else.
  const isNamed = ({ fn, value }: Culprit): boolean =>
    !isBiased(evidence.dataset) || (running.isUser[fn] === 1 && charged[fn] - value < total * leastShare);
  if (hottest && hottest.value >= total * leastShare && isNamed(hottest)) {
    const library = findMainLibrary(evidence.running, hottest);
    const title = `${hottest.label} takes ${amount(hottest.value)}${library ? `, mostly in ${library}` : ''}`;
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
        title: `${title}, ${library ? 'and ' : ''}${under} of it under ${caller.label}`,
        subject: caller.fn,
        // A bottom-up graph starts from own time, which a native frame takes away.
        link: library
          ? { focus: caller.key, selected: hottest.key }
          : { direction: 'bottom-up', path: [hottest.key], selected: caller.key },
      };
    }
  }

  const owner = findCulprit(running, charged);
  if (!owner || owner.value < total * 0.5) return undefined;
  return {
    kind,
    title: `${owner.label} takes ${amount(inclusive[owner.fn])}, mostly in ${describeWork(running, owner)}`,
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
  const doubt = findDoubt(evidence, time);
  if (!doubt) {
    const { rows, owners, running } = evidence;
    const own = findRows(
      evidence,
      (row) => isRunning(rows.activity[row]) && owners.method[rows.node[row]] === finding.subject,
    );
    return allowForBias(evidence, finding, own, leastShare * running.inclusive[0]);
  }
  return {
    ...finding,
    title: `${finding.title}. ${doubt.reason}`,
    advice: doubt.advice,
    isUncertain: true,
    severity: (finding.severity * time.running) / (time.running + time.unknownOfThreads),
  };
};
