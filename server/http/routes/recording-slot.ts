import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { recordEventPipe } from '../../capture/event-pipe.ts';
import { recordingName } from '../../capture/file-name.ts';
import { takeHeap } from '../../capture/heap.ts';
import type { ProviderChoice } from '../../capture/providers.ts';
import { DotflameError, toDotflameError } from '../../contract/errors.ts';
import type { RecordingPreset, RecordingRequest, RecordingStatus } from '../../contract/schemas/recording.ts';
import type { SnapshotFolder } from '../../library/folder.ts';
import { placeFamily } from '../../library/place-files.ts';
import { withStaging } from '../../library/staging.ts';

const choices: Record<Exclude<RecordingPreset, 'heap'>, ProviderChoice> = {
  default: {},
  requests: { requests: true },
  allocations: { allocations: true },
  samples: { profiles: ['dotnet-sampled-thread-time'] },
  gc: { profiles: ['gc-collect'] },
};

const endSignals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Holds the server's recording; only one runs at a time. It goes on when the page that started it is closed. */
export class RecordingSlot {
  latest?: RecordingStatus;
  private stopRequest = new AbortController();
  private ended?: Promise<unknown>;
  private isClosed = false;

  constructor(
    private readonly folder: SnapshotFolder,
    private readonly shutDown: () => void,
  ) {}

  start(request: RecordingRequest, name: string): void {
    if (this.isClosed) throw new DotflameError('cancelled', 'dotflame is shutting down: start it again.');
    if (this.latest && !this.latest.outcome)
      throw new DotflameError('usage', `${this.latest.name} is being recorded: stop that recording first.`);
    const status: RecordingStatus = {
      id: randomUUID(),
      ...request,
      name,
      phase: 'starting',
      elapsedMs: 0,
      sizeBytes: 0,
    };
    this.latest = status;
    this.stopRequest = new AbortController();
    // Without a handler, a signal would end the server at once and leave the recording in the staging folder.
    for (const signal of endSignals) process.on(signal, this.shutDown);
    this.ended = this.record(status, this.stopRequest.signal)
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

  /** Stops the recording, and resolves once its file is in the served folder. */
  async close(): Promise<void> {
    this.isClosed = true;
    this.stop();
    await this.ended;
  }

  private record(status: RecordingStatus, stopRequest: AbortSignal): Promise<RecordingStatus['outcome']> {
    const name = recordingName(status.name, status.preset === 'heap' ? 'gcdump' : 'nettrace');
    return withStaging(this.folder, async (staging) => {
      const { pid, preset, durationMs } = status;
      const onProgress = (progress: object): void => void Object.assign(status, progress);
      const options = { target: { pid }, file: join(staging, name), onProgress };
      const recording =
        preset === 'heap' ? takeHeap(options) : recordEventPipe({ ...options, choice: choices[preset], durationMs });
      if (stopRequest.aborted) recording.stop();
      else stopRequest.addEventListener('abort', () => recording.stop());
      const { files, notes } = await recording.done;
      const { root } = this.folder;
      const [snapshot] = await this.folder.adopt(join(root, placeFamily(files, root, name)));
      return { snapshot, notes };
    });
  }
}
