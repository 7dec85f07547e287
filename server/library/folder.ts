import { readdir, realpath } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { DotflameError } from '../contract/errors.ts';
import { indexOfPart, inspect, type Snapshot } from './snapshot.ts';

const isSkipped = (name: string): boolean => name.startsWith('.') || name === 'node_modules';

/** The served folder. Nothing outside it is ever read, whatever a path or a link says. */
export class SnapshotFolder {
  /** `root` has no links in it. */
  private constructor(readonly root: string) {}

  static async open(folder: string): Promise<SnapshotFolder> {
    return new SnapshotFolder(await realpath(folder));
  }

  async list(): Promise<Snapshot[]> {
    const snapshots: Snapshot[] = [];
    for (let pending = [''], prefix; (prefix = pending.pop()) !== undefined;) {
      for (const entry of await readdir(join(this.root, prefix), { withFileTypes: true }).catch(() => [])) {
        if (isSkipped(entry.name) || indexOfPart(entry.name)) continue;
        if (entry.isDirectory()) pending.push(`${prefix}${entry.name}/`);
        else snapshots.push(...(await this.inspectInside(prefix + entry.name)));
      }
    }
    return snapshots.sort((a, b) => b.modifiedMs - a.modifiedMs);
  }

  async find(path: string): Promise<Snapshot> {
    const isListable = path.split(/[\\/]/).every((segment) => segment && !isSkipped(segment));
    const [snapshot] = isListable ? await this.inspectInside(path) : [];
    if (snapshot) return snapshot;
    throw new DotflameError(
      'not-found',
      `There is no snapshot "${path}" in this folder: it may have been moved or removed.`,
    );
  }

  private async isInside(file: string): Promise<boolean> {
    const fromRoot = relative(this.root, await realpath(file));
    return !isAbsolute(fromRoot) && fromRoot.split(sep)[0] !== '..';
  }

  private async inspectInside(path: string): Promise<Snapshot[]> {
    try {
      const file = join(this.root, path);
      const snapshot = (await this.isInside(file)) ? await inspect(await realpath(file), path) : undefined;
      const partsInside = await Promise.all(snapshot?.parts.map((part) => this.isInside(part)) ?? []);
      return snapshot && partsInside.every(Boolean) ? [snapshot] : [];
    } catch {
      return [];
    }
  }
}
