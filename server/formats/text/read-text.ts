import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { Dataset } from '../../model/dataset.ts';
import { headBytes, toHead } from '../detect.ts';
import { formats } from '../list.ts';
import { unescapedBreaks, unreadable } from './problems.ts';
import { readFully, TextWindow, type Input } from './text-window.ts';
import { toDataset } from './to-dataset.ts';

const readingShare = 0.9;

type OnProgress = (share: number) => void;

/** Only the text decoder imports this file, so the server never loads a reader. */
const readers = await Promise.all(formats.map(({ reader }) => (reader === 'helper' ? undefined : reader())));

export function readText(input: Input, onProgress: OnProgress = () => undefined): Dataset {
  if (input.sizeBytes === 0) throw unreadable('The file is empty; record or export it again.');
  const head = toHead(readFully(input, 0, headBytes));
  const read = readers[formats.findIndex((format) => format.sniff(head))];
  if (!read) throw unreadable('The file is in none of the text formats that dotflame reads; export it again.');
  const window = new TextWindow(input, (share) => onProgress(share * readingShare));
  const stillWorking = (): void => onProgress(readingShare);
  const parsed = read(window, stillWorking);
  if (window.found.unescapedBreaks) parsed.warnings.push(unescapedBreaks);
  return 'metrics' in parsed ? parsed : toDataset(parsed, stillWorking);
}

export function readTextFile(path: string, onProgress?: OnProgress): Dataset {
  const file = openSync(path, 'r');
  try {
    const read: Input['read'] = (into, fileOffset) => readSync(file, into, 0, into.length, fileOffset);
    return readText({ sizeBytes: fstatSync(file).size, read }, onProgress);
  } finally {
    closeSync(file);
  }
}
