import type { Query } from '../../../contract/query.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import { memoize } from '../../support/memo.ts';
import { markStacks } from '../../select/tree/mark-stacks.ts';
import { LineStacks } from './line-stacks.ts';

export interface LineWeights {
  inclusive: number;
  exclusive: number;
  lastLine?: number;
  /** By function. */
  callees: Map<number, number>;
}

/** Where a method is in its source, and the functions that were compiled from it. */
export interface Source {
  fns: number[];
  file: number;
  line: number;
  endLine: number;
}

/** Of merged snapshots, the newest build's counts. */
const rowsByFunction = memoize(
  ({ lines }: Dataset) => new Map(Array.from(lines?.methods.fn ?? [], (fn, row) => [fn, row])),
);

/** The index of a function's own source file, or -1. */
export const fileOf = (dataset: Dataset, fn: number): number =>
  dataset.lines?.methods.file[rowsByFunction(dataset).get(fn) ?? -1] ?? -1;

/** The stub of an async method or iterator has no lines, and stands for the body of the same name. */
export function findSource(dataset: Dataset, fn: number): Source | undefined {
  if (!dataset.lines) return undefined;
  const { file, line, endLine } = dataset.lines.methods;
  const [methods, rows] = [methodsOf(dataset), rowsByFunction(dataset)];
  const { module } = methods.functions;
  const namesakes = [...rows].filter(
    ([other]) => module[other] === module[fn] && methods.fullNames.at(other) === methods.fullNames.at(fn),
  );
  const isOnePlace = new Set(namesakes.map(([, row]) => `${file[row]} ${line[row]}`)).size === 1;
  const row = rows.get(fn) ?? (isOnePlace ? namesakes[0][1] : undefined);
  if (row === undefined) return undefined;
  // Each instantiation of a generic method is a function of its own.
  const fns = namesakes
    .filter(([, other]) => file[other] === file[row] && line[other] === line[row])
    .map(([each]) => each);
  return { fns, file: file[row], line: line[row], endLine: endLine[row] };
}

/** The method's weight by line, where 0 is no line of its file. Under recursion, a stack counts once for each of its lines. */
export function weighLines(
  dataset: Dataset,
  query: Query,
  { fns, file }: Pick<Source, 'fns' | 'file'>,
): { byLine: Map<number, LineWeights>; inclusive: number; exclusive: number } {
  const stacks = new LineStacks(dataset, query);
  const { tree } = stacks.shape;
  const frames = dataset.lines?.frames;
  const isSubject = new Uint8Array(methodsOf(dataset).count);
  for (const fn of fns) isSubject[fn] = 1;
  const isUnder = markStacks(tree, isSubject);
  const result = { byLine: new Map<number, LineWeights>(), inclusive: 0, exclusive: 0 };

  for (const { nodes, lineFrames, weight } of stacks.of(
    stacks.selection.samples.node.keys(),
    (node) => !!isUnder[node],
  )) {
    const counted = new Set<number | string>();
    const isNew = (key: number | string): boolean => !counted.has(key) && !!counted.add(key);
    result.inclusive += weight;
    if (isSubject[tree.fn[nodes[0]]]) result.exclusive += weight;
    nodes.forEach((node, depth) => {
      if (!isSubject[tree.fn[node]]) return;
      const line = frames?.file[lineFrames[depth]] === file ? frames.line[lineFrames[depth]] : 0;
      const weights: LineWeights = result.byLine.get(line) ?? { inclusive: 0, exclusive: 0, callees: new Map() };
      result.byLine.set(line, weights);
      const lastLine = (line && frames?.lastLine[lineFrames[depth]]) ?? 0;
      if (lastLine > (weights.lastLine ?? line)) weights.lastLine = lastLine;
      if (isNew(line)) weights.inclusive += weight;
      const callee = tree.fn[nodes[depth - 1]];
      if (depth === 0) weights.exclusive += weight;
      else if (isNew(`${line} ${callee}`)) weights.callees.set(callee, (weights.callees.get(callee) ?? 0) + weight);
    });
  }
  return result;
}

/** The line that has most of a callee, or else of the method's weight. Without weights, it is only the heaviest, or the first. */
export function findMainLine(dataset: Dataset, query: Query, source: Source, callee = 0): [number, LineWeights?] {
  if (!dataset.lines?.frames) return [source.line];
  const { byLine, inclusive } = weighLines(dataset, query, source);
  const ofCallee = ({ callees }: LineWeights): number => callees.get(callee) ?? 0;
  const [line, weights] =
    [...byLine]
      .filter(([each]) => each)
      .sort(([, a], [, b]) => ofCallee(b) - ofCallee(a) || b.inclusive - a.inclusive)
      .at(0) ?? [];
  if (!line || !weights) return [source.line];
  if (ofCallee(weights) || weights.inclusive > inclusive / 2) return [line, weights];
  return [weights.inclusive > inclusive / 5 ? line : source.line];
}
