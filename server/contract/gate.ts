import type { Notice } from './notices.ts';
import type { Unit } from './format.ts';
import type { Query } from './query.ts';
import type { Method } from './schemas/basics.ts';

export interface Growth {
  before: number;
  after: number;
  /** The growth that chance alone could produce. */
  noise: number;
  isRegression: boolean;
}

export interface GateResult {
  verdict: 'pass' | 'fail' | 'inconclusive';
  unit: Unit;
  /** Shares, where the runs' units differ. */
  scale: Query['scale'];
  total: Growth;
  /** Those that matter, by inclusive value; the one whose own value grew most comes first. */
  methods: (Growth & { method: Method })[];
  /** Why the data cannot settle the question. */
  doubts: string[];
  /** Filters that apply to no side. */
  notices: Notice[];
}
