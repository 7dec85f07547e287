import { notice } from '../../../../contract/notices.ts';
import type { SampleTransform } from './restriction.ts';

const keyOf = (tag: string): string => tag.split('=')[0];

export const keepTags: SampleTransform = ({ tagSets = [] }, { rows }, { tag: wanted }) => {
  if (!wanted.length) return {};
  const unmatched = wanted.filter((tag) => !tagSets.some((tags) => tags.includes(tag)));
  const choices = wanted.map((tag) => wanted.filter((other) => keyOf(other) === keyOf(tag)));
  const isKept = Uint8Array.from(tagSets, (tags) =>
    Number(choices.every((any) => any.some((tag) => tags.includes(tag)))),
  );
  return {
    test: { column: rows.tagSet ?? rows.thread, isKept: rows.tagSet ? isKept : new Uint8Array() },
    notices: unmatched.map((tag) => notice('no-tag', `No sample of this snapshot has the label ${tag}.`, { tag })),
  };
};
