/** A file that the user chose, and its folder inside what was dropped. */
export interface ChosenFile {
  file: File;
  folder: string;
}

export interface Choice {
  files: ChosenFile[];
  /** What was left out, and why. */
  skipped: { name: string; reason: string }[];
}

/** The server takes 1,000 files at once, and a family must not be split. */
const batchSize = 200;

export const unreadable = 'The browser could not read it: check that it still exists and that you may read it.';
const unlisted = 'The list does not show hidden files and folders, or node_modules.';

async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  // Each call gives only the next hundred or so.
  for (;;) {
    const more = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (!more.length) return entries;
    entries.push(...more);
  }
}

async function collect(entry: FileSystemEntry, folder: string, choice: Choice): Promise<void> {
  const name = folder + entry.name;
  if (folder && /^\.|^node_modules$/.test(entry.name)) return void choice.skipped.push({ name, reason: unlisted });
  try {
    if (entry.isDirectory) {
      const entries = await entriesOf(entry as FileSystemDirectoryEntry);
      if (!entries.length) choice.skipped.push({ name, reason: 'The folder is empty.' });
      for (const each of entries) await collect(each, `${name}/`, choice);
    } else {
      const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
      choice.files.push({ file, folder });
    }
  } catch {
    choice.skipped.push({ name, reason: unreadable });
  }
}

export const choiceOfFiles = (files: File[]): Choice => ({
  files: files.map((file) => ({ file, folder: '' })),
  skipped: [],
});

/** Call it during the event: afterwards the browser empties the transfer. */
export async function choiceOfDrop({ items }: DataTransfer): Promise<Choice> {
  const dropped = [...items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const choice = choiceOfFiles(dropped.flatMap(({ entry, file }) => (file && !entry?.isDirectory ? file : [])));
  for (const { entry } of dropped) if (entry?.isDirectory) await collect(entry, '', choice);
  return choice;
}

/** The files of one request each. */
export function batchesOf(chosen: ChosenFile[]): { folder: string; files: File[] }[] {
  const familyOf = ({ folder, file }: ChosenFile): string => folder + file.name.replace(/\.\d{4}$/, '');
  const families = new Map<string, ChosenFile[]>();
  for (const each of chosen) families.set(familyOf(each), [...(families.get(familyOf(each)) ?? []), each]);

  const batches: { folder: string; files: File[] }[] = [];
  for (const family of families.values()) {
    const [{ folder }] = family;
    const files = family.map(({ file }) => file);
    const last = batches.at(-1);
    if (last?.folder === folder && last.files.length < batchSize) last.files.push(...files);
    else batches.push({ folder, files });
  }
  return batches;
}
