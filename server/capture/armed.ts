import type { Before } from './event-pipe.ts';
import { findOtherTools } from './other-tools.ts';
import type { RecordingProgress } from './recording.ts';
import type { PlanControls } from './repeat.ts';
import { describeCause, waitForTrigger, type TriggerOptions } from './trigger.ts';

/** What a plan gives to a recording that is armed. That must pass its progress on. */
export interface Arming {
  before: Before;
  onProgress(progress: RecordingProgress): void;
}

/** Arms a recording, and fires it when the condition holds or the user asks. */
export async function recordArmed(
  trigger: TriggerOptions,
  keptMs: number,
  controls: Pick<PlanControls, 'record' | 'onArmed' | 'onFired'>,
  onWaiting: () => void,
): Promise<{ isSaved: boolean; hasFired: boolean }> {
  const others = trigger.takesOver ? undefined : await findOtherTools(trigger.pid, trigger);
  const over = new AbortController();
  const end = (): void => over.abort();
  if (trigger.signal.aborted) return { isSaved: false, hasFired: false };
  trigger.signal.addEventListener('abort', end);
  let hasFired = false;
  let pass: (cause: string) => void;
  const fired = new Promise<string>((resolve) => (pass = resolve));
  function fire(cause: string): void {
    if (hasFired || over.signal.aborted) return;
    hasFired = true;
    controls.onArmed?.(undefined);
    controls.onFired?.(cause);
    pass(cause);
  }

  let watching: Promise<unknown> | undefined;
  // The watch comes second, or the work of attaching could meet the condition.
  function onProgress({ phase }: RecordingProgress): void {
    if (phase !== 'waiting' || watching) return;
    controls.onArmed?.(() => fire('the user asked'));
    onWaiting();
    watching = waitForTrigger({
      ...trigger,
      others,
      signal: over.signal,
      onValue: (value) => hasFired || trigger.onValue?.(value),
      onMet: (value) => fire(describeCause(trigger.condition, value)),
    });
    watching.catch(() => hasFired || end());
  }

  try {
    const isSaved = await controls.record(trigger.pid, over.signal, { before: { keptMs, fired }, onProgress });
    end();
    // A watch that failed is why there is no file.
    if (!isSaved) await watching;
    return { isSaved, hasFired };
  } finally {
    end();
    trigger.signal.removeEventListener('abort', end);
    controls.onArmed?.(undefined);
    await watching?.catch(() => {});
  }
}
