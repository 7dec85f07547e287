import { formatBytes, formatCount, formatShare, plural, shareOf } from '../contract/format.ts';
import type { HeapGateResult } from '../contract/gate.ts';
import { formatBytesChange, formatCountChange, noGrowth, typeCells, typeHeader } from '../contract/heap-cells.ts';
import { code, findingLines, judgementAsMarkdown, prose, table } from '../contract/markdown.ts';
import { formatPlace } from '../contract/place.ts';
import type { HeapType, HeapTypes, WhyAlive } from '../contract/schemas/heap.ts';
import type { Finding } from '../contract/schemas/diagnosis.ts';
import { judgementAsText } from './diff-output.ts';
import { alignColumns, printable } from './terminal.ts';

const paragraphs = (...blocks: (string | false | undefined)[]): string => blocks.filter(Boolean).join('\n\n');

const findingsAsText = (findings: Finding[]): string =>
  findings
    .map(({ title, advice, isUncertain, file, line }, index) => {
      const place = file ? ` (${formatPlace({ file, line })})` : '';
      return printable(`${index + 1}. ${isUncertain ? 'Uncertain: ' : ''}${title}${place}. ${advice}`);
    })
    .join('\n');

const typeTable = (types: HeapType[], hasBase: boolean): string =>
  alignColumns([[...typeHeader(hasBase), 'Type'], ...types.map((type) => [...typeCells(type), type.displayName])]);

export function typesAsText(heap: HeapTypes): string {
  const { bytes, objects, unreachableBytes, bytesChange, objectsChange, isEstimate, findings, types } = heap;
  const hasBase = bytesChange !== undefined;
  const change = hasBase ? ` (${formatBytesChange(bytesChange)}, ${formatCountChange(objectsChange)} objects)` : '';
  const unreachable = unreachableBytes
    ? ` No root reaches ${formatBytes(unreachableBytes)} (${formatShare(shareOf(unreachableBytes, bytes))}), which no type retains.`
    : '';
  return paragraphs(
    `Heap: ${isEstimate ? 'about ' : ''}${formatBytes(bytes)} in ${plural(objects, 'object')}${change}.${unreachable}`,
    heap.memoryChange,
    findingsAsText(findings) || (hasBase && noGrowth),
    typeTable(types, hasBase),
  );
}

export function whyAsText({ subject, roots, rootCount, referrers, referents, instances }: WhyAlive): string {
  if (!subject) return '';
  const references = (title: string, { rows }: WhyAlive['referrers']): string | false =>
    rows.length > 0 &&
    alignColumns([['References', title], ...rows.map((row) => [formatCount(row.references), row.type.displayName])]);
  const pathRows = roots.flatMap(({ name, count, bytes, paths }) => [
    [formatCount(count), formatBytes(bytes), name],
    ...paths.map(({ count, bytes, skipped, steps }) => {
      const labels = steps.map(({ label }) => label).toSpliced(1, 0, ...(skipped ? [`(${skipped} more)`] : []));
      return [...(paths.length > 1 ? [formatCount(count), formatBytes(bytes)] : ['', '']), `  → ${labels.join(' → ')}`];
    }),
  ]);
  return paragraphs(
    printable(
      `${subject.type.displayName}: ${plural(subject.count, 'object')}, ${formatBytes(subject.bytes)} in all, which retain ${formatBytes(subject.retainedBytes)}.`,
    ),
    roots.length > 0 && alignColumns([['Objects', 'Holding', 'Kept alive by'], ...pathRows]),
    rootCount > roots.length && `Not shown: ${plural(rootCount - roots.length, 'smaller root')}.`,
    subject.unreachableCount > 0 && `No root reaches ${formatCount(subject.unreachableCount)} of them.`,
    references('Referred to by', referrers),
    references('Refers to', referents),
    instances.length > 0 &&
      alignColumns([
        ['Address', 'Own', 'Retained', 'Largest objects, kept alive by'],
        ...instances.map((each) => [
          each.address ?? '',
          formatBytes(each.bytes),
          formatBytes(each.retainedBytes),
          each.root,
        ]),
      ]),
  );
}

export type HeapDiff = HeapGateResult & { failOverPercent?: number };

function verdictOf({ verdict, failOverPercent, total, leaking }: HeapDiff, quote: (name: string) => string): string {
  if (failOverPercent === undefined) return 'No limit was set: add --fail-over PERCENT to make this a gate.';
  if (verdict === 'inconclusive') return 'Inconclusive: the snapshots cannot settle it, for the reasons given.';
  if (verdict === 'pass')
    return `Passed: memory did not grow by more than ${failOverPercent}% and more than noise explains.`;
  const grown = [...leaking.map(quote), ...(total.isRegression ? ['the heap'] : [])];
  return `Failed: growth above ${failOverPercent}% and above noise in ${grown.join(', ') || 'native memory'}.`;
}

const ownWarningsOf = ({ warnings, judgement }: HeapDiff): string[] =>
  warnings.filter((each) => !judgement.warnings.includes(each));

export const heapDiffAsText = (diff: HeapDiff): string =>
  paragraphs(
    judgementAsText(diff.judgement),
    diff.memoryChange,
    findingsAsText(diff.findings) || noGrowth,
    typeTable(diff.types, true),
    [...ownWarningsOf(diff), verdictOf(diff, printable)].map(printable).join('\n'),
  );

export const heapDiffAsMarkdown = (diff: HeapDiff): string =>
  paragraphs(
    judgementAsMarkdown(diff.judgement),
    `**${verdictOf(diff, code)}**`,
    ownWarningsOf(diff)
      .map((text) => `- ${prose(text)}`)
      .join('\n'),
    diff.memoryChange,
    findingLines(diff.findings) || noGrowth,
    table(
      ['Type', ...typeHeader(true)],
      diff.types.map((type) => [code(type.displayName), ...typeCells(type)]),
    ),
  );
