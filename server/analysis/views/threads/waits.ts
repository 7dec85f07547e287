import type { Query } from '../../../contract/query.ts';
import { Role } from '../../../dotnet/frame-roles.ts';
import { FunctionKind, type Dataset } from '../../../model/dataset.ts';
import { timeMetricId } from '../../../model/time-metric.ts';
import { selectShownSamples } from '../../select/filters/shown-samples.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import { classifyFrames } from '../../select/methods/roles.ts';
import { markUserCode } from '../../select/methods/user-code.ts';
import { Activity } from '../../derive/states/activity.ts';
import { inferActivities } from '../../derive/states/infer.ts';
import { classifyThreads, State } from '../../derive/states/states.ts';
import { firstInOrder } from '../../support/first-in-order.ts';

/** The user's method and the call that it made, or the innermost method where the stack has none of the user's. */
function describeWait(dataset: Dataset, query: Query, leaf: number): string {
  const { parent, fn } = dataset.tree;
  const methods = methodsOf(dataset);
  const isUser = markUserCode(dataset, query);
  const roles = classifyFrames(dataset);
  const named: number[] = [];
  for (let node = leaf; node > 0; node = parent[node]) {
    if (isUser[fn[node]]) return [fn[node], ...named.slice(-1)].map((each) => methods.labelOf(each)).join(' → ');
    if (methods.functions.kind[fn[node]] === FunctionKind.method && !(roles[fn[node]] & Role.opaque))
      named.push(fn[node]);
  }
  return named.length ? methods.labelOf(named[0]) : '';
}

/** Where each of these threads waited longest, in words. Blocked time goes before idle time. */
export function findLongestWaits(dataset: Dataset, query: Query, threads: number[]): Map<number, string> {
  const selection = selectShownSamples(dataset, { ...query, metric: timeMetricId, state: 'all', thread: [] });
  const { node, thread, weight } = selection.samples;
  const states = classifyThreads(dataset, query);
  const activities = inferActivities(dataset);
  const sums = new Map(threads.map((each) => [each, new Map<number, number>()]));
  for (let row = 0; row < node.length; row++) {
    const byNode = activities[row] === Activity.waiting ? sums.get(thread[row]) : undefined;
    const amount = byNode ? weight[row] * selection.shareOf(row) * (states[row] === State.blocked ? 1 : 0.01) : 0;
    if (amount > 0) byNode?.set(node[row], (byNode.get(node[row]) ?? 0) + amount);
  }
  const longest = (byNode: Map<number, number>): number =>
    firstInOrder([...byNode], 1, (a, b) => b[1] - a[1])[0]?.[0] ?? 0;
  return new Map([...sums].map(([each, byNode]) => [each, describeWait(dataset, query, longest(byNode))]));
}
