import { lstatSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readFileHead } from '../formats/contents.ts';
import { detect } from '../formats/detect.ts';
import { abandonedAfterMs, newDraftIn, quietMsOf, writerOf } from '../platform/drafts.ts';
import { placeFamily } from './place-files.ts';

/** A recorder outlives the process that started it, and finishes its file. One that is silent for this long has died too. */
const recorderSilenceMs = 60_000;

/** Half a trace is worth keeping, but half a heap snapshot is not. */
const isRecording = (file: string): boolean =>
  /\.(nettrace|partial|gcdump)$/.test(file) &&
  lstatSync(file).isFile() &&
  detect(readFileHead(file), '').format === (file.endsWith('.gcdump') ? 'gcdump' : 'nettrace');

/** The draft itself, or the file at its top. An upload lies deeper, and whoever sent it still has it. */
const recordingIn = (draft: string): string | undefined =>
  (lstatSync(draft).isDirectory() ? readdirSync(draft).map((name) => join(draft, name)) : [draft]).find(isRecording);

const isFinished = (recording: string): boolean => !recording.endsWith('.partial');

function isAbandoned(draft: string): boolean {
  const writer = writerOf(draft);
  if (writer === 'running') return false;
  const recording = recordingIn(draft);
  if (recording && isFinished(recording)) return writer === 'ended' || quietMsOf(draft) > recorderSilenceMs;
  return quietMsOf(draft) > (writer === 'ended' ? recorderSilenceMs : abandonedAfterMs);
}

/** Removes a hidden draft that a killed process left. A recording in it is put beside it first, and its file returned. */
export function clearLeftover(draft: string): string | undefined {
  const folder = dirname(draft);
  const claimed = newDraftIn(folder);
  try {
    if (!isAbandoned(draft)) return undefined;
    // Of two servers on one folder, only one succeeds in this.
    renameSync(draft, claimed);
    const recording = recordingIn(claimed);
    const name =
      recording &&
      placeFamily([recording], folder, isFinished(recording) ? basename(recording) : 'unfinished.nettrace');
    rmSync(claimed, { recursive: true, force: true });
    return name && join(folder, name);
  } catch {
    // It is gone, or the folder cannot be written. Nothing is lost, and the next server tries again.
    return undefined;
  }
}
