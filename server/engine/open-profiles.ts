import { LRUCache } from 'lru-cache';
import type { Profile } from '../profile/profile.ts';

/** The columns, and the views and names that queries build over them. */
function estimatedBytes({ tree, functions, metrics }: Profile): number {
  const rows = Object.values(metrics).reduce((sum, { node }) => sum + node.length, 0);
  return tree.fn.length * 140 + rows * 30 + functions.name.length * 900;
}

/** Keeps recently used profiles within a limit. Two always fit, however large, since a comparison needs them both. */
export function openProfiles(
  load: (entry: string) => Profile,
  limitBytes = 1e6 * (Number(process.env.DOTFLAME_MEMORY_MB) || 2000),
): (entry: string) => Profile {
  const profiles = new LRUCache<string, Profile>({
    maxSize: Math.ceil(limitBytes),
    sizeCalculation: (profile) => Math.max(1, Math.min(estimatedBytes(profile), Math.floor(limitBytes / 2))),
    memoMethod: (entry) => load(entry),
  });
  return (entry) => profiles.memo(entry);
}
