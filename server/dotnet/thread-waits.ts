import type { Place } from '../contract/place.ts';
import type { Resource, StacksFile, Wait, WaitState } from '../contract/schemas/stacks.ts';
import { ioRoles, Role } from './frame-roles.ts';
import { isLibrary } from './libraries.ts';
import { rolesOfName } from './match-frames.ts';
import { followWaits } from './wait-graph.ts';

export interface ReadThread extends Place {
  id: number;
  name: string;
  /** `module!Type.Method(arguments)`, innermost first. */
  frames: string[];
  isInManagedCode?: boolean;
  /** Where it is known already. */
  state?: WaitState;
  wait?: Wait;
}

export interface ReadStacks extends Pick<StacksFile, 'awaiting'> {
  threads: ReadThread[];
  resources: Resource[];
}

const lockKinds = ['lock', 'readerWriterLock', 'staticConstructor'];

const moduleOf = (frame: string): string => frame.slice(0, Math.max(0, frame.indexOf('!')));
const isUsers = (frame: string): boolean => !isLibrary(moduleOf(frame) || 'System');
const rolesOf = (frame: string): number => rolesOfName(frame.slice(frame.indexOf('!') + 1).replace(/\(.*/s, ''));

/** What a thread that is in no deadlock is doing. */
function classifyWait({ frames, isInManagedCode }: ReadThread, awaited?: Resource): WaitState {
  if (awaited && lockKinds.includes(awaited.kind)) return 'lock';
  if (!frames.length) return isInManagedCode ? 'running' : 'idle';
  // Only the library code below the user's innermost method tells what that method waits for.
  const userAt = frames.findIndex(isUsers);
  const inner = frames.slice(0, userAt < 0 ? undefined : userAt + 1).map(rolesOf);
  const has = (roles: number): boolean => inner.some((each) => each & roles);
  const waits = has(Role.wait) || (inner[0] & Role.waitAtLeaf) !== 0;
  if (isInManagedCode && !waits) return 'running';
  if (has(Role.idles) || (waits && userAt < 0 && !has(Role.runsWork))) return 'idle';
  if (has(ioRoles)) return 'io';
  if (!waits) return 'native';
  if (has(Role.waitsForTask)) return 'task';
  if (has(Role.takesLock) && !has(Role.waitsForWork)) return 'lock';
  return has(Role.sleeps) ? 'sleeping' : 'waiting';
}

/** Gives each thread its state, and finds the deadlocks. */
export function judgeThreads(
  stacks: ReadStacks,
): Pick<StacksFile, 'threads' | 'deadlocks' | 'awaiting' | 'resources' | 'cycles'> {
  const { awaiting, resources } = stacks;
  const { cycles, free } = followWaits(stacks);
  const deadlocked = new Set(cycles.flat());
  const threads = stacks.threads.map((thread, party) => {
    const { id, name, frames, wait, file, line } = thread;
    const awaited = wait && resources[wait.resource];
    const own = thread.state ?? classifyWait(thread, awaited);
    // Main's wait for its own async body is rest only while that stands in a library, as a host does, and can go on.
    const rests = free.has(party) && !awaited?.chains.some((chain) => isUsers(awaiting[chain]?.frames[0] ?? ''));
    const state = deadlocked.has(party) ? 'deadlocked' : own === 'idle' && !rests ? 'task' : own;
    const waitsFor =
      wait && awaited?.kind === 'lock'
        ? { lock: wait.resource + 1, type: awaited.type, heldBy: awaited.threads.at(0), hasTimeout: wait.hasTimeout }
        : undefined;
    return { id, name, state, frames, waitsFor, wait, file, line };
  });
  return {
    threads,
    deadlocks: cycles
      .filter((cycle) => cycle.every((party) => threads.at(party)?.waitsFor))
      .map((cycle) => cycle.map((party) => threads[party].id)),
    awaiting,
    resources,
    cycles: cycles.map((cycle) =>
      cycle.map((party) =>
        party < threads.length ? { thread: threads[party].id } : { chain: party - threads.length },
      ),
    ),
  };
}
