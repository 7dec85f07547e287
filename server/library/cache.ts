import { createHash } from 'node:crypto';
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  statSync,
  utimesSync,
} from 'node:fs';
import { mkdir, readdir, rename, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { writeAtomically } from '../platform/atomic-write.ts';
import { abandonedAfterMs, newDraftId, quietMsOf, writerOf } from '../platform/drafts.ts';
import { readVersions } from '../platform/installation.ts';
import { configuredCacheFolder, recordersName } from '../platform/user-folders.ts';
import { makePrivate } from '../platform/private-files.ts';
import { stampSymbols } from '../platform/source-settings.ts';
import { addUsage, forgetUsage, resetUsage, usageFileName } from './cache-usage.ts';
import type { Snapshot } from './snapshot.ts';
import { folderStampOf } from './stamps.ts';

// Only names of these two forms are ever deleted, in case DOTFLAME_CACHE_DIR holds other files too.
const entryName = /^entry-[0-9a-f]{32}$/;
const draftName = /^draft-[0-9a-f-]{20,40}$/;
const stickyBit = 0o1000;

/** A trim measures every entry, so it makes room for many decodes. */
const shareAfterTrim = 0.9;

export interface CacheEntry {
  folder: string;
  sizeBytes: number;
  usedMs: number;
}

/** A folder with other uses, such as /tmp, must not be closed to its other users. */
function holdsOnlyCache(folder: string): boolean {
  const isForEverybody = folder === resolve(tmpdir()) || (statSync(folder).mode & stickyBit) !== 0;
  const isOwn = (name: string): boolean =>
    [usageFileName, recordersName].includes(name) || entryName.test(name) || draftName.test(name);
  return !isForEverybody && readdirSync(folder).every(isOwn);
}

/** Falls back to a temporary folder, deleted on exit, if `folder` is not writable or cannot be made private. */
function usableFolder(folder: string): string {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    makePrivate(join(folder, usageFileName));
    if (!holdsOnlyCache(folder) || makePrivate(folder)) return folder;
  } catch {
    // The temporary folder serves instead.
  }
  const temporary = mkdtempSync(join(tmpdir(), 'dotflame-cache-'));
  process.once('exit', () => rmSync(temporary, { recursive: true, force: true }));
  return temporary;
}

export async function sizeOfEntry(folder: string): Promise<number> {
  // A file may be renamed between `readdir` and `stat`; it then counts as empty.
  const sizeOf = (name: string): Promise<number> =>
    stat(join(folder, name)).then(
      ({ size }) => size,
      () => 0,
    );
  const sizes = await Promise.all((await readdir(folder)).map(sizeOf));
  return sizes.reduce((sum, size) => sum + size, 0);
}

/** One folder per decoded snapshot, shared by all dotflame processes. An entry is rebuilt, never migrated. */
export class Cache {
  private readonly decoderVersion = readVersions().decoder + stampSymbols();
  private readonly knownEntries = new WeakMap<Snapshot, string>();
  private listed?: { stamp?: string; entries: Set<string> };

  constructor(
    readonly folder = usableFolder(configuredCacheFolder()),
    readonly limitBytes = 1e6 * (Number(process.env.DOTFLAME_CACHE_MB) || 4000),
  ) {}

  entryOf(snapshot: Snapshot): string {
    let entry = this.knownEntries.get(snapshot);
    if (!entry) {
      const { file, member, revision, listsEvents } = snapshot;
      const hash = createHash('sha256').update([file, member, revision, this.decoderVersion].join('\0'));
      if (listsEvents) hash.update(`\0${listsEvents}`);
      entry = join(this.folder, `entry-${hash.digest('hex').slice(0, 32)}`);
      this.knownEntries.set(snapshot, entry);
    }
    return entry;
  }

  /** For asking about many entries at once. The folder is read only when it has changed. */
  presentEntries(): Set<string> {
    const stats = statSync(this.folder, { throwIfNoEntry: false });
    const stamp = stats && folderStampOf(stats);
    if (!stamp || stamp !== this.listed?.stamp) this.listed = { stamp, entries: new Set(this.named(entryName)) };
    return this.listed.entries;
  }

  /** Marks an entry as recently used, so that `trim` keeps it longer. */
  touch(entry: string): void {
    const now = new Date();
    try {
      utimesSync(entry, now, now);
    } catch {
      // It has not been decoded yet, or is another user's.
    }
  }

  /** An entry appears whole or not at all. It may push others out, but none that `isNeeded`. */
  async store(
    entry: string,
    write: (folder: string) => Promise<void>,
    isNeeded: (entry: string) => boolean,
  ): Promise<void> {
    let isWritten = false;
    const writeDraft = async (draft: string): Promise<void> => {
      await mkdir(draft, { recursive: true, mode: 0o700 });
      makePrivate(draft);
      await write(draft);
      isWritten = true;
    };
    await writeAtomically(entry, writeDraft, this.newDraftName()).catch((error: unknown) => {
      // Another dotflame process stored the same entry first, which is not an error.
      if (!isWritten || !existsSync(entry)) throw error;
    });
    const usedBytes = await addUsage(this.folder, await sizeOfEntry(entry).catch(() => 0));
    if (usedBytes > this.limitBytes) await this.trim((each) => each === entry || isNeeded(each));
  }

  /** Renames the entry before deleting it, so that no other process sees half of it. */
  async remove(entry: string): Promise<void> {
    const draft = this.newDraftName();
    await rename(entry, draft).catch(() => {});
    await rm(draft, { recursive: true, force: true }).catch(() => {});
  }

  /** Most recently used first. */
  async entries(): Promise<CacheEntry[]> {
    const entries = await Promise.allSettled(
      this.named(entryName).map(async (folder) => ({
        folder,
        sizeBytes: await sizeOfEntry(folder),
        usedMs: (await stat(folder)).mtimeMs,
      })),
    );
    return entries
      .flatMap((entry) => (entry.status === 'fulfilled' ? [entry.value] : []))
      .sort((a, b) => b.usedMs - a.usedMs);
  }

  /** Only a decode that is running keeps its draft. */
  async clear(): Promise<void> {
    for (const entry of this.named(entryName)) await this.remove(entry);
    await this.removeAbandonedDrafts(0);
    await forgetUsage(this.folder);
  }

  /** What killed instances left behind. */
  async removeAbandonedDrafts(unknownAfterMs = abandonedAfterMs): Promise<void> {
    for (const draft of this.named(draftName)) {
      const writer = writerOf(draft);
      if (writer === 'ended' || (writer === 'unknown' && quietMsOf(draft) >= unknownAfterMs)) await this.remove(draft);
    }
  }

  /** Measures the cache, and removes the least recently used entries until there is room. */
  private async trim(isSpared: (entry: string) => boolean): Promise<void> {
    const entries = await this.entries();
    let usedBytes = entries.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0);
    for (const { folder, sizeBytes } of entries.reverse()) {
      if (usedBytes <= shareAfterTrim * this.limitBytes || isSpared(folder)) continue;
      await this.remove(folder);
      usedBytes -= sizeBytes;
    }
    await resetUsage(this.folder, usedBytes);
    await this.removeAbandonedDrafts();
  }

  private named(pattern: RegExp): string[] {
    try {
      const names = readdirSync(this.folder).filter((name) => pattern.test(name));
      return names.map((name) => join(this.folder, name));
    } catch {
      return [];
    }
  }

  private newDraftName(): string {
    return join(this.folder, `draft-${newDraftId()}`);
  }
}
