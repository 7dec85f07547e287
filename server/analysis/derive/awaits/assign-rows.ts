import { defaultQuery } from '../../../contract/query.ts';
import type { Dataset, Metric, Samples } from '../../../model/dataset.ts';
import { none } from '../../../model/spans.ts';
import { holdsUpWork, readStackContexts } from '../states/stack-context.ts';
import { countUpTo, Groups } from '../../support/groups.ts';
import type { AsyncStacks } from './async-stacks.ts';
import { pickRows } from './order-rows.ts';

/**
 * Gives each row its request and async stack. A sample weighs the time until the next, in which its thread may serve many
 * requests, so only the moment at which it was taken counts. A row of equal samples is split where those differ.
 */
export function assignRows(dataset: Dataset, { info, rows }: Metric, stacks: AsyncStacks): Samples {
  const { node, thread, weight, count, takenAtMs, takenForMs = weight, startMs } = rows;
  const { turns, spans } = dataset;
  const routeAt = (request: number): number | undefined => spans?.name[request];
  const contexts = readStackContexts(dataset, defaultQuery);
  const turnsOf = new Groups(turns?.thread ?? new Int32Array(), dataset.threads.length);
  const requestAt = (owner: number, timeMs: number): number => {
    if (!turns) return none;
    const own = turnsOf.of(owner);
    const turn = own[countUpTo(own, turns.startMs, timeMs) - 1] as number | undefined;
    return turn !== undefined && timeMs <= turns.endMs[turn] ? turns.request[turn] : none;
  };

  const parts = { row: [], first: [], size: [], request: [], asyncNode: [], lineJoin: [] } as Record<string, number[]>;
  for (let row = 0; row < node.length; row++) {
    const samples = info.hasStates ? Math.max(1, count?.[row] ?? 1) : 1;
    // The moments after a row's first are estimates, and must not give a request the stack of an idle thread.
    const mayWork = !info.hasStates || stacks.isResumed(node[row]) || holdsUpWork(contexts[node[row]]);
    let firstRequest = none;
    for (let sample = 0; sample < (mayWork ? samples : 1); sample++) {
      const timeMs = ((takenAtMs ?? startMs)?.[row] ?? 0) + (sample && (sample * takenForMs[row]) / samples);
      const found = mayWork ? requestAt(thread[row], timeMs) : none;
      // Nor may they give it the stack of another route, which happens when the sampler was late.
      const isOtherRoute = sample > 0 && found !== none && routeAt(found) !== routeAt(firstRequest);
      const request = isOtherRoute ? none : found;
      if (sample === 0) firstRequest = request;
      const asyncNode = stacks.join(
        node[row],
        thread[row],
        timeMs,
        request,
        info.hasStates ? weight[row] / samples : 0,
      );
      const last = parts.row.length - 1;
      if (
        sample > 0 &&
        parts.request[last] === request &&
        parts.asyncNode[last] === asyncNode &&
        parts.lineJoin[last] === stacks.lineJoin
      ) {
        parts.size[last]++;
        continue;
      }
      parts.row.push(row);
      parts.first.push(sample);
      parts.size.push(mayWork ? 1 : samples);
      parts.request.push(request);
      parts.asyncNode.push(asyncNode);
      parts.lineJoin.push(stacks.lineJoin);
    }
  }

  const split = pickRows(rows, parts.row);
  parts.row.forEach((row, part) => {
    split.node[part] = stacks.copy(node[row]);
    if (!info.hasStates || !count || !split.count || !split.startMs || parts.size[part] >= count[row]) return;
    split.startMs[part] += (parts.first[part] * weight[row]) / count[row];
    split.weight[part] = (parts.size[part] * weight[row]) / count[row];
    split.count[part] = parts.size[part];
  });
  return {
    ...split,
    request: Int32Array.from(parts.request),
    asyncNode: Int32Array.from(parts.asyncNode),
    lineJoin: Int32Array.from(parts.lineJoin),
  };
}
