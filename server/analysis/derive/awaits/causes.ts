import {
  awaitedByFrame,
  awaitedFrames,
  drainsHttpBody,
  frameOfCall,
  isCombinator,
  isDatabaseDriver,
  isTaskMachinery,
  readsHttpBody,
} from '../../../dotnet/awaited.ts';
import { Role } from '../../../dotnet/frame-roles.ts';
import { isStateMachine } from '../../../dotnet/method-names.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { AwaitKind, none, SpanKind, type Awaits } from '../../../model/spans.ts';
import { classifyFrames } from '../../select/methods/roles.ts';
import { markStacks } from '../../select/tree/mark-stacks.ts';
import { makeColumn } from '../../support/columns.ts';
import { countUpTo, Groups } from '../../support/groups.ts';
import type { AsyncStacks } from './async-stacks.ts';
import type { StreamedBodies } from './bodies.ts';

/** For each await. */
export interface Causes {
  /** Its async stack, which ends in what was awaited where that is known. */
  node: Int32Array;
  /** 1 where other awaits or a running task account for its time. */
  isOuter: Uint8Array;
}

/** An HTTP call includes its handlers, and so their pauses between attempts and their queues. Those are not the server's. */
const inHandlers: (string | undefined)[] = [awaitedFrames.delay, awaitedFrames.semaphore, awaitedFrames.limiter];

interface Completion {
  awaited?: string;
  isOuter?: boolean;
  /** The async method that was running when the task completed. */
  method?: number;
  /** The same, for one that completed it through a TaskCompletionSource. */
  setter?: number;
}

/** Reads the stack that completed a task, from its innermost frame outwards. */
function readCompletion(dataset: Dataset, endNode: number): Completion {
  const { parent, fn } = dataset.tree;
  const roles = classifyFrames(dataset);
  let isCombined = false;
  let method: number | undefined;
  let source: Completion | undefined;
  for (let node = endNode; node > 0; node = parent[node]) {
    const name = dataset.functions.name[fn[node]];
    const awaited = awaitedByFrame(name);
    if (awaited === awaitedFrames.completionSource && !method) {
      source = { awaited };
      continue;
    }
    if (source && awaited !== awaitedFrames.redis && awaited !== awaitedFrames.limiter) {
      if (isStateMachine(name)) return { ...source, setter: fn[node] };
      if (awaited || !isTaskMachinery(name)) break;
      continue;
    }
    // Past an async method, the frames tell what woke that one. Only I/O wakes a method without an event.
    const fits =
      !method ||
      awaited === awaitedFrames.socket ||
      awaited === awaitedFrames.file ||
      awaited === awaitedFrames.channel;
    if (awaited) return fits ? { awaited, method } : { method };
    if (isCombinator(name)) isCombined = true;
    else if (isCombined && (isStateMachine(name) || roles[fn[node]] & Role.takesStep)) return { isOuter: true };
    else if (isStateMachine(name)) method ??= fn[node];
    else if (!isTaskMachinery(name) && !(roles[fn[node]] & (Role.plumbing | Role.opaque))) break;
  }
  return source ?? { method };
}

/** Finds the one statement of its request that an await lies in, or `none`. Rows are read after the driver's activity has ended. */
function statementFinder({ spans }: Dataset, awaits: Awaits): (row: number) => number {
  if (!spans) return () => none;
  const requests = spans.request.map((request, span) => (spans.kind[span] === SpanKind.database ? request : none));
  const statements = new Groups(requests, requests.length);
  // When the request's earlier statements had all ended.
  const earlierEndMs = new Float64Array(requests.length);
  const latestEndMs = new Float64Array(requests.length);
  requests.forEach((request, span) => {
    if (request === none) return;
    earlierEndMs[span] = latestEndMs[request];
    latestEndMs[request] = Math.max(latestEndMs[request], spans.endMs[span]);
  });
  return (row) => {
    const request = spans.request[awaits.span[row]] ?? none;
    if (request === none) return none;
    const [own, startMs] = [statements.of(request), awaits.startMs[row]];
    const span = own[countUpTo(own, spans.startMs, startMs) - 1] ?? none;
    return spans.endMs[span] > startMs && earlierEndMs[span] <= startMs ? span : none;
  };
}

