import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { Profile } from '../../profile/profile.ts';
import { readChromium } from './chromium.ts';
import { readCollapsed } from './collapsed.ts';
import { detectTextFormat, headBytes } from './detect-text.ts';
import { unreadable } from './problems.ts';
import { readSpeedscope } from './speedscope.ts';
import { readFully, TextWindow, type Input } from './text-window.ts';
import { toProfile } from './to-profile.ts';

const readers = { speedscope: readSpeedscope, chromium: readChromium, collapsed: readCollapsed };
const readingShare = 0.9;

type OnProgress = (share: number) => void;

export function readText(input: Input, onProgress: OnProgress = () => undefined): Profile {
  if (input.sizeBytes === 0) throw unreadable('The file is empty; record or export it again.');
  const head = readFully(input, 0, headBytes);
  const format = detectTextFormat(head);
  if (!format) {
    throw unreadable(
      'The file is not speedscope JSON, Trace Event JSON or collapsed stacks; export it as one of them.',
    );
  }
  const window = new TextWindow(input, (share) => onProgress(share * readingShare));
  const stillWorking = (): void => onProgress(readingShare);
  return toProfile(readers[format](window, stillWorking), stillWorking);
}

export function readTextFile(path: string, onProgress?: OnProgress): Profile {
  const file = openSync(path, 'r');
  try {
    const read: Input['read'] = (into, fileOffset) => readSync(file, into, 0, into.length, fileOffset);
    return readText({ sizeBytes: fstatSync(file).size, read }, onProgress);
  } finally {
    closeSync(file);
  }
}
