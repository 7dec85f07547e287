import { formatMs, formatShare, plural } from '../../contract/format.ts';
import { defaultQuery } from '../../contract/query.ts';
import { Role } from '../../dotnet/frame-roles.ts';
import { isEntryPoint } from '../../dotnet/method-names.ts';
import { poolWorker } from '../../dotnet/thread-roles.ts';
import { findMetric } from '../../model/dataset.ts';
import type { FilteredProfile } from '../filters/filtered-profile.ts';
import { classifyFrames } from '../methods/roles.ts';
import { scopedTotals } from '../tables/hotspots.ts';
import { nameThreads } from '../threads/names.ts';
import { chargeToUserCode, filterWith, findCulprit, type Culprit, type Evidence, type Rule } from './evidence.ts';

/** The user's method that is blocked longest in a direct call of this role. A wait inside Parallel.For is not one. */
function longestBlocked(
  evidence: Evidence,
  role: number,
  isSuspect: (profile: FilteredProfile, wait: number) => boolean = () => true,
): Culprit | undefined {
  const roles = classifyFrames(evidence.dataset);
  if (evidence.running.metric.unit !== 'milliseconds' || !roles.some((each) => each & role)) return undefined;
  const profile = filterWith(evidence, { metric: 'time', state: 'blocked' });
  const { fn, parent, end } = profile.tree;
  const blocked = new Float64Array(profile.methods.count);
  for (let node = 1; node < fn.length; node++) {
    const caller = fn[parent[node]];
    if (!(roles[fn[node]] & role) || !profile.isUser[caller] || !isSuspect(profile, node)) continue;
    // User code further down, in a task that the wait ran in line, answers for its own waits.
    for (let below = node; below < end[node]; below = profile.isUser[fn[below]] ? end[below] : below + 1) {
      if (!profile.isUser[fn[below]]) blocked[caller] += profile.exclusive[below];
    }
  }
  return findCulprit(profile, blocked);
}

/** A wait's share of itself and all work together; undefined when it is too short to matter. */
function weightOfWait({ running, durationMs }: Evidence, waitMs: number): number | undefined {
  const share = waitMs / (waitMs + running.inclusive[0]);
  return waitMs >= Math.max(20, durationMs / 10) && share >= 0.1 ? share : undefined;
}

const comparedWithWork = ({ running }: Evidence): string =>
  running.inclusive[0] > 0 ? `, against ${formatMs(running.inclusive[0])} of running time in all` : '';

/** The main thread has to wait for the program's tasks: in Main itself, or in one call that lasts most of the run. */
function waitsForProgram({ tree, methods, inclusive }: FilteredProfile, wait: number, durationMs: number): boolean {
  const lastsMostOfRun = inclusive[wait] >= durationMs * 0.75;
  for (let node = tree.parent[wait]; node > 0; node = lastsMostOfRun ? tree.parent[node] : 0) {
    if (isEntryPoint(methods.functions.name[tree.fn[node]])) return true;
  }
  return false;
}

export const syncOverAsync: Rule = (evidence) => {
  const blocker = longestBlocked(
    evidence,
    Role.waitsForTask,
    (profile, wait) => !waitsForProgram(profile, wait, evidence.durationMs),
  );
  const share = blocker && weightOfWait(evidence, blocker.value);
  if (!blocker || !share) return undefined;
  return {
    kind: 'sync-over-async',
    title: `Sync over async: ${blocker.label} blocks on tasks for ${formatMs(blocker.value)}${comparedWithWork(evidence)}`,
    advice: 'Use await in place of .Result, .Wait() or GetResult(), so that the thread is free meanwhile.',
    link: { state: 'blocked', focus: blocker.key },
    severity: 0.3 + share,
  };
};

export const contendedLock: Rule = (evidence) => {
  const events = findMetric(evidence.dataset, 'contention') && filterWith(evidence, { metric: 'contention' });
  const sources = [
    { waiter: events && findCulprit(events, chargeToUserCode(events)), link: { metric: 'contention' } as const },
    { waiter: longestBlocked(evidence, Role.takesLock), link: { state: 'blocked' } as const },
  ];
  for (const { waiter, link } of sources) {
    const share = waiter && weightOfWait(evidence, waiter.value);
    if (!waiter || !share) continue;
    // A thread that waits once and never gets to work is parked on the lock rather than competing for it.
    const isCompeting =
      (events?.count?.[0] ?? 0) >= 10 ||
      scopedTotals(evidence.running, defaultQuery).inclusive[waiter.fn] > waiter.value / 50;
    return {
      kind: 'lock',
      title: `Contended lock: ${waiter.label} waits ${formatMs(waiter.value)} to enter it, ${formatShare(share)} of the time spent there or working`,
      advice: 'Hold the lock for less time, split it, or use a concurrent collection.',
      link: { ...link, focus: waiter.key },
      severity: isCompeting ? 0.3 + share : share / 4,
    };
  }
  return undefined;
};

export const starvation: Rule = (evidence) => {
  const { threadPool } = evidence.runtime;
  if (!threadPool.starvations) return undefined;
  const names = nameThreads(evidence.dataset);
  const thread = evidence.dataset.threads.filter((_, index) => names[index] === poolWorker).map(({ id }) => id);
  const blocked = filterWith(evidence, { metric: 'time', state: 'blocked', thread });
  const holder = thread.length ? findCulprit(blocked, chargeToUserCode(blocked)) : undefined;
  return {
    kind: 'starvation',
    title: `The thread pool starved ${plural(threadPool.starvations, 'time')}, and grew to ${plural(threadPool.mostThreads, 'thread')}${holder ? `; ${holder.label} blocks pool threads for ${formatMs(holder.value)}` : ''}`,
    advice:
      'Work queued while every pool thread was taken: await where they now block, and give long work a thread of its own.',
    link: holder ? { state: 'blocked', focus: holder.key } : { view: 'runtime' },
    severity: 0.35,
  };
};
