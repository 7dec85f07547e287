import { formatCount, formatMs, formatShare, shareOf } from './format.ts';
import type { CallRow, Requests, RouteChanges, RouteDetails, RouteRow } from './schemas/requests.ts';

// The cells of routes and calls, for the tables of commands and reports.

const latencyCell = (timeMs: number | null | undefined): string =>
  typeof timeMs === 'number' ? formatMs(timeMs) : '-';

export const formatPerRequest = (count: number): string => String(Number(count.toFixed(count < 1 ? 2 : 1)));

export const routeHeader = [
  'Count',
  'Errors',
  'Open',
  'p50',
  'p95',
  'p99',
  'Max',
  'Total',
  'Running',
  'Blocked',
  'Awaiting',
];

export function routeCells({ count, errors, open, p50, p95, p99, max, total, time }: RouteRow): string[] {
  const parts = [time?.running, time?.blocked, time?.awaiting];
  return [
    ...[count, errors, open].map(formatCount),
    ...[p50, p95, p99, max, total].map(latencyCell),
    ...parts.map((part) => (part === undefined ? '-' : formatShare(shareOf(part, total)))),
  ];
}

export const describeUnattributed = ({ running, awaiting }: NonNullable<Requests['unattributed']>): string =>
  `${formatShare(running)} of the running time is in no request, and ${formatShare(awaiting)} of the awaiting is unattributed.`;

export const callHeader = ['Per request', 'Each', 'Total'];

export const callCells = ({ perRequest, each, total }: CallRow): string[] => [
  formatPerRequest(perRequest),
  latencyCell(each),
  formatMs(total),
];

export function describeCause({ state, method, awaited, isRecording }: RouteDetails['causes'][number]): string {
  return [state, awaited, `in ${method?.label ?? (isRecording ? 'the recording itself' : 'framework code')}`]
    .filter(Boolean)
    .join(' ');
}

export const routeChangeHeader = ['Count', 'Errors', 'p50', 'p95', 'p99', 'Calls per request'];

export function routeChangeCells({ before, after }: RouteChanges['routes'][number]): string[] {
  const [was, is] = [before, after].map((side) =>
    side
      ? [
          formatCount(side.count),
          formatCount(side.errors),
          ...[side.p50, side.p95, side.p99].map(latencyCell),
          formatPerRequest(side.callsPerRequest),
        ]
      : routeChangeHeader.map(() => '-'),
  );
  return was.map((cell, index) => `${cell} → ${is[index]}`);
}
