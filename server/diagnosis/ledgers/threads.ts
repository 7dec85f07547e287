import { cpuMetric } from '../../analysis/derive/clocks/apply-clocks.ts';
import { Activity, isRunning } from '../../analysis/derive/states/activity.ts';
import { inferActivities } from '../../analysis/derive/states/infer.ts';
import { reportedWaits } from '../../analysis/derive/states/overlap.ts';
import { hasReliableSampleTypes } from '../../analysis/derive/states/sample-types.ts';
import { Context, holdsUpWork, knownWait, readStackContexts } from '../../analysis/derive/states/stack-context.ts';
import { Selection } from '../../analysis/select/filters/selection.ts';
import { classifyFrames } from '../../analysis/select/methods/roles.ts';
import { markStacks } from '../../analysis/select/tree/mark-stacks.ts';
import { isPoolShort } from '../../analysis/views/overview/pool-queue.ts';
import type { Query } from '../../contract/query.ts';
import type { Mechanism } from '../../contract/schemas/diagnosis.ts';
import { ioRoles, Role } from '../../dotnet/frame-roles.ts';
import { findMetric, FunctionKind, SampleType, timeRows, type Dataset } from '../../model/dataset.ts';
import { none } from '../../model/spans.ts';
import { timeMetricId } from '../../model/time-metric.ts';
import { least } from '../thresholds.ts';
import { newEntry, type Entry, type Family, type TimeLedger } from './entry.ts';
import { Zone, type UserStacks } from './user-stacks.ts';

/** The first role that a stack has decides, so the outer layers come first. */
const byRole: [roles: number, family: Family, running: Mechanism, waiting: Mechanism][] = [
  [Role.profiles, 'runtime', 'recording', 'recording'],
  [Role.logs, 'logging', 'logging', 'logging'],
  [Role.buildsRegex | Role.buildsCode, 'processor', 'compiling', 'compiling'],
  [Role.database | Role.http | Role.network, 'io', 'computing', 'dependency'],
  [Role.file, 'io', 'disk', 'disk'],
  [Role.takesLock, 'lock', 'computing', 'lock'],
  [Role.sleeps, 'sleep', 'computing', 'sleeping'],
  [Role.waitsForTask, 'task', 'computing', 'waiting'],
  [Role.throws, 'processor', 'throwing', 'waiting'],
];
const byZone: Record<number, Mechanism> = {
  [Zone.gc]: 'collecting',
  [Zone.jit]: 'compiling',
  [Zone.runtime]: 'compiling',
  [Zone.recorder]: 'recording',
};

/** By thread: since when it has stood at one place, and whether it spends the recording in one call of the user's. */
function followThreads(dataset: Dataset, { leaf, outermost }: UserStacks): { sinceMs: number; isResident: boolean }[] {
  const { node, thread, weight, startMs } = timeRows(dataset);
  const all = dataset.threads.map(() => ({ sinceMs: 0, still: 0, leaf: -1, call: 0, run: 0, longest: 0, total: 0 }));
  for (let row = 0; row < node.length; row++) {
    const [own, call] = [all[thread[row]], outermost[node[row]]];
    if (!weight[row]) continue;
    if (own.leaf !== leaf[node[row]]) [own.leaf, own.sinceMs, own.still] = [leaf[node[row]], startMs?.[row] ?? -1, 0];
    own.still += weight[row];
    own.run = (own.call === call ? own.run : 0) + weight[row];
    own.call = call;
    own.total += weight[row];
    if (call) own.longest = Math.max(own.longest, own.run);
  }
  const most = all.reduce((longest, { total }) => Math.max(longest, total), 0);
  const lasts = (amount: number): boolean => amount >= least.lastingShare * most;
  return all.map(({ sinceMs, still, longest }) => ({
    sinceMs: lasts(still) && (startMs || still >= 0.98 * most) ? sinceMs : Infinity,
    isResident: lasts(longest),
  }));
}

