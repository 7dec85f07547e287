import { formatMs, formatShare, formatValue, plural } from './format.ts';
import type { CaseFile, CaseFinding, Step } from './schemas/case.ts';

export const caseExtension = 'case.zip';
export const mayBeRest = 'Not counted, since it may be rest:';
export const standsStill = 'Not seen to move, as is normal if it waits for work:';

export function describeStep({
  capture,
  adds = [],
  durationMs = 0,
  endedAfterMs,
  fired,
}: Pick<Step, 'capture' | 'adds' | 'durationMs' | 'endedAfterMs' | 'fired'>): string {
  if (capture !== 'recording') return capture === 'heap' ? 'A heap snapshot' : 'The stacks';
  if (fired) return `A recording around this moment: ${fired}`;
  return `A recording of ${formatMs(endedAfterMs ?? durationMs)}${adds.length ? `, with ${adds.join(' and ')}` : ''}`;
}

export function describeImpact({ kind, impact: { amount, unit, share }, consequences }: CaseFinding): string {
  if (unit !== 'milliseconds' && unit !== 'bytes')
    return kind === 'errors'
      ? plural(amount, 'request')
      : `${plural(amount, 'thread')} or ${amount === 1 ? 'call' : 'calls'}`;
  const bytes = kind === 'native-growth' || kind === 'pinned' ? 'its memory' : 'its heap';
  const effects = unit === 'milliseconds' && consequences.length ? ' with its effects' : '';
  return `${formatValue(amount, unit)}${effects}, ${formatShare(share)} of ${unit === 'bytes' ? bytes : 'the time that it worked or was held up'}`;
}

/** For a case without a certain finding. */
export function describeNoCause({ findings, steps, check, unseen }: CaseFile): string {
  if (findings.length) return 'No cause is certain. This is the likeliest:';
  if (check?.outcome === 'unclear') return 'No cause showed itself this time.';
  const ofChildren = unseen.find((text) => text.startsWith('Its child processes did'));
  if (ofChildren) return `The work is done elsewhere. ${ofChildren}`;
  const standing = unseen.find((text) => text.startsWith(standsStill));
  if (standing)
    return `Nothing is slow, but this never moved, and hangs unless it waits for work:${standing.slice(standsStill.length)}`;
  // Without requests, nothing tells a worker's rest from a pace that is too slow.
  const rest = unseen.find((text) => text.startsWith(mayBeRest));
  if (rest && !steps.some(({ routes }) => routes?.length))
    return `Nothing is wrong, if this is meant:${rest.slice(mayBeRest.length)}`;
  return steps.some(({ skipped }) => skipped)
    ? 'Nothing is wrong in what could be seen.'
    : 'Nothing is wrong: it looks healthy at this load.';
}
