import { LRUCache } from 'lru-cache';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import pLimit from 'p-limit';
import { DotflameError, toDotflameError } from '../contract/errors.ts';
import type { SnapshotState } from '../contract/schemas/library.ts';
import { decode } from '../formats/decode.ts';
import { cancelled, runDecoder, type DecodeControls } from '../formats/decoder-process.ts';
import { checkFileSize } from '../formats/size-limits.ts';
import { installed } from '../platform/installation.ts';
import type { Cache } from './cache.ts';
import { hasChanged, type Snapshot } from './snapshot.ts';
import { isDamaged, sealEntry } from './stored-dataset.ts';

interface Job {
  progress: number;
  controller: AbortController;
  done: Promise<void>;
}

const cacheDiskFull =
  'The disk that holds the cache is full: free some space, run `dotflame cache --clear`, or set DOTFLAME_CACHE_DIR to another disk.';

/** A full disk is no fault of the file's. It is remembered only until a page that polls has shown it. */
const diskFullMemoryMs = 5000;

/** Decodes on demand, once however many ask. A failure is remembered until it is retried or the file changes. */
export class Decodes {
  private readonly jobs = new Map<string, Job>();
  private readonly failures = new LRUCache<string, DotflameError>({ max: 10_000 });
  /** The entries of each read that is under way. */
  private readonly reads = new Set<string[]>();
  /** The page asks about the two halves of a comparison one by one, and neither may push the other out. */
  private readonly latest = new LRUCache<string, true>({ max: 2 });
  private readonly limitConcurrency = pLimit(3);
  private readonly discards = new Map<string, Promise<void>>();

  constructor(readonly cache: Cache) {}

  stateOf(snapshot: Snapshot, isCached: (entry: string) => boolean = existsSync): SnapshotState {
    const { version, revision, refusal } = snapshot;
    if (refusal) return { version, revision, state: 'unsupported', problem: { code: 'unreadable', message: refusal } };
    const entry = this.cache.entryOf(snapshot);
    const job = this.jobs.get(entry);
    if (job) return { version, revision, state: 'decoding', progress: job.progress };
    if (isCached(entry)) return { version, revision, state: 'ready' };
    const problem = this.failures.get(entry)?.toJSON();
    return { version, revision, state: problem ? 'failed' : 'new', problem };
  }

  /** Decodes the snapshot unless it is cached, and returns the path of its cache entry. */
  async ensure(snapshot: Snapshot): Promise<string> {
    if (snapshot.refusal) throw new DotflameError('unreadable', snapshot.refusal);
    const entry = this.cache.entryOf(snapshot);
    this.latest.set(entry, true);
    this.cache.touch(entry);
    if (!this.jobs.has(entry) && !existsSync(entry)) {
      const failure = this.failures.get(entry);
      if (failure) throw failure;
      this.start(snapshot, entry);
    }
    await this.jobs.get(entry)?.done;
    return entry;
  }

  /** Hands the snapshots' entries to `read`. If it finds one corrupt, that one is decoded again. */
  async withEntries<Result>(
    snapshots: Snapshot[],
    read: (entries: string[]) => Result | Promise<Result>,
  ): Promise<Result> {
    const ensureAll = (): Promise<string[]> => Promise.all(snapshots.map((snapshot) => this.ensure(snapshot)));
    const entries = snapshots.map((snapshot) => this.cache.entryOf(snapshot));
    for (const entry of entries) if (this.failures.get(entry)?.code === 'disk-full') this.failures.delete(entry);
    this.reads.add(entries);
    try {
      return await read(await ensureAll());
    } catch (error) {
      if (toDotflameError(error).code !== 'cache-corrupt') throw error;
      await Promise.all(entries.map((entry) => this.discardIfDamaged(entry)));
      return await read(await ensureAll());
    } finally {
      this.reads.delete(entries);
    }
  }

  forgetFailure(snapshot: Snapshot): void {
    for (const each of [snapshot, ...(snapshot.members ?? [])]) this.failures.delete(this.cache.entryOf(each));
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

  /** Once for all who noticed. */
  private discardIfDamaged(entry: string): Promise<void> {
    const discard = async (): Promise<void> => {
      if (existsSync(entry) && (await isDamaged(entry))) await this.cache.remove(entry);
    };
    const discarding = this.discards.get(entry) ?? discard().finally(() => this.discards.delete(entry));
    this.discards.set(entry, discarding);
    return discarding;
  }

  /** The members are decoded first, outside the merge's own turn, which they would otherwise wait for. */
  private async merge(
    members: Snapshot[],
    store: (write: (folder: string) => Promise<void>) => Promise<void>,
    { signal, onProgress }: Required<DecodeControls>,
  ): Promise<void> {
    const needed = members.map((member) => this.cache.entryOf(member));
    this.reads.add(needed);
    try {
      for (const [done, member] of members.entries()) {
        await this.ensure(member).catch((error: unknown) => {
          const { code, message } = toDotflameError(error);
          throw new DotflameError(code, `${member.path}: ${message}`);
        });
        if (signal.aborted) throw cancelled();
        onProgress((done + 1) / (members.length + 1));
      }
      await this.withEntries(members, (entries) =>
        store(async (folder) => {
          await runDecoder(
            [process.execPath, installed.merger, folder, this.cache.folder, ...entries.map((each) => basename(each))],
            { signal },
          );
          await sealEntry(folder);
        }),
      );
    } finally {
      this.reads.delete(needed);
    }
  }

  private start(snapshot: Snapshot, entry: string): void {
    const controller = new AbortController();
    const controls = { signal: controller.signal, onProgress: (share: number) => (job.progress = share) };
    const write = async (folder: string): Promise<void> => {
      if (controller.signal.aborted) throw cancelled();
      checkFileSize(snapshot.sizeBytes);
      await decode(snapshot.file, snapshot, folder, controls);
      if (hasChanged(snapshot)) {
        throw new DotflameError(
          'unreadable',
          'The file changed while it was read: wait until it has been written in full.',
        );
      }
      await sealEntry(folder);
    };
    const isNeeded = (other: string): boolean =>
      this.latest.has(other) || [...this.reads].some((entries) => entries.includes(other));
    const store = (work: typeof write): Promise<void> =>
      this.limitConcurrency(() => this.cache.store(entry, work, isNeeded));
    const done = (snapshot.members ? this.merge(snapshot.members, store, controls) : store(write))
      .catch((error: unknown) => {
        const known = toDotflameError(error);
        const isDiskFull = known.code === 'disk-full';
        const failure = isDiskFull ? new DotflameError('disk-full', cacheDiskFull) : known;
        this.failures.set(entry, failure, { ttl: isDiskFull ? diskFullMemoryMs : 0 });
        throw failure;
      })
      .finally(() => this.jobs.delete(entry));
    const job: Job = { progress: 0, controller, done };
    this.jobs.set(entry, job);
  }
}
