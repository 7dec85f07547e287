import { keyOfQuery, type Query } from '../contract/query.ts';
import type { States } from '../contract/schemas/basics.ts';
import type { ThreadList } from '../contract/schemas/summary.ts';
import type { Page } from '../contract/schemas/views.ts';
import type { Profile } from '../profile/profile.ts';
import { recentResults } from './memo.ts';
import { Selection, unitOf } from './selection.ts';
import { threadNamesOf } from './thread-names.ts';
import { State, statesOf } from './thread-states.ts';

function sumStates(profile: Profile, query: Query): States[] {
  const selection = new Selection(profile, { ...query, metric: 'time', state: 'all', thread: [] });
  const { thread, weight } = selection.samples;
  const states = statesOf(profile, query);
  const sums = new Float64Array(profile.threads.length * 3);
  for (let row = 0; row < thread.length; row++)
    sums[thread[row] * 3 + states[row]] += weight[row] * selection.shareOf(row);
  return profile.threads.map((_, index) => ({
    running: sums[index * 3 + State.running],
    blocked: sums[index * 3 + State.blocked],
    idle: sums[index * 3 + State.idle],
  }));
}

const recentStates = recentResults<Profile, States[]>(4);

/** Each thread's time in the query's range, whichever threads are chosen. */
export const statesByThread = (profile: Profile, query: Query): States[] =>
  recentStates(profile, keyOfQuery(query, ['range', 'measured', 'mine', 'notMine']), () => sumStates(profile, query));

/** Ordered by work done. Threads that did nothing in the range are left out, unless they are chosen. */
export function threadsOf(profile: Profile, query: Query, { offset, limit }: Page): ThreadList {
  const names = threadNamesOf(profile);
  const states = statesByThread(profile, query);
  const rows = profile.threads.map(({ id }, index) => ({
    id,
    name: names[index],
    total: states[index].running,
    states: states[index],
  }));

  const selection = new Selection(profile, { ...query, thread: [] });
  const { metric } = selection;
  if (metric !== 'time') {
    const { thread, weight } = selection.samples;
    for (const row of rows) row.total = 0;
    for (let row = 0; row < thread.length; row++) rows[thread[row]].total += weight[row] * selection.shareOf(row);
  }
  const shown = rows
    .filter(
      ({ id, total, states: { running, blocked, idle } }) =>
        total + running + blocked + idle > 0 || query.thread.includes(id),
    )
    .sort((a, b) => b.total - a.total || b.states.blocked - a.states.blocked || b.states.idle - a.states.idle);
  return { metric, unit: unitOf(profile, metric), rowCount: shown.length, rows: shown.slice(offset, offset + limit) };
}
