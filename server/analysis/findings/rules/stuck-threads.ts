import { plural } from '../../../contract/format.ts';
import { Role } from '../../../dotnet/frame-roles.ts';
import { timeRows } from '../../../model/dataset.ts';
import { Activity } from '../../derive/states/activity.ts';
import { Context, holdsUpWork } from '../../derive/states/stack-context.ts';
import { memoize } from '../../support/memo.ts';
import { rowsByThread } from '../../views/threads/trees.ts';
import { threadCountOf, weightOf } from '../blame.ts';
import type { Evidence, Rule } from '../evidence.ts';
import { callsDirectly } from './sync-over-async.ts';

const leastStuckMs = 1000;

/** The threads that wait at one place from early in the recording to its end, with their rows there. */
export const findStuckThreads = memoize((evidence: Evidence): Map<number, number[]> => {
  const { dataset, rows, owners, durationMs } = evidence;
  const stuck = new Map<number, number[]>();
  if (!evidence.blockedRows.length) return stuck;
  const hasTimes = timeRows(dataset).startMs !== undefined;
  const byThread = rowsByThread(rows.thread, dataset.threads.length);
  const runMs = durationMs || byThread.reduce((most, each) => Math.max(most, weightOf(evidence, [...each])), 0);
  for (const [thread, own] of byThread.entries()) {
    const last = own.findLast((row) => rows.weight[row] > 0 && (hasTimes || rows.activity[row] === Activity.waiting));
    if (last === undefined || !holdsUpWork(evidence.contexts[rows.node[last]])) continue;
    // A wait that wakes to try again moves between native frames.
    const place = owners.leaf[rows.node[last]];
    const from = own.findLastIndex((row) => rows.weight[row] > 0 && owners.leaf[rows.node[row]] !== place) + 1;
    const there = hasTimes ? [...own.subarray(from)] : [last];
    const waitMs = weightOf(
      evidence,
      there.filter((row) => rows.activity[row] === Activity.waiting),
    );
    if (waitMs >= Math.max(leastStuckMs, runMs * (hasTimes ? 0.8 : 0.98)) && waitMs >= weightOf(evidence, there) * 0.99)
      stuck.set(thread, there);
  }
  return stuck;
});

function describeThreads(evidence: Evidence, rows: number[]): { subject: string; methods: string } {
  const count = threadCountOf(evidence, rows);
  const owners = [...new Set(rows.map((row) => evidence.owners.method[evidence.rows.node[row]]))];
  const labels = owners.slice(0, 3).map((fn) => evidence.running.methods.labelOf(fn));
  return {
    subject: `${plural(count, 'thread')} never ${count === 1 ? 'moves' : 'move'}`,
    methods: labels.join(' and ') + (owners.length > labels.length ? ' and others' : ''),
  };
}

export const stuckThreads: Rule = (evidence) => {
  const { dataset, rows, contexts, owners, running, durationMs } = evidence;
  const candidates = [...findStuckThreads(evidence).values()].flat().filter((row) => {
    const node = rows.node[row];
    const fn = owners.method[node];
    return fn > 0 && !(contexts[node] & Context.mayWaitForWork) && !(owners.roles[node] & Role.sleeps);
  });
  const atLock = candidates.filter((row) => callsDirectly(evidence, row, Role.takesLock));
  const inWork = candidates.filter(
    (row) =>
      contexts[rows.node[row]] & Context.inWork &&
      owners.roles[rows.node[row]] & (Role.waitsForTask | Role.database | Role.http),
  );
  const stuck = atLock.length ? atLock : inWork;
  if (!stuck.length) return undefined;

  const { subject, methods } = describeThreads(evidence, stuck);
  const link = {
    state: 'blocked',
    thread: [...new Set(stuck.map((row) => dataset.threads[rows.thread[row]].id))].slice(0, 50),
  } as const;
  // Beside a program that is hard at work, a stuck thread is seldom what was asked about.
  const severity = running.inclusive[0] > durationMs / 4 ? 0.1 : 1.4;
  if (!atLock.length) {
    const title = `${subject}, in ${methods}: either a call has hung, or it waits on purpose`;
    return { kind: 'stuck', title, isUncertain: true, subject: owners.method[rows.node[stuck[0]]], link, severity };
  }
  return {
    kind: 'stuck',
    title: `${subject}, waiting for a lock in ${methods}`,
    advice:
      'The lock was never released meanwhile: look for locks taken in opposite orders, or a holder that is itself waiting.',
    link,
    severity,
  };
};
