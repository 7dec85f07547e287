import { formatCount } from '../../server/contract/format.ts';
import type { UploadResult } from '../../server/contract/schemas/library.ts';
import { address, freshQuery } from '../state/address.svelte.ts';
import { toProblem, upload } from '../state/api.ts';
import { batchesOf, unreadable, type Choice, type ChosenFile } from './chosen-files.ts';

const namesShown = 5;

const nothing = (): UploadResult => ({ saved: [], skipped: [], notes: [] });
const sizeOf = (files: File[]): number => files.reduce((sum, { size }) => sum + size, 0);

/** The start of a sentence, such as "a.dtp was". */
function subjectOf(names: string[]): string {
  const more = names.length > namesShown ? ` and ${formatCount(names.length - namesShown)} more` : '';
  return `${names.slice(0, namesShown).join(', ')}${more} ${names.length === 1 ? 'was' : 'were'}`;
}

function linesOf({ saved, skipped, notes }: UploadResult): string[] {
  const namesByReason: Record<string, string[]> = {};
  for (const { name, reason } of skipped) (namesByReason[reason] ??= []).push(name);
  return [
    ...(saved.length ? [`${subjectOf(saved)} added.`] : []),
    ...Object.entries(namesByReason).map(([reason, names]) => `${subjectOf(names)} not added. ${reason}`),
    ...notes,
  ];
}

/** Sending a file that cannot be read fails just as if the server were gone. */
const isReadable = (file: File): Promise<boolean> =>
  file
    .slice(0, 1)
    .arrayBuffer()
    .then(
      () => true,
      () => false,
    );

/** Uploads wait their turn, and go on whichever page is shown. */
class Uploads {
  progress = $state<number>();
  /** What became of the files. It stays until it is dismissed or more are added. */
  report = $state.raw<{ lines: string[]; hasProblems: boolean }>();
  private readonly waiting: (Choice | Promise<Choice>)[] = [];

  async add(choice: Choice | Promise<Choice>): Promise<void> {
    this.waiting.push(choice);
    if (this.progress !== undefined) return;
    this.progress = 0;
    const result = nothing();
    for (let next; (next = this.waiting.shift());) await this.send(await next, result);
    this.progress = undefined;
    const lines = linesOf(result);
    this.report = lines.length ? { lines, hasProblems: result.skipped.length > 0 } : undefined;
    const { saved } = result;
    if (saved.length) address.change(freshQuery({ snapshot: saved.length === 1 ? saved[0] : '' }));
  }

  private async send(choice: Choice, result: UploadResult): Promise<void> {
    result.skipped = result.skipped.concat(choice.skipped);
    const readable: ChosenFile[] = [];
    for (const each of choice.files) {
      if (await isReadable(each.file)) readable.push(each);
      else result.skipped.push({ name: each.folder + each.file.name, reason: unreadable });
    }

    const totalBytes = sizeOf(readable.map(({ file }) => file)) || 1;
    let sentBytes = 0;
    for (const { folder, files } of batchesOf(readable)) {
      const onProgress = (share: number): number => (this.progress = (sentBytes + share * sizeOf(files)) / totalBytes);
      const { saved, skipped, notes } = await upload(files, folder, onProgress).catch((error: unknown) => ({
        ...nothing(),
        skipped: files.map(({ name }) => ({ name, reason: toProblem(error).message })),
      }));
      sentBytes += sizeOf(files);
      result.saved.push(...saved.filter((path) => !result.saved.includes(path)));
      result.skipped.push(...skipped.map(({ name, reason }) => ({ name: folder + name, reason })));
      result.notes.push(...notes);
    }
  }
}

export const uploads = new Uploads();
