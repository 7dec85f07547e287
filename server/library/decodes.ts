import { existsSync } from 'node:fs';
import pLimit from 'p-limit';
import { DotflameError, toDotflameError } from '../contract/errors.ts';
import type { SnapshotState } from '../contract/schemas/library.ts';
import { decode } from '../formats/decode.ts';
import { cancelled } from '../formats/decoder-process.ts';
import { checkFileSize } from '../formats/size-limits.ts';
import type { Cache } from './cache.ts';
import { hasChanged, type Snapshot } from './snapshot.ts';
import { sealEntry } from './stored-dataset.ts';

interface Job {
  progress: number;
  controller: AbortController;
  done: Promise<void>;
}

const cacheDiskFull =
  'The disk that holds the cache is full: free some space, run `dotflame cache --clear`, or set DOTFLAME_CACHE_DIR to another disk.';

/**
 * Decodes snapshots on demand. Concurrent callers share one job. A failure is remembered until it is retried or the
 * file changes.
 */
export class Decodes {
  private readonly jobs = new Map<string, Job>();
  private readonly failures = new Map<string, DotflameError>();
  private readonly limitConcurrency = pLimit(3);
  private discarding?: Promise<unknown>;

  constructor(readonly cache: Cache) {}

  stateOf(snapshot: Snapshot): SnapshotState {
    const { version, refusal } = snapshot;
    if (refusal) return { version, state: 'unsupported', problem: { code: 'unreadable', message: refusal } };
    const entry = this.cache.entryOf(snapshot);
    const job = this.jobs.get(entry);
    if (job) return { version, state: 'decoding', progress: job.progress };
    if (existsSync(entry)) return { version, state: 'ready' };
    const problem = this.failures.get(entry)?.toJSON();
    return problem ? { version, state: 'failed', problem } : { version, state: 'new' };
  }

  /** Decodes the snapshot unless it is cached, and returns the path of its cache entry. */
  async ensure(snapshot: Snapshot): Promise<string> {
    if (snapshot.refusal) throw new DotflameError('unreadable', snapshot.refusal);
    const entry = this.cache.entryOf(snapshot);
    await this.cache.touch(entry);
    if (!this.jobs.has(entry) && !existsSync(entry)) {
      const failure = this.failures.get(entry);
      if (failure) throw failure;
      this.start(snapshot, entry);
    }
    await this.jobs.get(entry)?.done;
    return entry;
  }

  /**
   * Calls `read` with the snapshots' cache entries. If one is corrupt, they are decoded again and `read` is retried
   * once. Callers that meet the corruption at the same time share that decode.
   */
  async withEntries<Result>(
    snapshots: Snapshot[],
    read: (entries: string[]) => Result | Promise<Result>,
  ): Promise<Result> {
    const ensureAll = (): Promise<string[]> => Promise.all(snapshots.map((snapshot) => this.ensure(snapshot)));
    const entries = await ensureAll();
    const discardingBefore = this.discarding;
    try {
      return await read(entries);
    } catch (error) {
      if (toDotflameError(error).code !== 'cache-corrupt') throw error;
      if (this.discarding === discardingBefore)
        this.discarding = Promise.all(entries.map((entry) => this.cache.remove(entry)));
      await this.discarding;
      return read(await ensureAll());
    }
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
    const write = async (folder: string): Promise<void> => {
      if (controller.signal.aborted) throw cancelled();
      checkFileSize(snapshot.sizeBytes);
      await decode(snapshot.file, snapshot, folder, {
        signal: controller.signal,
        onProgress: (share) => (job.progress = share),
      });
      if (await hasChanged(snapshot)) {
        throw new DotflameError(
          'unreadable',
          'The file changed while it was read: wait until it has been written in full.',
        );
      }
      await sealEntry(folder);
    };
    const done = this.limitConcurrency(() => this.cache.store(entry, write))
      .catch((error: unknown) => {
        const known = toDotflameError(error);
        const failure = known.code === 'disk-full' ? new DotflameError('disk-full', cacheDiskFull) : known;
        this.failures.set(entry, failure);
        throw failure;
      })
      .finally(() => this.jobs.delete(entry));
    const job: Job = { progress: 0, controller, done };
    this.jobs.set(entry, job);
  }
}
