import { FunctionsBuilder } from '../../model/builders.ts';
import type { Functions, Tree } from '../../model/dataset.ts';
import { TreeBuilder } from '../../model/tree-builder.ts';
import { parseFunctionName, parsePseudoFrame, type PseudoFrame } from './frame-text.ts';
import type { ParsedFile } from './parsed-file.ts';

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
  hasSampleTypes: boolean;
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
  const frames = new Array<{ text: string; pseudo?: PseudoFrame; fn: number } | undefined>(highestFrame(raw) + 1);
  const processes: Role<'process'>[] = [];
  const groupings: Grouping[] = [{ isMeasured: false }];
  const nodeOf = new Int32Array(raw.size);
  const groupingOf = new Int32Array(raw.size);
  const sampleTypeOf = new Uint8Array(raw.size);
  let hasSampleTypes = false;

  for (let node = 1; node < raw.size; node++) {
    if (node % 65_536 === 0) stillWorking();
    if (!isUsed[node]) continue;
    let frame = frames[raw.functionOf(node)];
    if (!frame) {
      const text = parsed.frameText(raw.functionOf(node));
      frame = frames[raw.functionOf(node)] = { text, pseudo: parsePseudoFrame(text), fn: 0 };
      if (frame.pseudo?.role === 'process') processes.push(frame.pseudo);
    }
    const { pseudo } = frame;
    const parent = raw.parentOf(node);
    const isAtBottom = nodeOf[parent] === 0;
    nodeOf[node] = nodeOf[parent];
    groupingOf[node] = groupingOf[parent];
    // A process frame goes wherever it stands, because it holds the command line.
    if (pseudo?.role === 'process') continue;
    if (pseudo?.role === 'leaf') {
      sampleTypeOf[node] = pseudo.sampleType;
      hasSampleTypes = true;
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
  return {
    functions: functions.functions,
    tree,
    processes,
    groupings,
    nodeOf,
    groupingOf,
    sampleTypeOf,
    hasSampleTypes,
  };
}
