import { formatCount } from '../../server/contract/format.ts';

/** A time with enough digits to tell it from one that is `stepMs` away. `largestMs` decides the unit. */
export function formatInstant(timeMs: number, stepMs: number, largestMs = timeMs): string {
  const [unit, unitMs] = largestMs >= 1000 ? ['s', 1000] : ['ms', 1];
  const decimals = Math.max(0, Math.min(9, Math.ceil(-Math.log10(stepMs / unitMs) - 1e-9)));
  const [whole, fraction] = (timeMs / unitMs).toFixed(decimals).split('.');
  return timeMs ? `${formatCount(Number(whole))}${fraction ? `.${fraction}` : ''} ${unit}` : '0';
}

/** At most about `most` round times, each with its place from 0 to 1. */
export function timeTicks(startMs: number, endMs: number, most: number): { place: number; label: string }[] {
  const leastStepMs = (endMs - startMs) / most;
  if (!(leastStepMs > 0 && leastStepMs < Infinity)) return [];
  const power = 10 ** Math.floor(Math.log10(leastStepMs));
  const stepMs = power * ([1, 2, 5].find((factor) => factor * power >= leastStepMs) ?? 10);
  const first = Math.ceil(startMs / stepMs);
  return Array.from({ length: Math.floor(endMs / stepMs) - first + 1 }, (_, index) => {
    const timeMs = (first + index) * stepMs;
    return { place: (timeMs - startMs) / (endMs - startMs), label: formatInstant(timeMs, stepMs, endMs) };
  });
}
