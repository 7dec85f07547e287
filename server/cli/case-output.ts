import { describeImpact, describeNoCause } from '../contract/case-wording.ts';
import { formatPlace } from '../contract/place.ts';
import type { CaseFile, CaseFinding } from '../contract/schemas/case.ts';
import { printable } from './terminal.ts';

const indented = (lines: (string | undefined)[]): string[] => lines.flatMap((line) => (line ? `  ${line}` : []));

/** `sourceLine` is the text of the first finding's line. */
export function caseAsText(result: CaseFile, archive: string, sourceLine?: string): string {
  const { check, findings, ruledOut, unseen } = result;
  const [first, ...others] = findings;
  const explain = (cause: CaseFinding): string[] => [
    `${cause.title}.`,
    ...indented([
      `Impact:   ${describeImpact(cause)}`,
      cause.file && `Source:   ${formatPlace(cause)}  ${sourceLine ?? ''}`.trimEnd(),
      ...cause.consequences.map(({ title }) => `Effect:   ${title}`),
      cause.advice && `Advice:   ${cause.advice}`,
      `Evidence: ${archive}/${cause.snapshot}${cause.base ? `, against ${cause.base}` : ''}`,
    ]),
  ];
  const blocks = [
    check ? [check.text] : [],
    [...(first?.isUncertain === false ? [] : [describeNoCause(result)]), ...(first ? explain(first) : [])],
    others.length
      ? ['Also:', ...indented(others.map((each) => `${each.isUncertain ? 'Uncertain: ' : ''}${each.title}.`))]
      : [],
    ruledOut.length ? [`Ruled out: ${ruledOut.join('; ')}.`] : [],
    ['Not seen:', ...indented(unseen)],
  ];
  return blocks.flatMap((lines) => (lines.length ? lines.map(printable).join('\n') : [])).join('\n\n');
}
