import envPaths from 'env-paths';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { installed } from '../platform/installation.ts';
import type { Snapshot } from './snapshot.ts';

/** Decoded snapshots, a folder each. It is disposable: an entry is rebuilt, never migrated. */
export class Cache {
  private readonly decoderVersion = readFileSync(installed.decoderVersion, 'utf8');

  constructor(
    readonly folder = resolve(process.env.DOTFLAME_CACHE_DIR || envPaths('dotflame', { suffix: '' }).cache),
  ) {}

  entryOf({ file, version }: Snapshot): string {
    return join(
      this.folder,
      createHash('sha256').update([file, version, this.decoderVersion].join('\0')).digest('hex').slice(0, 32),
    );
  }

  has(snapshot: Snapshot): boolean {
    return existsSync(this.entryOf(snapshot));
  }

  /** An entry appears whole or not at all. */
  async store(snapshot: Snapshot, write: (folder: string) => Promise<void>): Promise<void> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const draft = await mkdtemp(join(this.folder, 'draft-'));
    try {
      await write(draft);
      await rename(draft, this.entryOf(snapshot));
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }
}
