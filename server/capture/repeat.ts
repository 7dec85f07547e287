import { setTimeout as sleep } from 'node:timers/promises';
import { DotflameError } from '../contract/errors.ts';
import { recordArmed, type Arming } from './armed.ts';
import { findOwnProcess, isRunning, processNamed } from './processes.ts';
import type { Running } from './recording.ts';
import { describeCause, waitForTrigger, type Trigger } from './trigger.ts';

/** When to record: each time that a trigger fires, or on a schedule. */
export interface Plan {
  target: Running;
  trigger?: Trigger;
  everyMs?: number;
  count: number;
  /** Between a recording and the next wait for the trigger. */
  pauseMs: number;
}

export interface PlanControls {
  signal: AbortSignal;
  /** Ends at this signal, and tells whether there is a file. */
  record(pid: number, signal: AbortSignal, arming?: Arming): Promise<boolean>;
  /** `cause` is what the trigger saw. */
  onFired?(cause: string): void;
  /** Gives a way to fire by hand, and takes it away again. */
  onArmed?(saveNow: (() => void) | undefined): void;
  onWaiting(status: string): void;
  onNote(note: string): void;
}

export const defaultPauseMs = 60_000;
export const defaultBeforeMs = 30_000;
/** Nobody is there to stop such a recording. */
export const plannedDurationMs = 10_000;
const lookAgainMs = 2000;
/** A timer of more than 24 days would fire at once. */
const longestSleepMs = 2 ** 31 - 1;

export async function sleepUntil(atMs: number, signal: AbortSignal): Promise<void> {
  while (performance.now() < atMs && !signal.aborted)
    await sleep(Math.min(longestSleepMs, atMs - performance.now()), undefined, { signal }).catch(() => {});
}

/** The process of that name, as soon as there is just one. During a restart there may be none, or two. */
async function awaitProcess(
  { name, machine }: Extract<Running, { name: string }>,
  { signal, onWaiting, onNote }: PlanControls,
): Promise<number | undefined> {
  for (let isFirst = true; !signal.aborted; isFirst = false) {
    const found = await processNamed(name, machine).catch((error: Error) => void (isFirst && onNote(error.message)));
    if (found) return found.pid;
    onWaiting(`Waiting for ${name} to start`);
    await sleepUntil(performance.now() + lookAgainMs, signal);
  }
  return undefined;
}

/** Records by the plan until it is done or stopped, and follows a named process through its restarts. Gives the number of recordings. */
export async function followPlan(plan: Plan, controls: PlanControls): Promise<number> {
  const { target, trigger, everyMs } = plan;
  const { signal, onWaiting, onNote } = controls;
  let pid: number | undefined = await findOwnProcess(target);
  let taken = 0;
  let dueMs = performance.now();

  /** False if the process has ended. */
  async function recordOnce(running: number): Promise<boolean> {
    if (!(await isRunning(running, target))) return false;
    const waiting = `Waiting for ${trigger?.condition.text}`;
    const onValue = (value: string): void => onWaiting(`${waiting}: it is ${value}`);
    const options = trigger && { ...trigger, pid: running, machine: target.machine, signal, onValue, onNote };
    if (options?.beforeMs) {
      const { isSaved, hasFired } = await recordArmed(options, options.beforeMs, controls, () => onWaiting(waiting));
      taken += Number(isSaved);
      if (!hasFired) return signal.aborted;
    } else {
      if (trigger) onWaiting(waiting);
      const fired = options && (await waitForTrigger(options));
      if (typeof fired === 'string') return fired === 'stopped';
      if (trigger && fired) controls.onFired?.(describeCause(trigger.condition, fired.value));
      await controls.record(running, signal);
      taken++;
    }
    // A schedule keeps its beat, and leaves out the turns that have passed.
    if (everyMs) dueMs += everyMs * Math.max(1, Math.ceil((performance.now() - dueMs) / everyMs));
    else dueMs = performance.now() + plan.pauseMs;
    return true;
  }

  while (pid !== undefined && taken < plan.count) {
    if (dueMs > performance.now()) {
      const clock = new Date(Date.now() + dueMs - performance.now()).toLocaleTimeString();
      onWaiting(trigger ? `Pausing until ${clock}` : `The next recording is at ${clock}`);
    }
    await sleepUntil(dueMs, signal);
    if (signal.aborted) break;
    const lives = await recordOnce(pid).catch((error: unknown) => {
      // A process that is starting or ending cannot be reached for a moment.
      const mayPass = error instanceof DotflameError && error.code === 'unreadable' && 'name' in target && taken > 0;
      if (!mayPass) throw error;
      onNote(error.message);
      dueMs = performance.now() + lookAgainMs;
      return false;
    });
    if (lives || taken >= plan.count) continue;
    if (!('name' in target)) {
      if (!taken)
        throw new DotflameError(
          'unreadable',
          `Process ${pid} ended before anything was recorded: on the command line, -n follows a program through its restarts.`,
        );
      onNote(`Process ${pid} has ended.`);
      break;
    }
    const before: number = pid;
    pid = await awaitProcess(target, controls);
    if (pid !== undefined && pid !== before) onNote(`${target.name} has restarted, as process ${pid}.`);
  }
  return taken;
}
