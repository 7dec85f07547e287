import { formatChange, formatRatio, formatScaled } from '../contract/format-change.ts';
import type { GateResult, Growth } from '../contract/gate.ts';
import { code, prose, table } from '../contract/markdown.ts';
import { alignColumns, printable } from './terminal.ts';

export interface DiffReport extends GateResult {
  failOverPercent?: number;
}

const shownMethods = 20;
const header = ['Before', 'After', 'Change', 'Ratio', 'Noise', 'Verdict'];

function cellsOf({ before, after, noise, isRegression }: Growth, report: DiffReport): string[] {
  return [
    formatScaled(before, report),
    formatScaled(after, report),
    formatChange(before, after, report),
    formatRatio(before, after),
    `±${formatScaled(noise, report)}`,
    isRegression && report.verdict === 'fail' ? 'SLOWER' : '',
  ];
}

/** Regressions first, then the largest changes. */
function rowsOf({ methods }: DiffReport): GateResult['methods'] {
  const others = methods
    .filter(({ isRegression }) => !isRegression)
    .sort((a, b) => Math.abs(b.after - b.before) - Math.abs(a.after - a.before));
  return [...methods.filter(({ isRegression }) => isRegression), ...others].slice(0, shownMethods);
}

function verdictOf({ verdict, failOverPercent, total, methods }: DiffReport, quote: (name: string) => string): string {
  if (failOverPercent === undefined) return 'No limit was set: add --fail-over PERCENT to make this a gate.';
  if (verdict === 'inconclusive') return 'Inconclusive: the recordings are damaged, or have too few samples.';
  if (verdict === 'pass') return `Passed: nothing grew by more than ${failOverPercent}% and more than noise explains.`;
  const grown = [
    ...methods
      .filter(({ isRegression }) => isRegression)
      .slice(0, 5)
      .map(({ method }) => quote(method.label)),
    ...(total.isRegression ? ['the total'] : []),
  ];
  return `Failed: growth above ${failOverPercent}% and above noise in ${grown.join(', ')}.`;
}

export function diffAsText(report: DiffReport): string {
  const rows = [
    [...header, 'Method, with its callees'],
    [...cellsOf(report.total, report), '(total)'],
    ...rowsOf(report).map((row) => [...cellsOf(row, report), row.method.displayName]),
  ];
  return [alignColumns(rows), '', ...report.doubts.map(printable), verdictOf(report, printable)].join('\n');
}

export function diffAsMarkdown(report: DiffReport): string {
  const rows = [
    ['Total', ...cellsOf(report.total, report)],
    ...rowsOf(report).map((row) => [code(row.method.displayName), ...cellsOf(row, report)]),
  ];
  return [
    `**${verdictOf(report, code)}**`,
    ...report.doubts.map((doubt) => `- ${prose(doubt)}`),
    table(['Method, with its callees', ...header], rows),
  ].join('\n\n');
}

export function diffAsJson({ verdict, failOverPercent, unit, scale, total, methods, doubts }: DiffReport): string {
  const rows = methods.map(({ method: { name, displayName, module, signature }, ...growth }) => ({
    name,
    displayName,
    module,
    signature,
    ...growth,
  }));
  return JSON.stringify(
    { verdict, failOverPercent: failOverPercent ?? null, unit, scale, total, methods: rows, doubts },
    null,
    2,
  );
}
