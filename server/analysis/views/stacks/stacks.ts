import type { Place } from '../../../contract/place.ts';
import type { Query } from '../../../contract/query.ts';
import type { Method } from '../../../contract/schemas/basics.ts';
import type { Resource, Stacks, StacksFile, Step } from '../../../contract/schemas/stacks.ts';
import { nameAwaited, waitLabels } from '../../../contract/stack-wording.ts';
import { describeAwaitedType, hostPhaseOf, isRethrow } from '../../../dotnet/awaited.ts';
import { Role } from '../../../dotnet/frame-roles.ts';
import { poolWorker, threadRoleOf } from '../../../dotnet/thread-roles.ts';
import { followWaits } from '../../../dotnet/wait-graph.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import { classifyFrames } from '../../select/methods/roles.ts';
import { markUserCode } from '../../select/methods/user-code.ts';
import { markStacks } from '../../select/tree/mark-stacks.ts';
import { sumOf } from '../../support/sums.ts';
import { fileOf } from '../lines/method-lines.ts';
import { findCauses, isContended } from './hangs.ts';
import { noStacks, stacksFileOf } from './stacks-file.ts';

type Thread = StacksFile['threads'][number] & { node: number; party: number };
type Chain = Stacks['awaiting'][number];

const limits = { groups: 200, chains: 200, frames: 100, names: 10, deadlocks: 50 };
const statesByInterest = Object.keys(waitLabels);
const chainStates: Chain['state'][] = ['heldUp', 'pending', 'ready', 'idle'];

const nameOf = ({ id, name }: Thread): { id: number; name: string } => ({ id, name });
const shortType = (type: string): string => type.replace(/[\w.]*[.+](?=\w)/g, '');

const awaitedOf = ({ kind, type, name, isInferred }: Resource): Step['waitsFor'] => ({
  kind,
  type: shortType(type),
  name,
  isInferred,
});

