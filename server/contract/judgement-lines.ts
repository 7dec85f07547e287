import { formatChange } from './format-change.ts';
import type { Judgement } from './schemas/comparison.ts';

/** A finding that both sides have is not called unchanged where its method is a cause. */
export function labelOfChange({ change, method }: Judgement['findings'][number], { causes }: Judgement): string {
  const hasMoved = !!method && causes.some((cause) => cause.method === method);
  return { new: 'New', gone: 'Gone', unchanged: hasMoved ? 'Still there' : 'Unchanged' }[change];
}

/** What follows a judgement's sentence: its doubts, warnings, causes and findings, each a list of plain lines. */
export function detailsOf(judgement: Judgement): string[][] {
  const { causes, change, doubts, warnings, findings } = judgement;
  return [
    [...doubts, ...warnings.map((warning) => `Warning: ${warning}`)],
    causes.length > 1 ? causes.map(({ text, amount }) => `${formatChange(0, amount, change) || '0'} ${text}`) : [],
    change.unit === 'bytes'
      ? []
      : findings.map(
          (each) => `${labelOfChange(each, judgement)}: ${each.title}${each.isUncertain ? ' (uncertain)' : ''}.`,
        ),
  ].filter(({ length }) => length);
}
