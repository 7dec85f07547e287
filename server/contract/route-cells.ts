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

export const streamHeader = routeHeader.map((label) => (label === 'p50' ? 'Open for: p50' : label));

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

const callPartLabels = { queued: 'queued for a connection', connecting: 'connecting', body: 'reading the body' };
type CallPart = keyof typeof callPartLabels;
/** Every call spends a moment on its body, which is not worth a mention. */
const leastPartShare = 0.05;

/** As in "91% queued for a connection". It is empty where no part is noticeable. */
export const describeCallParts = (parts: Partial<Record<CallPart, number>>, totalMs: number): string =>
  Object.entries(callPartLabels)
    .map(([part, label]) => ({ label, share: shareOf(parts[part as CallPart] ?? 0, totalMs) }))
    .filter(({ share }) => share >= leastPartShare)
    .map(({ label, share }) => `${formatShare(share)} ${label}`)
    .join(', ');

export const inBrackets = (text: string): string => text && ` (${text})`;

export const describeStatusCodes = ({ statusCodes }: RouteRow): string =>
  statusCodes.map(({ code, count }) => `${code} (${formatCount(count)})`).join(', ');

/** The mean for one request. */
export const formatThreadWait = ({ queued = 0, count, open }: RouteRow): string =>
  `about ${formatMs(shareOf(queued, count + open))}`;

const notablePreemptedShare = 0.25;

/** What a route's figures do not say. */
export const remarksOn = (route: RouteRow): string[] => [
  ...(route.queued ? [`each first waited ${formatThreadWait(route)} for a thread (estimate)`] : []),
  ...(route.time && route.time.preempted > notablePreemptedShare * route.total
    ? [`${formatMs(route.time.preempted)} of its ${formatMs(route.time.running)} running is waiting for a core`]
    : []),
  ...(route.errors && route.statusCodes.length ? [`status ${describeStatusCodes(route)}`] : []),
];

export function describeCause({ state, method, awaited, isRecording }: RouteDetails['causes'][number]): string {
  return [
    state === 'preempted' ? 'waiting for a core' : state,
    awaited,
    `in ${method?.label ?? (isRecording ? 'the recording itself' : 'framework code')}`,
  ]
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
