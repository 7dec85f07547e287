import envPaths from 'env-paths';
import { createHash, randomUUID } from 'node:crypto';
import { accessSync, constants, existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { mkdir, readdir, rename, rm, stat, utimes } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { writeAtomically } from '../platform/atomic-write.ts';
import { readVersions } from '../platform/installation.ts';
import type { Snapshot } from './snapshot.ts';

// Only names of these two forms are ever deleted, in case the setting points at a folder with other things in it.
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

/** Where the configured folder cannot be written, a temporary one serves for the life of this process. */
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
  // A file may be renamed between the listing and its turn.
  const sizeOf = (name: string): Promise<number> =>
    stat(join(folder, name)).then(
      ({ size }) => size,
      () => 0,
    );
  const sizes = await Promise.all((await readdir(folder)).map(sizeOf));
  return sizes.reduce((sum, size) => sum + size, 0);
}

/** Decoded snapshots, a folder each, shared by all instances. It is disposable: an entry is rebuilt, never migrated. */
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

  /** Notes that an entry is in use, which spares it when the cache is trimmed. False if there is no such entry. */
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
      // Another instance was quicker, and its entry is as good.
      if (!isWritten || !existsSync(entry)) throw error;
    });
    await this.trim(this.limitBytes, entry);
  }

  /** Renamed first, so that no instance ever sees half an entry. */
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

  /** Removes the least recently used entries beyond `limitBytes`, and what killed instances left behind. */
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