/** Books what each thread did, by the evidence of its own stack. */
export function bookThreads({ dataset, stacks }: TimeLedger, query: Query, book: (entry: Entry) => void): void {
  const { node, asyncNode = node, thread, weight, startMs, sampleType, request } = timeRows(dataset);
  const selection = query.measured
    ? new Selection(dataset, { ...query, metric: timeMetricId, state: 'all' })
    : undefined;
  const [activities, contexts, rolesOf] = [
    inferActivities(dataset),
    readStackContexts(dataset, query),
    classifyFrames(dataset),
  ];
  const servers = Uint8Array.from(rolesOf, (roles) => Number((roles & Role.servesRequests) !== 0));
  const [inRequest, threads] = [markStacks(dataset.tree, servers), followThreads(dataset, stacks)];
  // Where the JIT has inlined the taking of a lock, only the runtime's event tells.
  const contended = reportedWaits({
    ...dataset,
    metrics: [findMetric(dataset, 'contention') ?? dataset.metrics[0]],
  })[0];
  // A loop may keep a pool thread, unless the pool needs it.
  const isShort = isPoolShort(dataset);
  const areTypesReliable = hasReliableSampleTypes(dataset);

  for (let row = 0; row < node.length; row++) {
    const [activity, context, stack] = [activities[row], contexts[node[row]], asyncNode[row]];
    const amount = weight[row] * (selection?.shareOf(row) ?? 1);
    const [runs, zone, atMs] = [isRunning(activity), stacks.zone[stack], startMs?.[row] ?? -1];
    const isReady = activity === Activity.preempted;
    if (!amount || activity === Activity.absent) continue;
    // A parked thread that woke and found no core has no work yet.
    if (isReady ? context & knownWait && !(context & Context.spins) : !runs && !holdsUpWork(context)) continue;

    const isContended = !runs && (contended?.get(thread[row])?.within(atMs, weight[row]) ?? 0) > weight[row] / 2;
    // An awaiter that runs without waiting is throwing what it awaited.
    const passed = runs && !(context & (knownWait | Context.spins)) ? Role.waitsForTask : 0;
    const roles = (stacks.roles[stack] & ~passed) | (isContended ? Role.takesLock : 0);
    const [, family = runs ? 'processor' : 'wait', running = 'computing', waiting = 'waiting'] =
      byRole.find(([some]) => roles & some) ?? [];
    const isInWork = (context & Context.inWork) !== 0;
    const entry: Entry = {
      amount,
      mechanism: roles & Role.profiles ? 'recording' : (byZone[zone] ?? (runs ? running : waiting)),
      family:
        zone === Zone.finalizer ? 'finalizer' : zone === Zone.runtime || zone === Zone.recorder ? 'runtime' : family,
      state: runs ? 'runs' : zone === Zone.gc ? 'caused' : 'blocks',
      node: stack,
      seenAt: stack,
      thread: thread[row],
      request: request && !dataset.spans?.isStream[request[row]] ? request[row] : none,
      startMs: atMs,
      lengthMs: weight[row],
      isInWork,
    };
    if (byZone[zone] && entry.family === 'wait') entry.family = 'processor';
    if (isReady && zone !== Zone.gc) {
      if (entry.mechanism === 'recording') continue;
      const mechanism = sampleType?.[row] === SampleType.paused ? 'collecting' : 'core';
      Object.assign(entry, { mechanism, family: 'processor', state: 'caused', node: 0, request: none });
    } else if (runs) {
      // Native frames right under the pool's own loop are a wait that the JIT inlined there.
      const inlinedWait = stacks.leaf[stack] !== stack && !stacks.method[stack] ? Context.endsInWait : 0;
      if (
        entry.mechanism === 'computing' &&
        family !== 'io' &&
        context & (Context.inWait | Context.spins | inlinedWait)
      )
        entry.mechanism = 'spinning';
      if (family === 'lock' && (entry.mechanism !== 'spinning' || context & Context.mayWaitForWork))
        entry.family = 'processor';
      // Without a clock, a thread that seems to spin may as well have slept.
      if (entry.mechanism === 'spinning' && activity === Activity.presumedRunning) entry.family = 'runtime';
      const mayWait = rolesOf[dataset.tree.fn[stack]] & Role.opaque || roles & ioRoles;
      entry.isPresumed =
        activity === Activity.presumedRunning &&
        (areTypesReliable ? sampleType?.[row] === SampleType.external : !!mayWait);
    } else if (entry.state === 'blocks' && entry.family !== 'finalizer' && entry.mechanism !== 'compiling') {
      const { sinceMs, isResident } = threads[thread[row]];
      const serves =
        entry.request !== none ||
        inRequest[node[row]] === 1 ||
        (isInWork && (!isResident || (isShort && atMs < sinceMs)));
      // No consumer waits for work in a reply, a write or a lock. The wait inside Parallel.For only counts its workers again.
      const isHeldUp =
        family === 'logging' ||
        roles & (Role.database | Role.http | Role.asks) ||
        (context & Context.mayWaitForWork ? family === 'lock' && serves : family === 'lock' || serves);
      const isIndirect =
        family === 'task' && !(rolesOf[stacks.call[stack]] & Role.waitsForTask) && stacks.method[stack];
      if (activity === Activity.unknown) entry.mechanism = 'unknown';
      else if (!isHeldUp || isIndirect || entry.mechanism === 'recording') entry.state = 'rests';
      else if ((family === 'lock' || family === 'task') && atMs >= sinceMs) entry.family = 'stuck';
    }
    if (!runs && entry.mechanism === 'collecting') entry.isPaused = true;
    if (zone === Zone.unnamed) Object.assign(entry, { family: 'runtime', node: 0 });
    book(entry);
  }

  // The runtime's sampler does not see the threads without managed code, but their clocks do.
  const cpu = dataset.withoutClocks && !query.measured ? findMetric(dataset, cpuMetric.id)?.rows : undefined;
  cpu?.node.forEach((stack, row) => {
    if (dataset.tree.parent[stack] || dataset.functions.kind[dataset.tree.fn[stack]] !== FunctionKind.special) return;
    const [zone, amount] = [stacks.zone[stack], cpu.weight[row]];
    const family = zone === Zone.runtime || zone === Zone.recorder ? 'runtime' : 'processor';
    book(newEntry(stack, amount, byZone[zone] ?? 'computing', family));
  });
}