/** The crash and the hangs, threads merged by stack, and the chains of pending async methods. */
export function summarizeStacks(dataset: Dataset, query: Query): Stacks {
  const stacks = dataset.stacks ?? noStacks;
  const { source, awaiting, resources, crash, failures = [] } = stacks;
  const { threads: judged, awaiting: framed, deadlocks } = stacksFileOf(dataset);
  const frameTexts = [...judged, ...framed];
  const threads = judged.map((thread, party): Thread => ({ ...thread, node: stacks.threads[party].node, party }));
  const { parent, fn } = dataset.tree;
  const [methods, isUser] = [methodsOf(dataset), markUserCode(dataset, query)];
  const describe = (node: number): Method => methods.describe(fn[node], isUser[fn[node]] === 1);
  const [depths, userNodes, callerNodes] = [0, 1, 2].map(() => new Int32Array(fn.length));
  for (let node = 1; node < fn.length; node++) {
    depths[node] = depths[parent[node]] + 1;
    userNodes[node] = isUser[fn[node]] ? node : userNodes[parent[node]];
    // The runtime's own frames say how a thread waits, and not who made it.
    callerNodes[node] =
      methods.functions.module[fn[node]] === 'System.Private.CoreLib' ? callerNodes[parent[node]] : node;
  }
  const inRequest = markStacks(
    dataset.tree,
    Uint8Array.from(classifyFrames(dataset), (roles) => Number((roles & Role.servesRequests) !== 0)),
  );
  const placeOf = (node: number): { method?: string } =>
    node ? { method: describe(userNodes[node] || callerNodes[node] || node).label } : {};
  function sourceOf({ node, file, line }: Place & { node: number }): Place & { sourceKey?: string } {
    while (node > 0 && fileOf(dataset, fn[node]) < 0) node = parent[node];
    return { file, line, sourceKey: file && node ? methods.keyOf(fn[node]) : undefined };
  }
  /** A method's own line is that of some stack, so only the innermost frame with source gets one, from this stack. */
  function framesOf(
    { node: leaf, line }: Place & { node: number },
    isLeftOut?: (name: string) => boolean,
  ): { frames: Method[]; frameCount: number } {
    const frames: Method[] = [];
    let node = leaf;
    for (; node > 0 && frames.length < limits.frames; node = parent[node]) {
      if (isLeftOut?.(dataset.functions.name[fn[node]])) continue;
      const { file, ...method } = describe(node);
      frames.push({ ...method, line: undefined, ...(file && line && { file, line }) });
      if (file) line = undefined;
    }
    return { frames, frameCount: frames.length + depths[node] };
  }

  const describeStack = (stack: Place & { node: number }, isLeftOut?: (name: string) => boolean) => ({
    ...placeOf(stack.node),
    ...sourceOf(stack),
    ...framesOf(stack, isLeftOut),
  });
  function phaseOf(node: number): Chain['holdsUp'] {
    for (; node > 0; node = parent[node]) {
      const phase = hostPhaseOf(dataset.functions.name[fn[node]]);
      if (phase) return phase;
    }
  }

  const graph = followWaits(stacks);
  const waits = [...threads, ...awaiting].map(({ wait }) => wait);
  const resourceOf = (party: number): Resource | undefined => resources.at(waits[party]?.resource ?? resources.length);
  function awaitedBy(party: number): string {
    const [resource, { awaits, node }] = [resourceOf(party), awaiting[party - threads.length]];
    // On Unix a pipe is read as a socket.
    if (!resource && dataset.functions.name[fn[node]].startsWith('System.IO.Pipes.PipeStream')) return 'a pipe';
    return resource ? nameAwaited(awaitedOf(resource)) : (describeAwaitedType(awaits) ?? shortType(awaits));
  }
  function partyOf(party: number): Step['who'] {
    const thread = threads.at(party);
    const stack = thread ?? awaiting[party - threads.length];
    const place = { ...placeOf(stack.node), ...sourceOf(stack) };
    if (thread) return { count: 1, thread: nameOf(thread), ...place, doing: waitLabels[thread.state] };
    const { count, isReady } = awaiting[party - threads.length];
    return { count, ...place, doing: isReady ? 'ready to resume' : `awaiting ${awaitedBy(party)}`.trim() };
  }
  function takenIn(party: number, { inferredFrom }: Resource): string | undefined {
    const depth = inferredFrom ? frameTexts[party].frames.findIndex((frame) => inferredFrom.includes(frame)) : -1;
    let { node } = threads.at(party) ?? awaiting[party - threads.length];
    for (let step = 0; step < depth; step++) node = parent[node];
    return depth < 0 ? undefined : describe(node).label;
  }
  function stepOf(party: number): Step {
    const [holder, resource] = [graph.next[party], resourceOf(party) as Resource];
    const step = { who: partyOf(party), waitsFor: awaitedOf(resource) };
    if (holder === undefined) return step;
    return {
      ...step,
      holder: partyOf(holder),
      isOwn: holder === party && step.who.count === 1,
      takenIn: takenIn(holder, resource),
    };
  }
  const { hangs, heldUp } = findCauses(graph, resourceOf, stepOf);

  const blockedThreads = new Int32Array(waits.length);
  for (const { party } of threads) if (resourceOf(party)?.kind === 'task') blockedThreads[graph.next[party] ?? party]++;
  const chains = new Map<
    string,
    Pick<Chain, 'count' | 'awaits' | 'state' | 'blockedThreads'> & Place & { node: number }
  >();
  awaiting.forEach(({ count, node, isReady, file, line }, at) => {
    const party = threads.length + at;
    const state = heldUp.has(party)
      ? 'heldUp'
      : isReady
        ? 'ready'
        : resourceOf(party)?.kind === 'emptyChannel'
          ? 'idle'
          : 'pending';
    const awaits = awaitedBy(party);
    const chain = chains.get(`${node} ${state} ${awaits}`) ?? {
      count: 0,
      awaits,
      state,
      blockedThreads: 0,
      node,
      file,
      line,
    };
    chain.count += count;
    chain.blockedThreads += blockedThreads[party];
    chains.set(`${node} ${state} ${awaits}`, chain);
  });

  const byId = new Map(threads.map((thread) => [thread.id, thread]));
  const waiterCounts = new Map<number | undefined, number>();
  for (const { waitsFor } of threads) waiterCounts.set(waitsFor?.heldBy, (waiterCounts.get(waitsFor?.heldBy) ?? 0) + 1);
  const groups = new Map<string, { members: Thread[]; waiterCount: number }>();
  for (const thread of threads) {
    const waiterCount = waiterCounts.get(thread.id) ?? 0;
    // A thread that others wait for stands alone, so that it can be found.
    const resource = resourceOf(thread.party);
    const awaited = resource && (resource.kind === 'lock' || isContended(resource)) && thread.wait?.resource;
    const key = `${thread.node} ${thread.line} ${thread.state} ${awaited} ${heldUp.has(thread.party)} ${waiterCount && thread.id}`;
    if (!groups.has(key)) groups.set(key, { members: [], waiterCount });
    groups.get(key)?.members.push(thread);
  }
  const rankOf = ({
    members: [{ state, node, party }],
    waiterCount,
  }: {
    members: Thread[];
    waiterCount: number;
  }): number =>
    state === 'deadlocked'
      ? -3
      : waiterCount
        ? -2
        : heldUp.has(party)
          ? -1
          : statesByInterest.indexOf(state) + (node ? 0 : 1);
  const crashed = crash && byId.get(crash.thread);
  const inPool = markStacks(
    dataset.tree,
    Uint8Array.from(dataset.functions.name, (name) => Number(threadRoleOf(name) === poolWorker)),
  );
  const workers = threads.filter(({ node }) => inPool[node]);

  return {
    source,
    isPartial: dataset.warnings.some(({ code }) => code === 'no-heap' || code === 'heap-incomplete'),
    threadCount: threads.length,
    isPoolHeldUp: workers.length > 0 && !workers.some(({ state }) => ['idle', 'running', 'native'].includes(state)),
    crash: crash && {
      thread: { id: crash.thread, name: crashed?.name ?? '' },
      signal: crash.signal,
      ...placeOf(crashed?.node ?? 0),
      exceptions: crash.exceptions.map(({ node, type, ...rest }) => ({
        type: shortType(type),
        ...rest,
        ...describeStack({ node, ...rest }, isRethrow),
      })),
    },
    failures: failures
      .filter(({ node, service }) => service || userNodes[node])
      .sort((a, b) => Number(!a.service) - Number(!b.service) || b.count - a.count)
      .slice(0, limits.deadlocks)
      .map(({ node, count, type, service, address, ...place }) => ({
        ...{ count, address, type: shortType(type), service: service && shortType(service) },
        ...describeStack({ node, ...place }, isRethrow),
      })),
    hangCount: hangs.length,
    hangs: hangs.slice(0, limits.deadlocks),
    deadlocks: deadlocks.slice(0, limits.deadlocks).map((cycle) =>
      cycle.map((id) => {
        const thread = byId.get(id) as Thread;
        return { thread: nameOf(thread), ...placeOf(thread.node), lockType: shortType(thread.waitsFor?.type ?? '') };
      }),
    ),
    groupCount: groups.size,
    groups: [...groups.values()]
      .sort((a, b) => rankOf(a) - rankOf(b) || b.members.length - a.members.length)
      .slice(0, limits.groups)
      .map(({ members, waiterCount }) => {
        const [{ state, waitsFor, wait, party }] = members;
        const holder = byId.get(waitsFor?.heldBy ?? NaN);
        return {
          state,
          threadCount: members.length,
          threads: members.slice(0, limits.names).map(nameOf),
          ...describeStack(members[0]),
          lockType: waitsFor && shortType(waitsFor.type),
          hasTimeout: wait?.hasTimeout,
          holder: holder && { thread: nameOf(holder), state: holder.state, ...placeOf(holder.node) },
          wait: wait && stepOf(party),
          isHeldUp: heldUp.has(party),
          waiterCount,
        };
      }),
    chainCount: chains.size,
    callCount: sumOf(awaiting, ({ count }) => count),
    awaiting: [...chains.values()]
      .sort(
        (a, b) =>
          Math.sign(userNodes[b.node]) - Math.sign(userNodes[a.node]) ||
          chainStates.indexOf(a.state) - chainStates.indexOf(b.state) ||
          b.count - a.count,
      )
      .slice(0, limits.chains)
      .map(({ node, ...chain }) => ({
        ...chain,
        hasUserCode: userNodes[node] > 0,
        isRequest: inRequest[node] === 1,
        holdsUp: phaseOf(node),
        ...describeStack({ node, ...chain }),
      })),
  };
}
