import { formatMs } from '../../server/contract/format.ts';
import type { RequestRow, TimeSplit, Waterfall } from '../../server/contract/schemas/requests.ts';

export const formatLatency = (timeMs: number | null): string => (timeMs === null ? '–' : formatMs(timeMs));

/** A request or call without an end has no duration, and an open one only a least one. */
export const formatDuration = ({ status, durationMs }: Pick<RequestRow, 'status' | 'durationMs'>): string =>
  status === 'untimed' ? '–' : `${status === 'open' ? '> ' : ''}${formatMs(durationMs)}`;

export const statusLabels: Record<RequestRow['status'], string> = {
  ok: '',
  failed: 'failed',
  open: 'still open',
  untimed: 'end lost',
};

export const kindLabels: Record<Waterfall['rows'][number]['kind'], string> = {
  http: 'HTTP',
  database: 'Database',
  activity: 'Activity',
  await: 'Await',
  thread: 'On',
};

export const stateLabels = {
  running: 'Running',
  preempted: 'Preempted',
  blocked: 'Blocked',
  unknown: 'Unknown',
  awaiting: 'Awaiting',
};
export type RequestState = keyof typeof stateLabels;

/** The parts that add up to the latency. The wait for a core is taken out of the running part, and what may be work in native code out of the blocked one. */
export const partsOf = ({ running, preempted, blocked, unknown, awaiting }: TimeSplit): [RequestState, number][] => [
  ['running', Math.max(0, running - preempted)],
  ['preempted', preempted],
  ['blocked', Math.max(0, blocked - unknown)],
  ['unknown', unknown],
  ['awaiting', awaiting],
];

export const isOptional = (state: string): state is 'preempted' | 'unknown' =>
  state === 'preempted' || state === 'unknown';

export const legendOf = (splits: (TimeSplit | undefined)[]): [string, string][] =>
  splits.some(Boolean)
    ? Object.entries(stateLabels).filter(([state]) => !isOptional(state) || splits.some((time) => time?.[state]))
    : [];
