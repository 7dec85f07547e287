import { awaitedByFrame, awaitedFrames, frameOfCall, isCombinator, isTaskMachinery } from '../../dotnet/awaited.ts';
import { Role } from '../../dotnet/frame-roles.ts';
import { isStateMachine } from '../../dotnet/method-names.ts';
import type { Dataset } from '../../model/dataset.ts';
import { AwaitKind, none, SpanKind, type Awaits } from '../../model/spans.ts';
import { classifyFrames } from '../methods/roles.ts';
import type { AsyncStacks } from './async-stacks.ts';

/** For each await. */
export interface Causes {
  /** Its async stack, which ends in what was awaited where that is known. */
  node: Int32Array;
  /** 1 where other awaits or a running task account for its time. */
  isOuter: Uint8Array;
}

interface Completion {
  awaited?: string;
  isOuter?: boolean;
}

/** Reads the stack that completed a task, from its innermost frame outwards. */
function readCompletion(dataset: Dataset, endNode: number): Completion {
  const { parent, fn } = dataset.tree;
  const roles = classifyFrames(dataset);
  let [isCombined, isMethodsEnd] = [false, false];
  for (let node = endNode; node > 0; node = parent[node]) {
    const name = dataset.functions.name[fn[node]];
    const awaited = awaitedByFrame(name);
    // Past an async method, the frames tell what woke that one. Only I/O wakes a method without an event.
    const fits =
      !isMethodsEnd ||
      awaited === awaitedFrames.socket ||
      awaited === awaitedFrames.file ||
      awaited === awaitedFrames.channel;
    if (awaited) return fits ? { awaited } : {};
    if (isCombinator(name)) isCombined = true;
    else if (isCombined && (isStateMachine(name) || roles[fn[node]] & Role.takesStep)) return { isOuter: true };
    else if (isStateMachine(name)) isMethodsEnd = true;
    else if (!isTaskMachinery(name) && !(roles[fn[node]] & (Role.plumbing | Role.opaque))) break;
  }
  return {};
}

export function findCauses(dataset: Dataset, awaits: Awaits, stacks: AsyncStacks): Causes {
  const { spans, spanNames = [] } = dataset;
  const completions = new Map<number, Completion>();
  const callFrames = new Map<number, string>();
  const ownCauses = dataset.functions.name.map((name) => (isStateMachine(name) ? awaitedByFrame(name) : undefined));
  const isOuter = new Uint8Array(awaits.kind.length);

  function callOf(span: number): string | undefined {
    if (!spans || span === none || (spans.kind[span] !== SpanKind.http && spans.kind[span] !== SpanKind.database))
      return undefined;
    const name = spans.name[span];
    if (!callFrames.has(name))
      callFrames.set(name, frameOfCall(spans.kind[span] === SpanKind.http ? 'HTTP' : 'SQL', spanNames[name]));
    return callFrames.get(name);
  }

  const node = stacks.awaitNodes.map((own, row) => {
    const [kind, endNode] = [awaits.kind[row], awaits.endNode[row]];
    if (kind >= AwaitKind.queued) return stacks.special(own, awaitedFrames.thread);
    if (!completions.has(endNode)) completions.set(endNode, readCompletion(dataset, endNode));
    const completion = completions.get(endNode) as Completion;
    isOuter[row] = Number(kind === AwaitKind.outer || !!completion.isOuter);
    const awaited = callOf(awaits.span[row]) ?? ownCauses[stacks.builder.functionOf(own)] ?? completion.awaited;
    return awaited ? stacks.special(own, awaited) : own;
  });
  return { node, isOuter };
}
