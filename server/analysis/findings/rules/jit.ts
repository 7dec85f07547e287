import { formatShare, formatValue, shareOf } from '../../../contract/format.ts';
import type { Rule } from '../evidence.ts';

export const jitDominates: Rule = ({ runtime: { jit }, durationMs }) => {
  const share = Math.min(1, shareOf(jit.foregroundMs, durationMs));
  if (share < 0.3 || jit.foregroundMs < 30) return undefined;
  return {
    kind: 'jit',
    title: `Threads waited ${formatValue(jit.foregroundMs, 'milliseconds')} for the JIT, ${formatShare(share)} of the run`,
    advice: 'This is mostly start-up: record after warming up, or publish with ReadyToRun.',
    link: { view: 'runtime' },
    severity: share,
  };
};
