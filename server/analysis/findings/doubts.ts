import { howToFindOut } from '../../contract/states.ts';
import { ioRoles, Role } from '../../dotnet/frame-roles.ts';
import { SampleType, timeRows } from '../../model/dataset.ts';
import { isExact } from '../../model/sampler.ts';
import { classifyFrames } from '../select/methods/roles.ts';
import { hasLostName } from '../select/methods/unnamed.ts';
import { Activity, isRunning } from '../derive/states/activity.ts';
import { gcPausesOf } from '../derive/states/overlap.ts';
import { hasReliableSampleTypes } from '../derive/states/sample-types.ts';
import { findRows, weightOf } from './blame.ts';
import type { Evidence } from './evidence.ts';

/** The time of one of the user's methods, with the framework code that it calls. */
interface TimeBreakdown {
  running: number;
  /** Parts of `running`: in frames without a name, in what may have been waits, and during GC pauses. */
  unnamed: number;
  native: number;
  paused: number;
  preempted: number;
  /** Anywhere on the threads that ran it. */
  unknownOfThreads: number;
}

export function breakDownTime(evidence: Evidence, owner: number): TimeBreakdown {
  const { dataset, rows, owners, running } = evidence;
  const { sampleType, startMs } = timeRows(dataset);
  const pauses = gcPausesOf(dataset);
  // Elsewhere nearly every sample is called external, and a stack that never moves has been set apart already.
  const isExternalEvidence = hasReliableSampleTypes(dataset);
  const roles = classifyFrames(dataset);
  const sums = { running: 0, unnamed: 0, native: 0, paused: 0, preempted: 0 };
  const threads = new Set<number>();
  for (let row = 0; row < rows.node.length; row++) {
    const [node, weight] = [rows.node[row], rows.weight[row]];
    if (owners.method[node] !== owner) continue;
    if (rows.activity[row] === Activity.preempted) sums.preempted += weight;
    if (!isRunning(rows.activity[row])) continue;
    threads.add(rows.thread[row]);
    sums.running += weight;
    if (hasLostName(dataset.tree, running, owners.leaf[node])) sums.unnamed += weight;
    if (startMs) sums.paused += pauses.within(startMs[row], weight);
    const mayBeWait = isExternalEvidence
      ? sampleType?.[row] === SampleType.external
      : roles[dataset.tree.fn[node]] & Role.opaque || owners.roles[node] & ioRoles;
    if (rows.activity[row] === Activity.presumedRunning && mayBeWait) sums.native += weight;
  }
  const unknown = findRows(evidence, (row) => rows.activity[row] === Activity.unknown && threads.has(rows.thread[row]));
  return { ...sums, unknownOfThreads: weightOf(evidence, unknown) };
}

/** Why a method that has much of the running time may still not be the cause. */
export function findDoubt(
  { dataset, running }: Evidence,
  time: TimeBreakdown,
): { reason: string; advice?: string } | undefined {
  // Such a sampler sees a thread only while it runs, and sees collections too.
  if (isExact(dataset)) return undefined;
  // No sample is taken during a collection, so its time goes to whatever was sampled next to it.
  if (time.paused > time.running / 2)
    return { reason: 'Most of that is pauses for collections, which it may not have caused' };
  // A thread is sampled where it lost its core, and that is often just after it woke another.
  if (time.preempted > 3 * time.running && time.running < 0.6 * running.inclusive[0])
    return { reason: 'It mostly waited for a core, so this may only be where it was interrupted' };
  if (time.native > time.running / 2)
    return { reason: 'Most of that is in native code, so it may be waiting', advice: howToFindOut };
  if (time.unknownOfThreads > 2 * time.running)
    return { reason: 'Its threads have far more unknown time, so the cause may lie there', advice: howToFindOut };
  return undefined;
}
