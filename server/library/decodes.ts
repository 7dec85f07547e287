import { DotflameError, toDotflameError } from '../contract/errors.ts';
import type { SnapshotState } from '../contract/schemas/library.ts';
import { decode } from '../decoders/decode.ts';
import type { Cache } from './cache.ts';
import type { Snapshot } from './snapshot.ts';

interface Job {
  progress: number;
  controller: AbortController;
  done: Promise<void>;
}

/** Decodes on demand, once however many ask. A failure is remembered until it is retried or the file changes. */
export class Decodes {
  private readonly jobs = new Map<string, Job>();
  private readonly failures = new Map<string, DotflameError>();

  constructor(readonly cache: Cache) {}

  stateOf(snapshot: Snapshot): SnapshotState {
    const { version, refusal } = snapshot;
    if (refusal) return { version, state: 'unsupported', problem: { code: 'unreadable', message: refusal } };
    const entry = this.cache.entryOf(snapshot);
    const job = this.jobs.get(entry);
    if (job) return { version, state: 'decoding', progress: job.progress };
    if (this.cache.has(snapshot)) return { version, state: 'ready' };
    const problem = this.failures.get(entry)?.toJSON();
    return problem ? { version, state: 'failed', problem } : { version, state: 'new' };
  }

  /** The cache entry of the decoded snapshot. */
  async ensure(snapshot: Snapshot): Promise<string> {
    if (snapshot.refusal) throw new DotflameError('unreadable', snapshot.refusal);
    const entry = this.cache.entryOf(snapshot);
    if (!this.jobs.has(entry) && !this.cache.has(snapshot)) {
      const failure = this.failures.get(entry);
      if (failure) throw failure;
      this.start(snapshot, entry);
    }
    await this.jobs.get(entry)?.done;
    return entry;
  }

  forgetFailure(snapshot: Snapshot): void {
    this.failures.delete(this.cache.entryOf(snapshot));
  }

  async cancel(snapshot: Snapshot): Promise<void> {
    const job = this.jobs.get(this.cache.entryOf(snapshot));
    job?.controller.abort();
    await Promise.allSettled([job?.done]);
  }

  async close(): Promise<void> {
    const jobs = [...this.jobs.values()];
    for (const { controller } of jobs) controller.abort();
    await Promise.allSettled(jobs.map(({ done }) => done));
  }

  private start(snapshot: Snapshot, entry: string): void {
    const controller = new AbortController();
    const controls = { signal: controller.signal, onProgress: (share: number) => void (job.progress = share) };
    const done = this.cache
      .store(snapshot, (folder) => decode(snapshot.file, folder, controls))
      .catch((error: unknown) => {
        const failure = toDotflameError(error);
        this.failures.set(entry, failure);
        throw failure;
      })
      .finally(() => this.jobs.delete(entry));
    const job: Job = { progress: 0, controller, done };
    this.jobs.set(entry, job);
  }
}
