import { formatCount } from '../../server/contract/format.ts';
import type { EventRow } from '../../server/contract/schemas/events.ts';

/** Milliseconds to the microsecond, since neighbouring events are that close. */
export function formatEventTime(timeMs: number): string {
  const [whole, fraction] = timeMs.toFixed(3).split('.');
  return `${formatCount(Number(whole))}.${fraction}`;
}

export const threadLabel = ({ id, name }: EventRow['thread']): string => (name.endsWith(id) ? name : `${name} ${id}`);

/** Without the beginning that most providers share. */
export const shortProvider = (provider: string): string =>
  provider.replace(/^Microsoft-(Windows|DotNETCore|Diagnostics)-/, '');
