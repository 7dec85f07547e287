import { DotflameError, toDotflameError } from '../../contract/errors.ts';
import type { Step } from '../../contract/schemas/case.ts';
import { recordEventPipe, type EventPipeOptions } from '../event-pipe.ts';
import { takeHeap } from '../heap.ts';
import { untilAborted, type RecordingResult, type Running } from '../recording.ts';
import { takeStacks, writeStacks } from '../stacks.ts';

export interface Consent {
  /** Without it, a pause of over half a second needs `mayPause`. */
  maxPauseMs?: number;
  /** Absent where nobody can answer. */
  mayPause?(question: string): Promise<boolean>;
}

const unaskedPauseMs = 500;
/** About what a dump of a small program takes. */
const dumpPauseMs = 2000;

/** Takes the captures of one case, and keeps to the pause that is allowed. */
export class Captures {
  private limitMs: number;
  private hasAsked: boolean;

  constructor(
    private readonly consent: Consent,
    private readonly signal: AbortSignal,
  ) {
    this.limitMs = consent.maxPauseMs ?? unaskedPauseMs;
    this.hasAsked = consent.maxPauseMs !== undefined;
  }

  record(
    { adds = [], durationMs }: Step,
    options: Omit<EventPipeOptions, 'choice'>,
    signal = this.signal,
  ): Promise<RecordingResult> {
    const choice = { requests: adds.includes('requests'), allocations: adds.includes('allocations') };
    return untilAborted(recordEventPipe({ ...options, choice, durationMs }), signal);
  }

  /** Gives its notes. */
  async take(step: Step, target: Running, file: string): Promise<string[]> {
    if (step.capture === 'recording') return (await this.record(step, { target, file })).notes;
    if (step.capture === 'heap') return this.takeHeap(target, file);
    const stacks = await takeStacks({ target, source: 'attach', maxPauseMs: this.limitMs }).catch(async () => {
      const mayDump =
        this.limitMs >= dumpPauseMs ||
        (await this.ask('Reading its locks takes a dump, which would pause the program for a second or more'));
      return takeStacks({ target, source: mayDump ? undefined : 'sampler', maxPauseMs: dumpPauseMs });
    });
    await writeStacks(stacks, file);
    return [];
  }

  private async takeHeap(target: Running, file: string): Promise<string[]> {
    try {
      const maxPauseMs = Number.isFinite(this.limitMs) ? this.limitMs : undefined;
      return (await untilAborted(takeHeap({ target, file, maxPauseMs }), this.signal)).notes;
    } catch (error) {
      const pause = /would pause the program for about [\d.]+ s/.exec(toDotflameError(error).message)?.[0];
      if (!pause) throw error;
      if (await this.ask(`A heap snapshot ${pause}`)) return this.takeHeap(target, file);
      throw new DotflameError('usage', `It ${pause}: --max-pause allows that.`);
    }
  }

  /** One answer holds for the whole case. */
  private async ask(question: string): Promise<boolean> {
    const wasAsked = this.hasAsked;
    this.hasAsked = true;
    if (wasAsked || !(await this.consent.mayPause?.(question))) return false;
    this.limitMs = Infinity;
    return true;
  }
}