export function findCauses(
  dataset: Dataset,
  awaits: Awaits,
  requests: Int32Array,
  stacks: AsyncStacks,
  bodies?: StreamedBodies,
): Causes {
  const { resumes, spans, spanNames = [] } = dataset;
  const completions = new Array<Completion | undefined>(dataset.tree.fn.length);
  const callFrames = new Map<number, string>();
  const ownCauses = dataset.functions.name.map((name) => (isStateMachine(name) ? awaitedByFrame(name) : undefined));
  const isOuter = new Uint8Array(awaits.kind.length);
  const awaitsMethod = new Uint8Array(awaits.kind.length);
  // By await, the one of its request that went on just before it did.
  const previous = new Int32Array(awaits.kind.length).fill(none);
  const latest = new Int32Array(spans?.kind.length ?? 0).fill(none);
  for (let row = 0; resumes && row < resumes.node.length; row++) {
    const resumed = resumes.await[row];
    if (resumed === none) continue;
    if (resumes.node[row]) awaitsMethod[resumed] = 1;
    else if (requests[resumed] !== none && latest[requests[resumed]] !== resumed)
      [previous[resumed], latest[requests[resumed]]] = [latest[requests[resumed]], resumed];
  }
  /** A library may hand its method's result over in a task of its own. That method's awaits then have the time. */
  const isRelayed = (row: number, { method, setter = method }: Completion): boolean =>
    previous[row] !== none &&
    awaits.endMs[previous[row]] > awaits.startMs[row] &&
    stacks.builder.functionOf(stacks.awaitNodes[previous[row]]) === setter;

  function callOf(span: number): string | undefined {
    if (!spans || span === none || (spans.kind[span] !== SpanKind.http && spans.kind[span] !== SpanKind.database))
      return undefined;
    const name = spans.name[span];
    if (!callFrames.has(name))
      callFrames.set(name, frameOfCall(spans.kind[span] === SpanKind.http ? 'HTTP' : 'SQL', spanNames[name]));
    return callFrames.get(name);
  }

  const statementAround = statementFinder(dataset, awaits);
  const isDriver = dataset.functions.name.map(isDatabaseDriver);
  const readsBody = dataset.functions.name.map(readsHttpBody);
  const isDraining = markStacks(
    dataset.tree,
    Uint8Array.from(dataset.functions.name, (name) => Number(drainsHttpBody(name))),
  );
  const node = makeColumn(awaits.kind.length, (row) => {
    const own = stacks.awaitNodes[row];
    const kind = awaits.kind[row];
    const endNode = awaits.endNode[row];
    if (kind >= AwaitKind.queued) return stacks.special(own, awaitedFrames.thread);
    const completion = (completions[endNode] ??= readCompletion(dataset, endNode));
    isOuter[row] = Number(kind === AwaitKind.outer || !!completion.isOuter || isRelayed(row, completion));
    const isInDriver = isDriver[completion.method ?? 0] || isDriver[stacks.builder.functionOf(own)];
    const isRead =
      !isOuter[row] &&
      !isDraining[awaits.node[row]] &&
      (readsBody[completion.method ?? 0] || readsBody[stacks.builder.functionOf(own)]);
    const call =
      callOf(awaits.span[row]) ??
      callOf(isInDriver ? statementAround(row) : isRead && bodies ? bodies.addRead(row) : none);
    const awaited =
      (inHandlers.includes(completion.awaited) ? undefined : call) ??
      ownCauses[stacks.builder.functionOf(own)] ??
      completion.awaited;
    // A method that awaits only sockets, pipes or channels has no awaits of its own to show it.
    const inner = awaitsMethod[row] && completion.method ? stacks.child(own, completion.method) : own;
    return awaited ? stacks.special(inner, awaited) : inner;
  });
  return { node, isOuter };
}
