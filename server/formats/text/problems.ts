import { DotflameError } from '../../contract/errors.ts';
import type { Problem } from '../../contract/schemas/basics.ts';

export const unreadable = (message: string): DotflameError => new DotflameError('unreadable', message);

export const counted = (amount: number, noun: string): string =>
  `${amount.toLocaleString('en-US')} ${noun}${amount === 1 ? '' : 's'}`;

export const damaged = (what: string): DotflameError =>
  unreadable(`The file is damaged: ${what}; export or copy it again.`);

export const truncatedBefore = (what: string): DotflameError =>
  unreadable(`The file is truncated before ${what}; let the export finish, or copy the whole file again.`);

export const truncatedFile = (sizeBytes: number, loss = 'only what comes before is shown'): Problem => ({
  code: 'cut-short',
  message: `The file is truncated after ${counted(sizeBytes, 'byte')}, so ${loss}; let the export finish, or copy the whole file again.`,
});

export const eventsRepaired = (repairs: number): Problem => ({
  code: 'events-repaired',
  message: `Repaired ${counted(repairs, 'event')} (out of order, unmatched or never closed), so the times of the frames involved may be off; export the profile again with a current tool, or open the original trace.`,
});

export const unescapedBreaks: Problem = {
  code: 'json-repaired',
  message:
    'The file is not valid JSON: line breaks or tabs stand inside its strings, and were read as part of them; if names look wrong, export it again with a current tool.',
};

export const noSamples: Problem = {
  code: 'no-samples',
  message:
    'The file has no samples; record with dotnet-trace collect and its default profile, let the program run, and export again.',
};
