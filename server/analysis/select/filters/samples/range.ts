import { formatMs } from '../../../../contract/format.ts';
import { notice } from '../../../../contract/notices.ts';
import type { SampleTransform } from './restriction.ts';

export const keepRange: SampleTransform = ({ description: { durationMs } }, { rows }, { range }) => {
  if (!range) return {};
  if (!rows.startMs)
    return { notices: [notice('no-times', 'This snapshot has no times, so a time range does not apply.')] };
  if (!durationMs || range[0] <= durationMs) return { windows: [range] };
  const message = `This snapshot ends at ${formatMs(durationMs)}, before the time range begins.`;
  return { windows: [range], notices: [notice('range-after-end', message, { durationMs })] };
};
