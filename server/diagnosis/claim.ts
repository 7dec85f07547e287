import type { Query } from '../contract/query.ts';
import type { Finding } from '../contract/schemas/diagnosis.ts';
import type { Account } from './ledgers/accounts.ts';
import type { natures } from './thresholds.ts';

/** A finding before it is ranked and given its links. */
export interface Claim extends Pick<
  Finding,
  'kind' | 'title' | 'impact' | 'type' | 'root' | 'nextCapture' | 'file' | 'line'
> {
  advice?: string;
  isUncertain?: boolean;
  /** The amount is real wherever it belongs, so it ranks among the certain ones. */
  keepsRank?: boolean;
  /** It answers another question than the one that its snapshot asks. */
  isAside?: boolean;
  /** Claims that wait for the same thing have one cause. */
  waitsFor?: string;
  link: Partial<Query>;
  /** The method whose line it leads to. */
  subject?: number;
  /** That line is the one which calls this, where another has more of the time. */
  callee?: number;
  /** What its line is weighed by and leads to, if not `link`. */
  sourceLink?: Partial<Query>;
  consequences?: (Pick<Finding, 'kind' | 'title'> & { link: Partial<Query> })[];
}

export interface Verdict extends Omit<Claim, 'impact' | 'link'>, Partial<Pick<Claim, 'link'>> {
  nature: keyof typeof natures;
  /** The same account, if its cause lies deeper than its owner. */
  account?: Account;
  /** It holds up others, so that one long moment of it matters however rare. */
  stalls?: boolean;
}

/** Says what an account is, if it is of its kind. The first cause that does so has it. */
export type Cause = (account: Account) => Verdict | undefined | false;
