import { notice } from '../../../../contract/notices.ts';
import type { SampleTransform } from './restriction.ts';

export const keepThreads: SampleTransform = ({ threads }, { rows }, query) => {
  if (!query.thread.length) return {};
  const unmatched = new Set(query.thread);
  const isKept = Uint8Array.from(threads, ({ id }) => Number(unmatched.delete(id)));
  return {
    test: { column: rows.thread, isKept },
    notices: [...unmatched].map((thread) => notice('no-thread', `This snapshot has no thread ${thread}.`, { thread })),
  };
};
