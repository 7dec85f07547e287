import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Arming } from '../capture/armed.ts';
import { recordEventPipe } from '../capture/event-pipe.ts';
import { datedNow, recordingName } from '../capture/file-name.ts';
import { takeHeap } from '../capture/heap.ts';
import type { Machine } from '../capture/machine.ts';
import type { ProviderChoice } from '../capture/providers.ts';
import { untilAborted, type Recording, type RecordingProgress, type Running } from '../capture/recording.ts';
import { defaultBeforeMs, defaultPauseMs, followPlan, plannedDurationMs } from '../capture/repeat.ts';
import { saveStacks } from '../capture/stacks.ts';
import { caseExtension } from '../contract/case-wording.ts';
import { parseCondition } from '../contract/condition.ts';
import { DotflameError, toDotflameError } from '../contract/errors.ts';
import type { RecordingPreset, RecordingRequest, RecordingStatus } from '../contract/schemas/recording.ts';
import type { SnapshotFolder } from '../library/folder.ts';
import { placeFamily } from '../library/place-files.ts';
import { withStaging } from '../library/staging.ts';
import type { Engine } from './engine.ts';
import { makeCase } from './make-case.ts';

const choices: Record<Exclude<RecordingPreset, 'heap' | 'stacks'>, ProviderChoice> = {
  default: {},
  requests: { requests: true },
  allocations: { allocations: true },
  samples: { sampler: 'auto', clrevents: 'gc+loader' },
  gc: { profiles: ['gc-collect'] },
};

const extensions: Partial<Record<RecordingStatus['preset'], string>> = {
  heap: 'gcdump',
  stacks: 'stacks.json',
  diagnose: caseExtension,
};

function begin(
  status: RecordingStatus,
  target: Running,
  preset: RecordingPreset,
  file: string,
  arming?: Arming,
): Recording {
  const { durationMs } = status;
  const options = {
    target,
    file,
    before: arming?.before,
    onProgress(progress: RecordingProgress): void {
      Object.assign(status, progress);
      arming?.onProgress(progress);
    },
  };
  if (preset === 'stacks') return saveStacks(options);
  return preset === 'heap' ? takeHeap(options) : recordEventPipe({ ...options, choice: choices[preset], durationMs });
}

const endSignals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Holds the server's recording; only one runs at a time. It goes on when the page that started it is closed. */
export class RecordingSlot {
  latest?: RecordingStatus;
  /** Present while a recording is armed. */
  saveNow?: () => void;
  private stopRequest = new AbortController();
  private ended?: Promise<unknown>;
  private isClosed = false;

  constructor(
    private readonly folder: SnapshotFolder,
    private readonly engine: Engine,
    private readonly shutDown: () => void,
  ) {}

  start(request: RecordingRequest, name: string, machine?: Machine): void {
    if (this.isClosed) throw new DotflameError('cancelled', 'dotflame is shutting down: start it again.');
    if (this.latest && !this.latest.outcome)
      throw new DotflameError(
        'usage',
        `${this.latest.name} is being ${this.latest.phase === 'waiting' ? `watched for ${this.latest.when}` : 'recorded'}: stop that recording first.`,
      );
    const { when, forMs, count, pauseMs, preset } = request;
    if (when !== undefined && preset === 'diagnose')
      throw new DotflameError('usage', 'Here only a recording can wait: use dotflame diagnose --wait.');
    if (when !== undefined) parseCondition(when);
    else if (forMs || request.beforeMs || pauseMs || (count ?? 1) > 1)
      throw new DotflameError('usage', 'forMs, beforeMs, count and pauseMs apply only with a condition: add `when`.');
    const status: RecordingStatus = {
      id: randomUUID(),
      ...request,
      name,
      durationMs: request.durationMs ?? (when && !extensions[preset] ? plannedDurationMs : undefined),
      beforeMs: when && !extensions[preset] ? (request.beforeMs ?? defaultBeforeMs) : undefined,
      phase: when ? 'waiting' : 'starting',
      saved: [],
      elapsedMs: 0,
      sizeBytes: 0,
    };
    this.latest = status;
    this.stopRequest = new AbortController();
    // Without a handler, a signal would end the server at once and leave the recording in the staging folder.
    for (const signal of endSignals) process.on(signal, this.shutDown);
    this.ended = this.run(status, { pid: request.pid, machine }, this.stopRequest.signal)
      .then(
        (outcome) => (status.outcome = outcome),
        (error: unknown) => (status.outcome = { notes: [], problem: toDotflameError(error).toJSON() }),
      )
      .finally(() => {
        for (const signal of endSignals) process.off(signal, this.shutDown);
      });
  }

  stop(): void {
    this.stopRequest.abort();
  }

  /** Resolves when the latest recording has ended. */
  async outcome(): Promise<NonNullable<RecordingStatus['outcome']>> {
    const { latest } = this;
    await this.ended;
    return latest?.outcome ?? { notes: [] };
  }

  /** Stops the recording, and resolves once its file is in the served folder. */
  async close(): Promise<void> {
    this.isClosed = true;
    this.stop();
    await this.ended;
  }

  private async run(
    status: RecordingStatus,
    target: Running,
    signal: AbortSignal,
  ): Promise<RecordingStatus['outcome']> {
    const { pid, when, forMs: holdMs, beforeMs, count = 1, pauseMs = defaultPauseMs } = status;
    const notes = new Set<string>();
    const record = async (_: number, ended: AbortSignal, arming?: Arming): Promise<boolean> => {
      const savedBefore = status.saved.length;
      Object.assign(status, { phase: 'starting', waiting: undefined, elapsedMs: 0, sizeBytes: 0 });
      for (const note of await this.record(status, target, ended, arming)) notes.add(note);
      return status.saved.length > savedBefore;
    };
    if (!when) await record(pid, signal);
    else {
      const plan = { target, trigger: { condition: parseCondition(when), holdMs, beforeMs }, count, pauseMs };
      await followPlan(plan, {
        signal,
        record,
        onArmed: (saveNow) => (status.isArmed = !!(this.saveNow = saveNow)),
        onWaiting: (waiting) => Object.assign(status, { phase: 'waiting', waiting }),
        onNote: (note) => notes.add(note),
      });
    }
    return { snapshot: status.saved.at(-1), notes: [...notes] };
  }

  /** Gives the recording's notes. */
  private record(
    status: RecordingStatus,
    target: Running,
    stopRequest: AbortSignal,
    arming?: Arming,
  ): Promise<string[]> {
    const name = recordingName(status.name, extensions[status.preset] ?? 'nettrace', arming ? undefined : status.when);
    return withStaging(this.folder, async (staging) => {
      const { files, notes } = await (status.preset === 'diagnose'
        ? makeCase(this.folder, this.engine, status, target, staging, stopRequest)
        : untilAborted(begin(status, target, status.preset, join(staging, name), arming), stopRequest));
      if (!files.length) return notes;
      const { root } = this.folder;
      status.saved.push(
        ...(await this.folder.adopt(join(root, placeFamily(files, root, arming ? datedNow(name) : name)))),
      );
      return notes;
    });
  }
}
