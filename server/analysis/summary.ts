import type { Summary } from '../contract/schemas/summary.ts';
import type { Profile } from '../profile/profile.ts';
import { threadsOf } from './threads.ts';

export function summaryOf(profile: Profile): Summary {
  return {
    description: profile.description,
    threadCount: threadsOf(profile, { offset: 0, limit: 0 }).rowCount,
    warnings: profile.warnings,
  };
}
