import { readdir, realpath } from 'node:fs/promises';
import { isAbsolute, join, parse, relative, sep } from 'node:path';
import { DotflameError } from '../contract/errors.ts';
import { indexOfPart } from '../formats/dtp/family.ts';
import { locate } from './locate.ts';
import { inspect, type Snapshot } from './snapshot.ts';
import { WriteWatch } from './writing.ts';

const isSkipped = (name: string): boolean => name.startsWith('.') || name === 'node_modules';

const isListable = (path: string): boolean =>
  !parse(path).root && path.split(sep === '/' ? '/' : /[\\/]/).every((segment) => segment && !isSkipped(segment));

/** The served folder. Nothing outside it is ever read, not through `..` and not through a symbolic link. */
export class SnapshotFolder {
  readonly writes = new WriteWatch();
  private listing?: Promise<Snapshot[]>;

  /** `root` is a real path, with symbolic links resolved. */
  private constructor(readonly root: string) {}

  static async open(folder: string): Promise<SnapshotFolder> {
    return new SnapshotFolder(await realpath(folder));
  }

  /** Newest first. Callers that overlap share one scan. */
  list(): Promise<Snapshot[]> {
    return (this.listing ??= this.scan().finally(() => (this.listing = undefined)));
  }

  async find(path: string): Promise<Snapshot> {
    // Checked before any use: on Windows, merely asking whether a network path exists opens a connection.
    const snapshot = isListable(path) ? await locate(this.root, path, (onDisk) => this.inspect(onDisk)) : undefined;
    if (snapshot) return snapshot;
    throw new DotflameError(
      'not-found',
      `There is no snapshot "${path}" in this folder: it may have been moved or removed.`,
    );
  }

  /** The snapshots in the file at this path. Empty if it is hidden, missing, not a snapshot or outside the folder. */
  async inspect(path: string): Promise<Snapshot[]> {
    if (!isListable(path)) return [];
    try {
      const file = await realpath(join(this.root, path));
      const index = await realpath(indexOfPart(file) ?? file).catch(() => file);
      if (!this.contains(file) || !this.contains(index)) return [];
      const snapshots = (await inspect(file, path)).filter(({ isUnrelated }) => !isUnrelated);
      const parts = await Promise.all(snapshots[0]?.parts.map((part) => realpath(part)) ?? []);
      return parts.every((part) => this.contains(part)) ? snapshots : [];
    } catch {
      return [];
    }
  }

  private contains(realFile: string): boolean {
    const fromRoot = relative(this.root, realFile);
    return !isAbsolute(fromRoot) && fromRoot.split(sep)[0] !== '..';
  }

  private async scan(): Promise<Snapshot[]> {
    const snapshots = new Map<string, Snapshot>();
    for (let pending = [''], prefix; (prefix = pending.pop()) !== undefined;) {
      const entries = await readdir(join(this.root, prefix), { withFileTypes: true }).catch(() => []);
      for (const entry of entries.sort((a, b) => a.name.length - b.name.length)) {
        const path = prefix + entry.name;
        if (isSkipped(entry.name) || snapshots.get(indexOfPart(path) ?? '')?.isFamily) continue;
        if (entry.isDirectory()) pending.push(`${path}/`);
        else for (const snapshot of await this.inspect(path)) snapshots.set(snapshot.path, snapshot);
      }
    }
    return [...snapshots.values()].sort((a, b) => b.modifiedMs - a.modifiedMs);
  }
}
