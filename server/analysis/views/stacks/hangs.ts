import type { Hang, Resource, Step } from '../../../contract/schemas/stacks.ts';
import type { WaitGraph } from '../../../dotnet/wait-graph.ts';
import { sumOf } from '../../support/sums.ts';

const mostSteps = 20;
/** Fewer are everyday contention, which their own stacks show. */
const leastQueued = 3;

/** A semaphore that nobody holds may be a signal, which idle consumers wait for. */
export const isContended = ({ kind, threads, chains }: Resource): boolean =>
  kind === 'fullChannel' || (kind !== 'task' && kind !== 'thread' && threads.length + chains.length > 0);

/** What is the same for two waits in the same code, whichever threads and objects they are of. */
const shapeOf = ({ who, waitsFor }: Step): string => JSON.stringify([!who.thread, who.method, who.line, waitsFor]);

function mergeSteps(steps: Step[]): Step[] {
  const merged = new Map<string, Step>();
  for (const step of steps) {
    const shape = shapeOf(step) + step.holder?.method;
    const first = merged.get(shape);
    merged.set(
      shape,
      first ? { ...first, isOwn: false, who: { ...first.who, count: first.who.count + step.who.count } } : step,
    );
  }
  return [...merged.values()].sort((a, b) => b.who.count - a.who.count).slice(0, mostSteps);
}

function countParties(steps: Step[]): Hang['total'] {
  const total = { threads: 0, calls: 0 };
  for (const { who } of steps) total[who.thread ? 'threads' : 'calls'] += who.count;
  return total;
}

/**
 * Books each waiting party under one cause: the deadlock that its wait leads to, or else the last lock, semaphore or full channel on
 * the way. Causes that differ only in their threads and objects are one.
 */
export function findCauses(
  { next, cycles }: WaitGraph,
  resourceOf: (party: number) => Resource | undefined,
  stepOf: (party: number) => Step,
): { hangs: Hang[]; heldUp: Set<number> } {
  interface Cause {
    cycle?: number[];
    instances: Set<unknown>;
    direct: number[];
    behind: number[];
  }
  const causes = new Map<string, Cause>();
  function causeFor(shape: string, instance: unknown, cycle?: number[]): Cause {
    const cause = causes.get(shape) ?? { cycle, instances: new Set(), direct: [], behind: [] };
    causes.set(shape, cause);
    cause.instances.add(instance);
    return cause;
  }
  const causeOf = new Map<number, Cause | undefined>();
  for (const cycle of cycles) {
    const cause = causeFor(cycle.map(stepOf).map(shapeOf).sort().join(), cycle, cycle);
    for (const party of cycle) {
      causeOf.set(party, cause);
      cause.direct.push(party);
    }
  }
  for (let start = 0; start < next.length; start++) {
    const path: number[] = [];
    let last: number | undefined = start;
    for (; last !== undefined && !causeOf.has(last); last = next[last]) {
      causeOf.set(last, undefined);
      path.push(last);
    }
    let cause = last === undefined ? undefined : causeOf.get(last);
    for (const party of path.reverse()) {
      const resource = resourceOf(party);
      if (!cause && resource && isContended(resource)) {
        const { waitsFor, holder } = stepOf(party);
        cause = causeFor(JSON.stringify([waitsFor, holder?.method]), resource);
      }
      causeOf.set(party, cause);
      cause?.[cause.instances.has(resource) ? 'direct' : 'behind'].push(party);
    }
  }
  const sizeOf = ({ direct, behind }: Cause): number =>
    sumOf([...direct, ...behind], (party) => stepOf(party).who.count);
  const found = [...causes.values()]
    .filter((cause) => cause.cycle || sizeOf(cause) >= leastQueued)
    .map((cause) => ({ ...cause, size: sizeOf(cause) }))
    .sort((a, b) => Number(!!b.cycle) - Number(!!a.cycle) || b.size - a.size);
  const hangs = found.map(({ cycle, instances, direct, behind }): Hang => {
    const [steps, stepsBehind] = [direct.map(stepOf), behind.map(stepOf)];
    return {
      isDeadlock: !!cycle,
      times: instances.size,
      waiting: countParties(cycle?.map(stepOf) ?? steps),
      total: countParties([...steps, ...stepsBehind]),
      totalBehind: countParties(stepsBehind),
      steps: cycle?.slice(0, mostSteps).map(stepOf) ?? mergeSteps(steps),
      behind: mergeSteps(stepsBehind),
    };
  });
  return { hangs, heldUp: new Set(found.flatMap(({ direct, behind }) => [...direct, ...behind])) };
}
