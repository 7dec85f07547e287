import { existsSync, realpathSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { isAbsolute, join, parse, relative, sep } from 'node:path';
import { DotflameError } from '../contract/errors.ts';
import { splitMerged } from '../contract/merged.ts';
import { indexOfPart } from '../formats/dtp/family.ts';
import { isHiddenDraft } from '../platform/drafts.ts';
import { FolderIndex } from './folder-index.ts';
import { clearLeftover } from './leftovers.ts';
import { locate } from './locate.ts';
import { findMerged } from './merged.ts';
import { isSkipped } from './names.ts';
import { inspect, type Snapshot } from './snapshot.ts';
import { WriteWatch } from './writing.ts';

const isListable = (path: string): boolean =>
  !parse(path).root && path.split(sep === '/' ? '/' : /[\\/]/).every((segment) => segment && !isSkipped(segment));

/** The served folder. Nothing outside it is ever read, not through `..` and not through a symbolic link. */
export class SnapshotFolder {
  readonly writes = new WriteWatch();
  /** The paths of the recordings that killed processes left, and that this one has put into the list. */
  readonly recovered: string[] = [];
  onRecovered?: (path: string) => void;
  /** Whether the first scan has ended. */
  hasBeenRead = false;
  private readonly index: FolderIndex;
  private listing?: Promise<Snapshot[]>;

  /** `root` has no links in it. */
  private constructor(readonly root: string) {
    this.index = new FolderIndex(root, (path) => this.inspect(path));
  }

  static async open(folder: string): Promise<SnapshotFolder> {
    return new SnapshotFolder(await realpath(folder));
  }

  checkExists(): void {
    if (existsSync(this.root)) return;
    throw new DotflameError(
      'not-found',
      'The served folder has been moved or removed: put it back, or start dotflame on its new place.',
    );
  }

  /** Newest first. Callers that overlap share one scan. */
  list(): Promise<Snapshot[]> {
    return (this.listing ??= this.scan().finally(() => (this.listing = undefined)));
  }

  /** What `list` has found until now, without waiting for it. */
  listSoFar(): Snapshot[] {
    return this.index.snapshots;
  }

  async find(path: string): Promise<Snapshot> {
    // Checked before any use: on Windows, merely asking whether a network path exists opens a connection.
    const snapshot = isListable(path) ? await locate(this.root, path, (onDisk) => this.inspect(onDisk)) : undefined;
    if (snapshot) this.index.notice(snapshot);
    // A name that is not UTF-8 is known only to the list.
    const found = snapshot ?? this.index.snapshots.find((each) => each.path === path && !each.parts.length);
    if (found) return found;
    if (splitMerged(path).length > 1) return findMerged(path, (each) => this.find(each));
    this.checkExists();
    throw new DotflameError(
      'not-found',
      `There is no snapshot "${path}" in this folder: it may have been moved or removed.`,
    );
  }

  /** The snapshots in the file at this path. Empty if it is hidden, missing, not a snapshot or outside the folder. */
  async inspect(path: string): Promise<Snapshot[]> {
    if (!isListable(path)) return [];
    try {
      // Every query passes here, and on a busy machine each turn through the thread pool costs milliseconds.
      const file = realpathSync.native(join(this.root, path));
      const named = indexOfPart(file);
      const index = named && existsSync(named) ? realpathSync.native(named) : file;
      if (!this.contains(file) || !this.contains(index)) return [];
      const snapshots = (await inspect(file, path)).filter(({ isUnrelated }) => !isUnrelated);
      const parts = snapshots[0]?.parts.map((part) => realpathSync.native(part)) ?? [];
      return parts.every((part) => this.contains(part)) ? snapshots : [];
    } catch {
      return [];
    }
  }

  /** For a file that dotflame has put into the folder whole. Gives the paths of its snapshots. */
  async adopt(file: string): Promise<string[]> {
    const snapshots = await this.inspect(relative(this.root, file).replaceAll(sep, '/'));
    for (const snapshot of snapshots) this.writes.markComplete(snapshot);
    return snapshots.flatMap(({ path, isInCase }) => (isInCase ? [] : path));
  }

  /** Looks only at the top of the folder, where a server records. `list` does the same for the rest. */
  async recoverRecordings(): Promise<void> {
    const names = await readdir(this.root).catch(() => []);
    await this.clearLeftovers(names.filter(isHiddenDraft).map((name) => join(this.root, name)));
  }

  /** True if a recording came to light. */
  private async clearLeftovers(drafts: string[]): Promise<boolean> {
    const recordings = drafts.flatMap((draft) => clearLeftover(draft) ?? []);
    for (const path of (await Promise.all(recordings.map((file) => this.adopt(file)))).flat()) {
      this.recovered.push(path);
      this.onRecovered?.(path);
    }
    return recordings.length > 0;
  }

  private contains(realFile: string): boolean {
    const fromRoot = relative(this.root, realFile);
    return !isAbsolute(fromRoot) && fromRoot.split(sep)[0] !== '..';
  }

  private async scan(): Promise<Snapshot[]> {
    this.checkExists();
    do await this.index.scan();
    while (await this.clearLeftovers(this.index.drafts));
    this.hasBeenRead = true;
    return this.index.snapshots;
  }
}
