import type { Query } from '../../../contract/query.ts';
import type { Callers, Page } from '../../../contract/schemas/views.ts';
import { describeMethod, scopeOf, type FilteredProfile } from '../../select/filters/filtered-profile.ts';
import { groupMethods, type Groups } from '../../select/methods/groups.ts';
import { firstInOrder } from '../../support/first-in-order.ts';
import { recentResults } from '../../support/memo.ts';

export type Side = 'callers' | 'callees';

interface Neighbourhood extends Record<Side, Map<number, number>> {
  inclusive: number;
  exclusive: number;
}

/** Each call from one method to another counts once in a stack, however often recursion repeats it. */
function findNeighbours(
  { tree, inclusive, exclusive }: FilteredProfile,
  { methods, groupOf }: Groups,
  subject: number,
): Neighbourhood {
  const { parent, end } = tree;
  const fn = groupOf ? tree.fn.map((each) => groupOf[each]) : tree.fn;
  const result: Neighbourhood = { callers: new Map(), callees: new Map(), inclusive: 0, exclusive: 0 };
  const add = (side: Side, other: number, node: number): void =>
    void result[side].set(other, (result[side].get(other) ?? 0) + inclusive[node]);
  const callerCountedUntil = new Int32Array(methods.count);
  const calls: number[] = [];

  for (let node = fn.indexOf(subject), countedUntil = 0; node > 0; node = fn.indexOf(subject, node + 1)) {
    if (inclusive[node] === 0) continue;
    result.exclusive += exclusive[node];
    if (node >= countedUntil) [result.inclusive, countedUntil] = [result.inclusive + inclusive[node], end[node]];
    const caller = fn[parent[node]];
    // Calls within a group are neither into it nor out of it.
    if (node >= callerCountedUntil[caller] && !(groupOf && caller === subject)) {
      add('callers', caller, node);
      callerCountedUntil[caller] = end[node];
    }
    for (let child = node + 1; child < end[node]; child = end[child])
      if (inclusive[child] > 0 && !(groupOf && fn[child] === subject)) calls.push(child);
  }

  const calleeCountedUntil = callerCountedUntil.fill(0);
  for (const child of Int32Array.from(calls).sort()) {
    if (child < calleeCountedUntil[fn[child]]) continue;
    add('callees', fn[child], child);
    calleeCountedUntil[fn[child]] = end[child];
  }
  return result;
}

const recentNeighbours = recentResults<FilteredProfile, Neighbourhood>(2);

/** The callers or callees of the selected method or group, over the whole filtered profile. */
export function findCallers(profile: FilteredProfile, query: Query, side: Side, { offset, limit }: Page): Callers {
  const groups = groupMethods(profile, profile.methods.find(query.selected) < 0 ? query.group : 'method');
  const subject = groups.methods.find(query.selected);
  if (subject <= 0) return { ...scopeOf(profile), rowCount: 0, rows: [] };
  const {
    inclusive,
    exclusive,
    [side]: neighbours,
  } = recentNeighbours(profile, `${query.selected} ${query.group}`, () => findNeighbours(profile, groups, subject));
  return {
    ...scopeOf(profile),
    subject: { method: describeMethod(groups, subject), inclusive, exclusive },
    rowCount: neighbours.size,
    rows: firstInOrder([...neighbours], offset + limit, (a, b) => b[1] - a[1] || a[0] - b[0])
      .slice(offset)
      .map(([fn, value]) => ({ method: describeMethod(groups, fn), inclusive: value })),
  };
}
