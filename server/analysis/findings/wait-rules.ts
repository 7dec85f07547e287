import { formatMs, formatShare, plural } from '../../contract/format.ts';
import { defaultQuery } from '../../contract/query.ts';
import { isEntryPoint } from '../../profile/method-names.ts';
import { Role, rolesOf } from '../frame-rules.ts';
import { scopedTotals } from '../hotspots.ts';
import { poolWorker, threadNamesOf } from '../thread-names.ts';
import type { View } from '../view.ts';
import { chargeToUserCode, culpritOf, viewWith, type Culprit, type Evidence, type Rule } from './evidence.ts';

/** The user's method that is blocked longest in a direct call of this role. A wait inside Parallel.For is not one. */
function longestBlocked(
  evidence: Evidence,
  role: number,
  isSuspect: (view: View, wait: number) => boolean = () => true,
): Culprit | undefined {
  const roles = rolesOf(evidence.profile);
  if (evidence.running.unit !== 'milliseconds' || !roles.some((each) => each & role)) return undefined;
  const view = viewWith(evidence, { metric: 'time', state: 'blocked' });
  const { fn, parent, end } = view.tree;
  const blocked = new Float64Array(view.methods.count);
  for (let node = 1; node < fn.length; node++) {
    const caller = fn[parent[node]];
    if (!(roles[fn[node]] & role) || !view.isUser[caller] || !isSuspect(view, node)) continue;
    // User code further down, in a task that the wait ran in line, answers for its own waits.
    for (let below = node; below < end[node]; below = view.isUser[fn[below]] ? end[below] : below + 1) {
      if (!view.isUser[fn[below]]) blocked[caller] += view.exclusive[below];
    }
  }
  return culpritOf(view, blocked);
}

/** A wait's share of itself and all work together; undefined when it is too short to matter. */
function weightOfWait({ running, durationMs }: Evidence, waitMs: number): number | undefined {
  const share = waitMs / (waitMs + running.inclusive[0]);
  return waitMs >= Math.max(20, durationMs / 10) && share >= 0.1 ? share : undefined;
}

const comparedWithWork = ({ running }: Evidence): string =>
  running.inclusive[0] > 0 ? `, against ${formatMs(running.inclusive[0])} of running time in all` : '';

/** The main thread has to wait for the program's tasks: in Main itself, or in one call that lasts most of the run. */
function waitsForProgram({ tree, methods, inclusive }: View, wait: number, durationMs: number): boolean {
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
    (view, wait) => !waitsForProgram(view, wait, evidence.durationMs),
  );
  const share = blocker && weightOfWait(evidence, blocker.value);
  if (!blocker || !share) return undefined;
  return {
    kind: 'sync-over-async',
    title: `Sync over async: ${blocker.label} blocks on tasks for ${formatMs(blocker.value)}${comparedWithWork(evidence)}`,
    advice: 'Use await in place of .Result, .Wait() or GetResult(), so that the thread is free meanwhile.',
    view: { state: 'blocked', focus: blocker.key },
    severity: 0.3 + share,
  };
};

export const contendedLock: Rule = (evidence) => {
  const events = evidence.profile.metrics.contention && viewWith(evidence, { metric: 'contention' });
  const sources = [
    { waiter: events && culpritOf(events, chargeToUserCode(events)), view: { metric: 'contention' } as const },
    { waiter: longestBlocked(evidence, Role.takesLock), view: { state: 'blocked' } as const },
  ];
  for (const { waiter, view } of sources) {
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
      view: { ...view, focus: waiter.key },
      severity: isCompeting ? 0.3 + share : share / 4,
    };
  }
  return undefined;
};

export const starvation: Rule = (evidence) => {
  const { threadPool } = evidence.runtime;
  if (!threadPool.starvations) return undefined;
  const names = threadNamesOf(evidence.profile);
  const thread = evidence.profile.threads.filter((_, index) => names[index] === poolWorker).map(({ id }) => id);
  const blocked = viewWith(evidence, { metric: 'time', state: 'blocked', thread });
  const holder = thread.length ? culpritOf(blocked, chargeToUserCode(blocked)) : undefined;
  return {
    kind: 'starvation',
    title: `The thread pool starved ${plural(threadPool.starvations, 'time')}, and grew to ${plural(threadPool.mostThreads, 'thread')}${holder ? `; ${holder.label} blocks pool threads for ${formatMs(holder.value)}` : ''}`,
    advice:
      'Work queued while every pool thread was taken: await where they now block, and give long work a thread of its own.',
    view: holder ? { state: 'blocked', focus: holder.key } : { view: 'runtime' },
    severity: 0.35,
  };
};
