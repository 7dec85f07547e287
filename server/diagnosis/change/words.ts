import { formatChange, formatScaled, perUnit, type Change, type Scale } from '../../contract/format-change.ts';
import { formatShare } from '../../contract/format.ts';
import { mechanisms } from '../../contract/mechanisms.ts';
import type { Judgement } from '../../contract/schemas/comparison.ts';
import type { Mechanism } from '../../contract/schemas/diagnosis.ts';

const namedCauses = 3;
const noticeableShare = 0.02;
const sameFactorShare = 0.1;

export const listed = (parts: string[]): string =>
  parts.length > 1 ? `${parts.slice(0, -1).join(', ')} and ${parts.at(-1)}` : (parts[0] ?? '');

export const describeMechanisms = (some: Mechanism[]): string => listed(some.map((each) => mechanisms[each].label));

/** What the causes leave of a change, so that they add up to it. */
export function withRest(causes: Judgement['causes'], { before, after }: Change): Judgement['causes'] {
  const amount = causes.reduce((left, cause) => left - cause.amount, after - before);
  return [
    ...causes,
    { text: causes.length ? 'all else, within the noise' : 'all, within the noise', amount, isNoise: true },
  ];
}

/** Such as "Slower by 21.0% (noise 4.0%): elapsed time went from 2.85 s to 3.45 s. The cause is computing in Zip (+590 ms)." */
export function writeSentence({
  outcome,
  change,
  causes,
  doubts,
}: Omit<Judgement, 'sentence' | 'findings' | 'warnings'>): string {
  const { label, before, after, machine, noise, unit } = change;
  const amount = after - before - machine;
  const [was, is] = [before, after].map((value) => formatScaled(value, change as Scale));
  const speed =
    Math.abs(machine) >= noticeableShare * before && causes.find((cause) => cause.isNoise && cause.amount === machine);
  const figures = `${label}${perUnit(change)} went from ${was} to ${is}${speed ? ` on ${speed.text} (${formatChange(0, machine, change)})` : ''}`;
  if (outcome === 'unclear')
    return before || after
      ? `Unclear: ${figures}, but that may not be a ${unit === 'bytes' ? 'real change' : 'change of speed'}.`
      : `Unclear: ${doubts[0]}`;
  const [size, chance] = [Math.abs(amount), noise].map((value) =>
    before && noise < before ? formatShare(value / before) : formatScaled(value, change),
  );
  if (outcome === 'same') return `The same, within a noise of ${chance}: ${figures}.`;
  const isOfTime = unit === 'milliseconds' || unit === 'samples';
  const word = outcome === 'slower' ? (isOfTime ? 'Slower' : 'Larger') : isOfTime ? 'Faster' : 'Smaller';
  // That of the figures beside it, unless it is the machine's doing.
  const [times, ownTimes] = [after, before + amount].map((now) => Math.max(before, now) / Math.min(before, now));
  const factor =
    isOfTime && times >= 2 && times < Infinity && Math.abs(ownTimes / times - 1) < sameFactorShare
      ? `, ${times.toFixed(1)} times as ${outcome === 'slower' ? 'slow' : 'fast'}`
      : '';
  const named = causes
    .filter((cause) => !cause.isNoise && cause.amount * amount > 0)
    .slice(0, namedCauses)
    .map((cause) => `${cause.text.split(/, (?:mostly|net of) /)[0]} (${formatChange(0, cause.amount, change)})`);
  return `${word} by ${size}${factor} (noise ${chance}): ${figures}${named.length ? `. The ${named.length > 1 ? 'causes are' : 'cause is'} ${listed(named)}` : ''}.`;
}
