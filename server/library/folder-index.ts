import { readdirSync, statSync, type Dirent } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { indexOfPart, isPartByName } from '../formats/dtp/family.ts';
import { isHiddenDraft } from '../platform/drafts.ts';
import { misnamedIn } from './misnamed.ts';
import { isSkipped } from './names.ts';
import { inspect, type Snapshot } from './snapshot.ts';
import { folderStampOf } from './stamps.ts';
import { quietMs } from './writing.ts';

/** Other requests wait at most this long for a scan, plus one call to the file system. */
const sliceMs = 10;
/** Writing over a file does not change its folder, so files are also looked at in turn: this many at every scan... */
const leastRechecks = 250;
/** ...and enough for each to have its turn within this time. */
const roundMs = 60_000;

/** A file, or a family. */
interface Item {
  name: string;
  /** A link may lead anywhere, so it needs the folder's own check. */
  hasLink: boolean;
  partNames: string[];
  snapshots: Snapshot[];
  /** It is unchecked, or had just been written when it was checked, so that more may follow. */
  isFresh: boolean;
}

interface Subfolder {
  stamp?: string;
  items: Item[];
  subfolders: string[];
  drafts: string[];
  misnamed: Snapshot[];
}

function itemsOf(files: Dirent[]): Item[] {
  const items = new Map<string, Item>();
  // An index sorts before its parts.
  for (const file of files.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const { name } = file;
    const index = indexOfPart(name);
    const hasLink = file.isSymbolicLink();
    const item: Item = { name, hasLink, partNames: [], snapshots: [], isFresh: true };
    if (index && isPartByName(name) && !items.has(index)) items.set(index, item);
    const family = index === undefined ? undefined : items.get(index);
    family?.partNames.push(name);
    if (family) family.hasLink ||= hasLink;
    if (!isPartByName(name)) items.set(name, item);
  }
  return [...items.values()];
}

/** What is known of a folder and all below it. A scan reads again only what may have changed. */
export class FolderIndex {
  /** By their path from the root, with a closing slash. */
  private readonly subfolders = new Map<string, Subfolder>();
  private sorted?: Snapshot[];
  private scannedMs = 0;
  private sliceEndMs = 0;
  /** Where the next turn of rechecks begins, among all items in the order of the walk. */
  private turn = { start: 0, itemCount: 0 };

  constructor(
    private readonly root: string,
    private readonly inspectLink: (path: string) => Promise<Snapshot[]>,
  ) {}

  /** Newest first. During a scan, those found so far. */
  get snapshots(): Snapshot[] {
    return (this.sorted ??= [...this.subfolders.values()]
      .flatMap(({ items, misnamed }) => [...items.flatMap(({ snapshots }) => snapshots), ...misnamed])
      .sort((a, b) => b.modifiedMs - a.modifiedMs));
  }

  get drafts(): string[] {
    return [...this.subfolders.values()].flatMap(({ drafts }) => drafts);
  }

  /** Shallow folders first, since their snapshots are the likeliest to be wanted. */
  async scan(): Promise<void> {
    const { start, itemCount } = this.turn;
    const dueCount = Math.max(leastRechecks, Math.ceil((itemCount * (Date.now() - this.scannedMs)) / roundMs));
    this.scannedMs = Date.now();
    const prefixes = new Set(['']);
    let position = 0;
    for (const prefix of prefixes) {
      const { items, subfolders } = this.read(prefix);
      for (const each of subfolders) prefixes.add(each);
      for (const item of items) {
        const isItsTurn = (position++ - start + itemCount) % itemCount < dueCount;
        if (!item.isFresh && !isItsTurn) continue;
        await this.check(prefix, item);
        if (performance.now() > this.sliceEndMs) await this.letOthersRun();
      }
      if (performance.now() > this.sliceEndMs) await this.letOthersRun();
    }
    for (const prefix of this.subfolders.keys())
      if (!prefixes.has(prefix) && this.subfolders.delete(prefix)) this.sorted = undefined;
    this.turn = { start: (start + dueCount) % position || 0, itemCount: position };
  }

  /** For a snapshot that was read from disk by other means: the next scan agrees with it. */
  notice({ path, revision }: Snapshot): void {
    for (const item of this.subfolders.get(path.slice(0, path.lastIndexOf('/') + 1))?.items ?? [])
      item.isFresh ||= item.snapshots[0]?.path === path && item.snapshots[0].revision !== revision;
  }

  private async letOthersRun(): Promise<void> {
    await setImmediate();
    this.sliceEndMs = performance.now() + sliceMs;
  }

  private read(prefix: string): Subfolder {
    const folder = join(this.root, prefix);
    const known = this.subfolders.get(prefix);
    let subfolder: Subfolder = { items: [], subfolders: [], drafts: [], misnamed: [] };
    try {
      const stamp = folderStampOf(statSync(folder));
      if (stamp && stamp === known?.stamp) return known;
      const entries = readdirSync(folder, { withFileTypes: true });
      const shown = entries.filter(({ name }) => !isSkipped(name));
      subfolder = {
        stamp,
        items: itemsOf(shown.filter((entry) => !entry.isDirectory())),
        subfolders: shown.filter((entry) => entry.isDirectory()).map(({ name }) => `${prefix}${name}/`),
        drafts: entries.filter(({ name }) => isHiddenDraft(name)).map(({ name }) => join(folder, name)),
        misnamed: shown.some(({ name }) => name.includes('\uFFFD')) ? misnamedIn(folder, prefix) : [],
      };
    } catch {
      // It is gone, or closed to this user.
    }
    // Until an item has been checked again, its rows stay.
    const before = new Map(known?.items.map(({ name, snapshots }) => [name, snapshots]));
    for (const item of subfolder.items) item.snapshots = before.get(item.name) ?? [];
    this.subfolders.set(prefix, subfolder);
    this.sorted = undefined;
    return subfolder;
  }

  private async check(prefix: string, item: Item): Promise<void> {
    const path = prefix + item.name;
    const found = await (item.hasLink ? this.inspectLink(path) : this.inspectFile(prefix, item));
    item.isFresh = found.some(({ modifiedMs }) => Math.abs(Date.now() - modifiedMs) < quietMs.growing);
    // A numbered name that is not a .dtp's may still belong to a family, which has a row of its own.
    const snapshots = found.filter(
      (each) => !each.isUnrelated && !each.isInCase && (isPartByName(path) || each.path !== indexOfPart(path)),
    );
    const [now, before] = [snapshots.at(0), item.snapshots.at(0)];
    if (now?.revision === before?.revision && now?.refusal === before?.refusal) return;
    item.snapshots = snapshots;
    this.sorted = undefined;
  }

  private inspectFile(prefix: string, { name, partNames }: Item): Promise<Snapshot[]> {
    const fileOf = (each: string): string => join(this.root, prefix, each);
    return inspect(fileOf(name), prefix + name, () => partNames.map(fileOf)).catch(() => []);
  }
}
