import type { Change, Scale } from './format-change.ts';
import type { Unit } from './format.ts';
import type { Notice } from './notices.ts';
import type { Method } from './schemas/basics.ts';
import type { Judgement } from './schemas/comparison.ts';
import type { HeapTypes } from './schemas/heap.ts';

/** What a gate can fail on. The first is the judgement's outcome. */
export const gateMeasures = ['overall', 'running', 'blocked', 'duration', 'latency'] as const;
export type GateMeasure = (typeof gateMeasures)[number];

export interface Growth extends Change {
  isRegression: boolean;
}

/** Its medians, in milliseconds. */
export interface SlowerRoute {
  name: string;
  before: number;
  after: number;
  /** Where the added time goes. */
  mostly?: string;
}

export interface GateResult {
  verdict: 'pass' | 'fail' | 'inconclusive';
  failedOn: GateMeasure[];
  judgement: Judgement;
  unit: Unit;
  /** Shares, where the runs' units differ. */
  scale: Scale['scale'];
  /** Whether running time is by the system's clocks, which it is only if all runs have them. */
  stateSource: 'measured' | 'inferred';
  total: Growth;
  /** In milliseconds, and absent where a run is not. They decide the verdict only on request. */
  blocked?: Growth & { mostlyIn?: string };
  duration?: Growth;
  /** They decide the verdict only on request. Absent where no route has enough requests in every run. */
  slowerRoutes?: SlowerRoute[];
  /** Those that matter, by inclusive value; the one whose own value grew most comes first. */
  methods: (Growth & { method: Method })[];
  /** Which parts of the resident size differ from the last base's. It is no part of the verdict. */
  memoryChange?: string;
  /** Why the data cannot settle the question. */
  doubts: string[];
  /** Filters that apply to no side. */
  notices: Notice[];
}

export interface HeapGateResult
  extends
    Pick<GateResult, 'verdict' | 'judgement' | 'unit' | 'total' | 'doubts'>,
    Pick<HeapTypes, 'types' | 'findings' | 'warnings'> {
  /** The types of the findings that fail the gate by themselves. */
  leaking: string[];
  memoryChange?: string;
}
