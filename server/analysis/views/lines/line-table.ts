import { formatShare } from '../../../contract/format.ts';
import { noticeFields } from '../../../contract/notices.ts';
import type { Query } from '../../../contract/query.ts';
import type { Problem } from '../../../contract/schemas/basics.ts';
import type { LineRow, Lines } from '../../../contract/schemas/lines.ts';
import { isLibrary } from '../../../dotnet/libraries.ts';
import type { Dataset } from '../../../model/dataset.ts';
import type { SourceFile } from '../../../model/lines.ts';
import { describeMethod, filterProfile, scopeOf } from '../../select/filters/filtered-profile.ts';
import { noSuchMethod } from '../../select/filters/stacks/plan.ts';
import { findSource, weighLines } from './method-lines.ts';

const limits = { lines: 2000, callees: 5 };

function explainNoSource({ pdbProblems = [], description, lines, functions }: Dataset, module: string): Problem {
  const remedy = 'start dotflame with --symbols DIR, naming a folder with the PDB of the build that was recorded';
  const { problem } = pdbProblems.find((each) => each.module === module) ?? {};
  if (problem) {
    const causes = {
      stale: `The PDB of ${module} that was found is of another build, so its lines would be wrong: ${remedy}.`,
      windows: `The PDB of ${module} is in the old Windows format: build with <DebugType>portable</DebugType>, and record again.`,
      damaged: `The PDB of ${module} is damaged: ${remedy}.`,
    };
    return { code: `pdb-${problem}`, message: causes[problem] };
  }
  if (!['nettrace', 'netperf', 'etl', 'dtp'].includes(description.format))
    return {
      code: 'no-offsets',
      message: 'This file has no lines for this method: for those, record with dotflame record.',
    };
  if (isLibrary(module))
    return {
      code: 'pdb-missing',
      message: `${module} is a library without a PDB here: go by the callers of this method.`,
    };
  const gain = description.format === 'dtp' ? ' A .dtp then tells only where a method starts.' : '';
  return lines?.methods.fn.some((fn) => functions.module[fn] === module)
    ? { code: 'no-source', message: 'The compiler wrote this method, so it has no lines: choose one that it calls.' }
    : { code: 'pdb-missing', message: `No PDB was found for ${module || 'this frame'}: ${remedy}.${gain}` };
}

function explainUnplaced({ lines, stacks, heap }: Dataset, share: number, callee?: string): Problem[] {
  // In a dump, a method's place is the line at which it waits or threw. A heap has no moment in a method.
  if (stacks || (heap && !lines?.frames)) return [];
  if (!lines?.frames) {
    const message =
      'This snapshot says where a method begins, but not at which line it was: for that, record with dotflame record.';
    return [{ code: 'no-offsets', message }];
  }
  const message = `${formatShare(share)} of this method is on no line of this file${callee ? `, most of that in ${callee}` : ''}: it is in code that the compiler added, such as the end of a using block, or in code that was precompiled or that the trace has no map for.`;
  return share >= 0.05 ? [{ code: 'without-line', message }] : [];
}

function explainMerged(lines: LineRow[], total: number): Problem[] {
  const ranges = lines.flatMap(({ line, lastLine, inclusive }) =>
    lastLine && inclusive >= total / 20 ? `${line} to ${lastLine}` : [],
  );
  const message = `Optimised code does not tell lines ${ranges.join(', nor ')} apart, so their weight stands at the first.`;
  return ranges.length ? [{ code: 'lines-merged', message }] : [];
}

/** The selected method's weight by line, over the whole filtered profile. */
export function buildLineTable(dataset: Dataset, query: Query): { table: Lines; source?: SourceFile } {
  const profile = filterProfile(dataset, query);
  const { methods } = profile;
  const [fn] = methods.resolve(query.selected);
  const blank = { ...scopeOf(profile), lines: [], withoutLine: { inclusive: 0, exclusive: 0 }, problems: [] };
  if (!fn) return { table: { ...blank, ...noticeFields([...profile.notices, noSuchMethod(query.selected)]) } };

  const source = findSource(dataset, fn);
  const { byLine, inclusive, exclusive } = weighLines(dataset, query, source ?? { fns: [fn], file: -1 });
  const unplaced = byLine.get(0) ?? blank.withoutLine;
  const table: Lines = {
    ...blank,
    ...noticeFields(profile.notices),
    subject: { method: describeMethod(profile, fn), inclusive, exclusive },
    withoutLine: { inclusive: unplaced.inclusive, exclusive: unplaced.exclusive },
  };
  const file = source && dataset.sourceFiles?.[source.file];
  if (!source || !file)
    return { table: { ...table, problems: [explainNoSource(dataset, methods.functions.module[fn])] } };

  const lines = [...byLine]
    .filter(([line]) => line > 0)
    .sort((a, b) => b[1].inclusive - a[1].inclusive)
    .slice(0, limits.lines)
    .sort((a, b) => a[0] - b[0])
    .map(([line, { callees, ...weights }]) => ({
      line,
      ...weights,
      calleeCount: callees.size,
      callees: [...callees]
        .sort((a, b) => b[1] - a[1])
        .slice(0, limits.callees)
        .map(([callee, value]) => ({ method: describeMethod(profile, callee), inclusive: value })),
    }));
  const place = { file: file.path, firstLine: source.line, lastLine: source.endLine };
  const [callee] = [...(byLine.get(0)?.callees ?? [])].find(([, value]) => value > unplaced.inclusive / 2) ?? [];
  const problems = [
    ...explainUnplaced(dataset, unplaced.inclusive / inclusive, callee ? methods.labelOf(callee) : undefined),
    ...explainMerged(lines, inclusive),
  ];
  return { table: { ...table, ...place, lines, problems }, source: file };
}
