import { FunctionsBuilder } from '../../model/builders.ts';
import { SampleType, type Functions, type Tree } from '../../model/dataset.ts';
import { TreeBuilder } from '../../model/tree-builder.ts';
import { mostLabels, parseFunctionName, parsePseudoFrame, plainFrame, type PseudoFrame } from './frame-text.ts';
import type { ParsedFile, RawStacks } from './parsed-file.ts';

type Role<Name> = Extract<PseudoFrame, { role: Name }>;

/** What the grouping frames at the bottom of a stack say. */
export interface Grouping {
  thread?: Role<'thread'>;
  isMeasured: boolean;
}

export interface CallTree {
  functions: Functions;
  tree: Tree;
  processes: Role<'process'>[];
  groupings: Grouping[];
  /** By raw node. */
  nodeOf: Int32Array;
  groupingOf: Int32Array;
  sampleTypeOf: Uint8Array;
  /** Whose samples the leaves describe, if there are any. */
  sampler?: 'runtime' | 'kernel';
  /** dotflame's exports mark only the stacks that did not run. */
  marksStates: boolean;
}

interface Frame {
  text: string;
  pseudo?: PseudoFrame;
  fn: number;
}

/** A frame that only opens and closes at one instant has nothing to show. */
function usedNodes({ stacks: { tree, rows }, tracks }: ParsedFile): Uint8Array {
  const isUsed = new Uint8Array(tree.size);
  for (let row = 0; row < rows.size; row++) {
    if (tracks[rows.thread[row]].scale > 0 && (rows.weight[row] > 0 || rows.count[row] > 0)) isUsed[rows.node[row]] = 1;
  }
  for (let node = tree.size - 1; node > 0; node--) isUsed[tree.parentOf(node)] |= isUsed[node];
  return isUsed;
}

/**
 * Collectors put labels such as a container's name before the process frame. This finds the process frames behind
 * them, and takes out of `isUsed` the labels that lead to nothing else.
 */
function dropLabels({ tree, rows }: RawStacks, isUsed: Uint8Array, frameAt: (node: number) => Frame): Set<number> {
  const labelled = new Set<number>();
  // For the root and the labels above it, 1 more than the depth.
  const levels = new Uint8Array(tree.size).fill(1, 0, 1);
  for (let node = 1; node < tree.size; node++) {
    const level = levels[tree.parentOf(node)];
    if (level === 0 || !isUsed[node]) continue;
    const { text, pseudo } = frameAt(node);
    if (pseudo?.role === 'process' && level > 1) labelled.add(node);
    else if (!pseudo && level <= mostLabels && !/[!(]/.test(text)) levels[node] = level + 1;
  }
  if (labelled.size === 0) return labelled;
  const isKept = new Uint8Array(tree.size);
  for (let row = 0; row < rows.size; row++) isKept[rows.node[row]] = 1;
  for (let node = tree.size - 1; node > 0; node--) {
    if (levels[node] > 0) isUsed[node] &= isKept[node];
    if (!labelled.has(node)) isKept[tree.parentOf(node)] |= isUsed[node];
  }
  return labelled;
}

/** `CPU_TIME` is a managed sample in dotnet-trace's exports, and time on a core in those of a kernel's trace. */
function findSampler(frames: (Frame | undefined)[]): CallTree['sampler'] {
  const types = new Set<number>();
  let hasThreadClocks = false;
  frames.forEach((frame) => {
    if (frame?.pseudo?.role === 'leaf') types.add(frame.pseudo.sampleType);
    if (frame?.pseudo?.role === 'thread') hasThreadClocks ||= /^Thread \(\d+\) CPU=/.test(frame.text);
  });
  if (types.size === 0) return undefined;
  return !types.has(SampleType.external) && (types.has(SampleType.offCpu) || hasThreadClocks) ? 'kernel' : 'runtime';
}

function highestFrame(raw: TreeBuilder): number {
  let highest = 0;
  for (let node = 1; node < raw.size; node++) highest = Math.max(highest, raw.functionOf(node));
  return highest;
}

/** Rewrites the tree over frame numbers as one over functions, with TraceEvent's pseudo-frames taken out. */
export function buildCallTree(parsed: ParsedFile, stillWorking: () => void): CallTree {
  const raw = parsed.stacks.tree;
  const isUsed = usedNodes(parsed);
  const builder = new TreeBuilder(raw.size);
  const functions = new FunctionsBuilder();
  const frames = new Array<Frame | undefined>(highestFrame(raw) + 1);
  const processes: Role<'process'>[] = [];
  const groupings: Grouping[] = [{ isMeasured: false }];
  const nodeOf = new Int32Array(raw.size);
  const groupingOf = new Int32Array(raw.size);
  const sampleTypeOf = new Uint8Array(raw.size);
  const frameAt = (node: number): Frame => {
    let frame = frames[raw.functionOf(node)];
    if (!frame) {
      const text = plainFrame(parsed.frameText(raw.functionOf(node)));
      frame = frames[raw.functionOf(node)] = { text, pseudo: parsePseudoFrame(text), fn: 0 };
      if (frame.pseudo?.role === 'process') processes.push(frame.pseudo);
    }
    return frame;
  };
  const labelled = dropLabels(parsed.stacks, isUsed, frameAt);

  for (let node = 1; node < raw.size; node++) {
    if (node % 65_536 === 0) stillWorking();
    if (!isUsed[node]) continue;
    const frame = frameAt(node);
    const { pseudo } = frame;
    const parent = pseudo?.role === 'process' && labelled.has(node) ? 0 : raw.parentOf(node);
    const isAtBottom = nodeOf[parent] === 0;
    nodeOf[node] = nodeOf[parent];
    groupingOf[node] = groupingOf[parent];
    // A process frame goes wherever it stands, because it holds the command line.
    if (pseudo?.role === 'process') continue;
    if (pseudo?.role === 'leaf' || pseudo?.role === 'state') {
      sampleTypeOf[node] = pseudo.sampleType;
    } else if (pseudo?.role === 'thread' && isAtBottom) {
      groupingOf[node] = groupings.push({ ...groupings[groupingOf[parent]], thread: pseudo }) - 1;
    } else if (pseudo?.role === 'group' && isAtBottom && (pseudo.standsAlone || parent !== 0)) {
      if (pseudo.isMeasured)
        groupingOf[node] = groupings.push({ ...groupings[groupingOf[parent]], isMeasured: true }) - 1;
    } else {
      if (frame.fn === 0) {
        const { module, name, signature, kind } = parseFunctionName(frame.text);
        frame.fn = functions.add(module, name, signature, kind);
      }
      nodeOf[node] = builder.child(nodeOf[parent], frame.fn);
    }
  }
  const { tree, renumbered } = builder.finish();
  for (let node = 1; node < raw.size; node++) nodeOf[node] = renumbered[nodeOf[node]];
  const sampler = findSampler(frames);
  const marksStates = frames.some((frame) => frame?.pseudo?.role === 'state');
  const running = marksStates ? SampleType.unknown : SampleType.managed;
  for (let node = 1; (marksStates || sampler === 'kernel') && node < raw.size; node++) {
    if (sampleTypeOf[node] === running) sampleTypeOf[node] = SampleType.onCpu;
  }
  return {
    functions: functions.functions,
    tree,
    processes,
    groupings,
    nodeOf,
    groupingOf,
    sampleTypeOf,
    sampler,
    marksStates,
  };
}
