import { defaultQuery, formatQuery } from '../../../contract/query.ts';
import { FunctionKind, timeRows, type Dataset } from '../../../model/dataset.ts';
import { usableMetrics } from '../../select/filters/metric.ts';
import { routesOf } from '../requests/routes.ts';
import { splitTime } from '../requests/time-split.ts';
import { summarizeStacks } from '../stacks/stacks.ts';
import { Activity, isBusy } from '../../derive/states/activity.ts';
import { hasBurst } from '../../derive/states/bursts.ts';
import { inferActivities } from '../../derive/states/infer.ts';
import { Context, holdsUpWork, knownWait, readStackContexts } from '../../derive/states/stack-context.ts';
import { largestAt, sumOf } from '../../support/sums.ts';

/** A flame graph of running time would then show the smaller part of what clients wait for. */
function requestsMostlyWait(dataset: Dataset): boolean {
  const { all } = routesOf(dataset);
  const times = all.filter(({ isStream }) => !isStream).map(({ requests }) => splitTime(dataset, requests));
  return sumOf(times, (time) => (time ? time.blocked + time.awaiting - time.running : 0)) > 0;
}

function hasSampledMethod({ metrics, tree, functions }: Dataset): boolean {
  const hasMethod = (leaf: number): boolean => {
    for (let node = leaf; node > 0; node = tree.parent[node])
      if (functions.kind[tree.fn[node]] === FunctionKind.method) return true;
    return false;
  };
  return metrics.some(({ rows }) => rows.node.some(hasMethod));
}

/** The query string that holds a snapshot's story, for when a link asks for nothing in particular. */
export function chooseOpening(dataset: Dataset, hasRuntimeEvents: boolean): string {
  if (dataset.stacks) {
    const { crash, hangs, failures, awaiting, isPoolHeldUp } = summarizeStacks(dataset, defaultQuery);
    const isHung = crash || isPoolHeldUp || failures.at(0)?.service || awaiting.some(({ holdsUp }) => holdsUp);
    return dataset.heap && !isHung && !hangs.some(({ isDeadlock, total }) => isDeadlock || total.threads)
      ? ''
      : formatQuery({ view: 'stacks' });
  }
  if (requestsMostlyWait(dataset)) return formatQuery({ view: 'requests' });
  const metrics = usableMetrics(dataset);
  // Without samples or events, the clocks have no stacks to show.
  const hasStacks = timeRows(dataset).node.length > 0 || metrics.some(({ rows }) => rows.count);
  if (!hasStacks && hasRuntimeEvents) return formatQuery({ view: 'runtime' });
  // Where no frame is a method, those that the JIT compiled are all that tells of the program.
  if (dataset.runtime?.jit.length && !hasSampledMethod(dataset)) {
    const [first, last] = [dataset.measuredMs?.at(0), dataset.measuredMs?.at(-1)];
    return formatQuery({ view: 'runtime', range: first && last ? [Math.floor(first[0]), Math.ceil(last[1])] : null });
  }
  // The findings are about those iterations, so the tables beside them should be too.
  if (dataset.measuredMs?.length && timeRows(dataset).node.length) return formatQuery({ measured: true });
  if (!metrics[0]?.info.hasStates) return '';
  const { node, thread, weight } = timeRows(dataset);
  const activities = inferActivities(dataset);
  const contexts = readStackContexts(dataset, defaultQuery);
  const threadTotals = new Float64Array(dataset.threads.length);
  const sums = { busy: 0, blocked: 0, unknown: 0 };
  for (let row = 0; row < node.length; row++) {
    const activity = activities[row];
    const context = contexts[node[row]];
    threadTotals[thread[row]] += weight[row];
    // A parked thread that woke and found no core has no work yet.
    if (activity === Activity.preempted && context & knownWait) continue;
    if (isBusy(activity)) sums.busy += weight[row];
    else if (!holdsUpWork(context) || context & Context.mayWaitForWork) continue;
    else if (activity === Activity.waiting) sums.blocked += weight[row];
    else if (activity === Activity.unknown) sums.unknown += weight[row];
  }
  // Parked threads outweigh a busy one in any program, so what counts is whether anything is busy.
  const { busy, blocked, unknown } = sums;
  if (busy >= (threadTotals[largestAt(threadTotals)] ?? 0) / 3 || Math.max(blocked, unknown) <= 3 * busy) return '';
  if (hasBurst(dataset)) return '';
  return formatQuery({ state: unknown > blocked / 2 ? 'unknown' : 'blocked' });
}
