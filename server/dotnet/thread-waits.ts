import type { LockWait, WaitState } from '../contract/schemas/stacks.ts';
import { ioRoles, Role } from './frame-roles.ts';
import { isLibrary } from './libraries.ts';
import { rolesOfName } from './match-frames.ts';

export interface ReadThread {
  id: number;
  /** `module!Type.Method(arguments)`, innermost first. */
  frames: string[];
  isInManagedCode: boolean;
  waitsFor?: LockWait;
}

/** A thread waits for one lock at most, so following holders from any thread ends, or enters one cycle. */
export function findDeadlocks(threads: ReadThread[]): number[][] {
  const holders = new Map(threads.map(({ id, waitsFor }) => [id, waitsFor?.hasTimeout ? undefined : waitsFor?.heldBy]));
  const seen = new Set<number>();
  return threads.flatMap(({ id }) => {
    const path: number[] = [];
    let next: number | undefined = id;
    for (; next !== undefined && !seen.has(next); next = holders.get(next)) {
      seen.add(next);
      path.push(next);
    }
    return next !== undefined && path.includes(next) ? [path.slice(path.indexOf(next))] : [];
  });
}

const moduleOf = (frame: string): string => frame.slice(0, Math.max(0, frame.indexOf('!')));
const rolesOf = (frame: string): number => rolesOfName(frame.slice(frame.indexOf('!') + 1).replace(/\(.*/s, ''));

/** What a thread that is in no deadlock is doing. */
export function classifyWait({ frames, isInManagedCode, waitsFor }: ReadThread): WaitState {
  if (waitsFor) return 'lock';
  if (!frames.length) return isInManagedCode ? 'running' : 'idle';
  // Only the library code below the user's innermost method tells what that method waits for.
  const userAt = frames.findIndex((frame) => !isLibrary(moduleOf(frame) || 'System'));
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
