import { detailsOf } from './judgement-lines.ts';
import { formatPlace, type Place } from './place.ts';
import type { Judgement } from './schemas/comparison.ts';
import type { Finding } from './schemas/diagnosis.ts';

const oneLine = (text: string, maxLength: number): string => {
  const flat = text.replace(/\p{Cc}/gu, ' ');
  return flat.length > maxLength ? `${flat.slice(0, maxLength - 1)}…` : flat;
};

/** Text from a file, made so that no renderer takes any of it for markup, a link or a mention. */
export const prose = (text: string): string =>
  oneLine(text, 500).replace(/[\\`*_[\]<>|&~$@]|:(?=\/\/)|(?<=www)\./g, '\\$&');

/** A name as a code span, with a fence longer than any run of backticks in it. */
export function code(name: string): string {
  const text = oneLine(name, 160);
  const fence = '`'.repeat(1 + Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length)));
  return fence.length > 1 ? `${fence} ${text} ${fence}` : `${fence}${text || ' '}${fence}`;
}

/** The first column is text and the others are numbers. Cells come from `code`, or hold nothing from a file. */
export function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replace(/\\*\|/g, '\\|')).join(' | ')} |`;
  return [line(header), line(header.map((_, index) => (index ? '--:' : '---'))), ...rows.map(line)].join('\n');
}

/** Where a method starts, or a finding's own line, to follow its name. */
export const placeNote = (place: Place, relation = 'from'): string =>
  formatPlace(place) ? ` (${relation} ${code(formatPlace(place))})` : '';

function findingLine({ title, advice, isUncertain, consequences, ...place }: Finding, index: number): string {
  const line = `${index + 1}. ${isUncertain ? `Uncertain: ${prose(title)}.` : `**${prose(title)}.**`}${placeNote(place, 'at')} ${prose(advice)}`;
  return [line.trimEnd(), ...consequences.map((each) => `   - ${prose(each.title)}.`)].join('\n');
}

export const findingLines = (findings: Finding[]): string => findings.map(findingLine).join('\n');

export const judgementAsMarkdown = (judgement: Judgement): string =>
  [
    `**${prose(judgement.sentence)}**`,
    ...detailsOf(judgement).map((lines, index) =>
      lines.map((line) => `${index % 2 ? '*' : '-'} ${prose(line)}`).join('\n'),
    ),
  ].join('\n\n');
