import { formatMs } from '../../server/contract/format.ts';

/** What a chart's horizontal axis covers. */
export interface TimeSpan {
  startMs: number;
  endMs: number;
  /** The times count from 1970, and are shown as the time of day. */
  isLive?: boolean;
}

const twoDigits = (number: number): string => String(Math.floor(number)).padStart(2, '0');

export const isShownAsClock = ({ endMs, isLive }: TimeSpan): boolean => !!isLive || endMs > 600_000;

export function formatTime(timeMs: number, span: TimeSpan): string {
  if (span.isLive) return new Date(timeMs).toLocaleTimeString(undefined, { hourCycle: 'h23' });
  if (!isShownAsClock(span)) return formatMs(timeMs);
  return `${Math.floor(timeMs / 3_600_000)}:${twoDigits((timeMs / 60_000) % 60)}:${twoDigits((timeMs / 1000) % 60)}`;
}
