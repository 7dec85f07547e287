import type { Query } from '../../server/contract/query.ts';
import { parseRequestKey } from '../../server/contract/request-keys.ts';

export interface SideNames {
  before: string;
  after: string;
  /** For what only one side has. */
  onlyBefore: string;
  onlyAfter: string;
  /** As in "the later side". */
  later: string;
}

const capitalized = (word: string): string => word[0].toUpperCase() + word.slice(1);

/** Two sets of requests of one snapshot are not a before and an after. */
export function sideNames({ snapshot, base, request, baseRequest }: Query): SideNames {
  if (snapshot !== base || !baseRequest)
    return { before: 'Before', after: 'After', onlyBefore: 'Vanished', onlyAfter: 'New', later: 'later' };
  const [first, second] = [baseRequest, request].map((key) => parseRequestKey(key).cohort);
  const [before, after] = first && second && first !== second ? [first, second] : ['base', 'chosen'];
  return {
    before: capitalized(before),
    after: capitalized(after),
    onlyBefore: `Only ${before}`,
    onlyAfter: `Only ${after}`,
    later: after,
  };
}
