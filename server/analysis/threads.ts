import type { ThreadList } from '../contract/schemas/summary.ts';
import type { Page } from '../contract/schemas/views.ts';
import type { Profile, Thread } from '../profile/profile.ts';

export const recordedThreadName = ({ id, name }: Thread): string => name || `Thread ${id}`;

export function threadsOf(profile: Profile, { offset, limit }: Page): ThreadList {
  const rows = profile.threads.map((each) => ({ id: each.id, name: recordedThreadName(each), total: 0 }));
  const { thread, weight } = profile.metrics.time;
  for (let row = 0; row < thread.length; row++) rows[thread[row]].total += weight[row];
  const active = rows.filter((row) => row.total > 0).sort((a, b) => b.total - a.total);
  return { rowCount: active.length, rows: active.slice(offset, offset + limit) };
}
