// The stacks show what waits, and a recording what moves. Neither alone tells a hang that has no cycle from rest.
import { awaitMetric } from '../analysis/derive/awaits/follow-awaits.ts';
import { isRunning } from '../analysis/derive/states/activity.ts';
import { inferActivities } from '../analysis/derive/states/infer.ts';
import { sumSubtrees } from '../analysis/select/filters/filtered-profile.ts';
import { methodsOf } from '../analysis/select/methods/methods.ts';
import { markUserCode } from '../analysis/select/methods/user-code.ts';
import { summarizeStacks } from '../analysis/views/stacks/stacks.ts';
import { plural } from '../contract/format.ts';
import type { Place } from '../contract/place.ts';
import { defaultQuery } from '../contract/query.ts';
import type { CaseFinding } from '../contract/schemas/case.ts';
import { describeChain, waitLabels } from '../contract/stack-wording.ts';
import { isWebSocketFrame, servesStream } from '../dotnet/awaited.ts';
import { findMetric, timeRows, type Dataset } from '../model/dataset.ts';
import type { Seen } from './case.ts';

/** Calls or threads in one of the user's methods, whose wait no timer ends. */
export interface Waiter extends Place {
  method: string;
  text: string;
  count: number;
  share: number;
  role: 'request' | 'call' | 'thread';
}

export function listWaiters(dataset: Dataset): Waiter[] {
  const { awaiting, groups, threadCount, callCount } = summarizeStacks(dataset, defaultQuery);
  const waiter = (
    { method = '', file, line }: Place & { method?: string },
    count: number,
    text: string,
    role: Waiter['role'],
  ): Waiter => ({ method, file, line, count, text, role, share: count / (threadCount + callCount) });
  return [
    ...awaiting
      .filter(
        ({ hasUserCode, state, awaits }) =>
          hasUserCode && state === 'pending' && !/^Task\.(Delay|When)|Timer$/.test(awaits),
      )
      .filter(({ frames }) => !frames.some(({ name }) => isWebSocketFrame(name) || servesStream(name)))
      .map((chain) => waiter(chain, chain.count, describeChain(chain), chain.isRequest ? 'request' : 'call')),
    ...groups
      .filter(
        ({ state, hasTimeout, frames }) =>
          (state === 'io' || state === 'waiting') && !hasTimeout && frames.some(({ origin }) => origin === 'user'),
      )
      .filter(({ wait }) => wait?.waitsFor.kind !== 'emptyChannel')
      .map((group) =>
        waiter(
          group,
          group.threadCount,
          `${plural(group.threadCount, 'thread')} in ${group.method}, ${waitLabels[group.state]}`,
          'thread',
        ),
      ),
  ];
}

/** The user's methods that ran or began an await. */
export function listMoved(dataset: Dataset): string[] {
  const { tree } = dataset;
  const [{ node, asyncNode = node }, activities] = [timeRows(dataset), inferActivities(dataset)];
  const own = new Float64Array(tree.fn.length);
  asyncNode.forEach((stack, row) => (own[stack] += Number(isRunning(activities[row]))));
  for (const stack of findMetric(dataset, awaitMetric.id)?.rows.node ?? []) own[stack]++;
  const [sums, isUser] = [sumSubtrees(tree, own), markUserCode(dataset, defaultQuery)];
  return [...new Set(tree.fn.filter((fn, each) => sums[each] && isUser[fn]))].map((fn) =>
    methodsOf(dataset).labelOf(fn),
  );
}

const withWaiters = (seen: Seen[]): Seen[] => seen.filter(({ waiters }) => waiters);
export const movedIn = (seen: Seen[]): Set<string> => new Set(seen.flatMap(({ moved = [] }) => moved));

/** Those that stood at one place at every look, and that no recording saw move. */
export function findStanding(seen: Seen[]): Waiter[] {
  const [looks, moved] = [withWaiters(seen).map(({ waiters = [] }) => waiters), movedIn(seen)];
  return (looks.at(-1) ?? []).filter(
    ({ method, line }) =>
      !moved.has(method) && looks.every((look) => look.some((each) => each.method === method && each.line === line)),
  );
}

/** A request that stands still has no answer. Other work may wait for more to do, and is suspected only if nothing else moves, or work is refused. */
export function findStandstill(seen: Seen[], isRefusing: boolean): CaseFinding[] {
  const [looks, standing] = [withWaiters(seen), findStanding(seen)];
  const requests = looks.length > 1 ? standing.filter(({ role }) => role === 'request') : [];
  const isIdle = !movedIn(seen).size;
  const suspects =
    requests.length || !(isIdle || isRefusing) ? requests : standing.toSorted((a, b) => b.count - a.count);
  const [first, others] = [suspects.at(0), suspects.slice(1)];
  const snapshot = looks.at(-1)?.step.file;
  if (!first || !snapshot) return [];
  const [kind, query] = ['pending-work', 'view=stacks'] as const;
  const { method, file, line, count: amount, share, text } = first;
  return [
    {
      ...{ kind, method, file, line, snapshot, query, isUncertain: true, impact: { amount, unit: 'count', share } },
      title: `${requests.length ? 'Requests stand still' : !isIdle ? 'Work stands still' : 'None of your code was seen to run'}: ${text}`,
      advice: `That is normal ${requests.length ? 'for a long poll' : 'if it waits for work'}. Otherwise it hangs there.`,
      consequences: others.slice(0, 3).map((each) => ({ kind, title: `Also ${each.text}`, query })),
    },
  ];
}
