import { InvalidArgumentError } from 'commander';

const unitMs: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** .NET's TimeSpan, which dotnet-trace takes: `hh:mm`, `hh:mm:ss.ff`, `d.hh:mm:ss` and `dd:hh:mm:ss`. */
function timeSpanMs(text: string): number {
  const match =
    /^(\d+):(\d+):(\d+):(\d+(?:\.\d+)?)$/.exec(text) ?? /^(?:(\d+)\.)?(\d+):(\d+)(?::(\d+(?:\.\d+)?))?$/.exec(text);
  if (!match) return NaN;
  const [days, hours, minutes, seconds] = match.slice(1).map((part: string | undefined) => Number(part ?? 0));
  return days * unitMs.d + hours * unitMs.h + minutes * unitMs.m + seconds * unitMs.s;
}

export function durationMs(text: string): number {
  // To dotnet-trace it is a number of days, which nobody means.
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) throw new InvalidArgumentError(`Give it a unit, as in ${text}s`);
  const parts = [...text.toLowerCase().matchAll(/(\d*\.?\d+)(ms|[smhd])/g)];
  const hasUnits = parts.map(([whole]) => whole).join('') === text.toLowerCase();
  const totalMs = hasUnits ? parts.reduce((sum, [, n, unit]) => sum + Number(n) * unitMs[unit], 0) : timeSpanMs(text);
  if (!(totalMs > 0)) throw new InvalidArgumentError('Use a time such as 30s, 2m or 00:00:30');
  return totalMs;
}
