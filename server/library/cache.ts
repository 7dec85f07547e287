import envPaths from 'env-paths';
import { createHash, randomUUID } from 'node:crypto';
import { accessSync, constants, existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { mkdir, readdir, rename, rm, stat, utimes } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { writeAtomically } from '../platform/atomic-write.ts';
import { readVersions } from '../platform/installation.ts';
import type { Snapshot } from './snapshot.ts';

// Only names of these two forms are ever deleted, in case DOTFLAME_CACHE_DIR holds other files too.
const entryName = /^entry-[0-9a-f]{32}$/;
const draftName = /^draft-[0-9a-f-]{36}$/;
const abandonedAfterMs = 3600_000;

export interface CacheEntry {
  folder: string;
  sizeBytes: number;
  usedMs: number;
}

export const configuredCacheFolder = (): string =>
  resolve(process.env.DOTFLAME_CACHE_DIR || envPaths('dotflame', { suffix: '' }).cache);

/** Falls back to a temporary folder, deleted on exit, if `folder` is not writable. */
function usableFolder(folder: string): string {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    return folder;
  } catch {
    const temporary = mkdtempSync(join(tmpdir(), 'dotflame-cache-'));
    process.once('exit', () => rmSync(temporary, { recursive: true, force: true }));
    return temporary;
  }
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
  private readonly decoderVersion = readVersions().decoder;

  constructor(
    readonly folder = usableFolder(configuredCacheFolder()),
    readonly limitBytes = 1e6 * (Number(process.env.DOTFLAME_CACHE_MB) || 4000),
  ) {}

  entryOf({ file, member, version }: Snapshot): string {
    const hash = createHash('sha256').update([file, member, version, this.decoderVersion].join('\0'));
    return join(this.folder, `entry-${hash.digest('hex').slice(0, 32)}`);
  }

  /** Marks an entry as recently used, so that `trim` keeps it longer. Returns false if there is no such entry. */
  async touch(entry: string): Promise<boolean> {
    const now = new Date();
    return utimes(entry, now, now).then(
      () => true,
      () => existsSync(entry),
    );
  }

  /** An entry appears whole or not at all. */
  async store(entry: string, write: (folder: string) => Promise<void>): Promise<void> {
    let isWritten = false;
    const writeDraft = async (draft: string): Promise<void> => {
      await mkdir(draft, { recursive: true, mode: 0o700 });
      await write(draft);
      isWritten = true;
    };
    await writeAtomically(entry, writeDraft, this.newDraftName()).catch((error: unknown) => {
      // Another dotflame process stored the same entry first, which is not an error.
      if (!isWritten || !existsSync(entry)) throw error;
    });
    await this.trim(this.limitBytes, entry);
  }

  /** Renames the entry before deleting it, so that no other process sees half of it. */
  async remove(entry: string): Promise<void> {
    const draft = this.newDraftName();
    await rename(entry, draft).catch(() => {});
    await rm(draft, { recursive: true, force: true }).catch(() => {});
  }

  /** Most recently used first. */
  async entries(names = entryName): Promise<CacheEntry[]> {
    const folders = (await readdir(this.folder).catch(() => []))
      .filter((name) => names.test(name))
      .map((name) => join(this.folder, name));
    const entries = await Promise.allSettled(
      folders.map(async (folder) => ({
        folder,
        sizeBytes: await sizeOfEntry(folder),
        usedMs: (await stat(folder)).mtimeMs,
      })),
    );
    return entries
      .flatMap((entry) => (entry.status === 'fulfilled' ? [entry.value] : []))
      .sort((a, b) => b.usedMs - a.usedMs);
  }

  /** Removes the least recently used entries beyond `limitBytes`, and the drafts that killed processes left. */
  async trim(limitBytes: number, spared?: string): Promise<void> {
    let keptBytes = 0;
    for (const { folder, sizeBytes } of await this.entries()) {
      if ((keptBytes += sizeBytes) > limitBytes && folder !== spared) await this.remove(folder);
    }
    for (const { folder, usedMs } of await this.entries(draftName)) {
      if (Date.now() - usedMs > abandonedAfterMs) await this.remove(folder);
    }
  }

  private newDraftName(): string {
    return join(this.folder, `draft-${randomUUID()}`);
  }
}
