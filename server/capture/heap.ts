import { rm } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { DotflameError, systemCodeOf, toDotflameError } from '../contract/errors.ts';
import { newDraftIn } from '../platform/drafts.ts';
import { makePrivate } from '../platform/private-files.ts';
import { keepLibrary } from '../platform/runtime-libraries.ts';
import { configFolder } from '../platform/user-folders.ts';
import { sizeIfThere } from './disk-room.ts';
import { startRecorder } from './far/far-recorder.ts';
import { BrokenLink } from './far/link.ts';
import { askHelper, thisMachine } from './machine.ts';
import { findOwnProcess } from './processes.ts';
import type { Saved } from './recorder-process.ts';
import { stoppable, type Recording, type RecordingProgress, type RecordingResult, type Running } from './recording.ts';

export interface HeapOptions {
  target: Running;
  file: string;
  /** A dump has the objects' contents and the stacks too. */
  takes?: 'heap' | 'dump';
  /** Asks for the runtime's events, all of which must fit in it. The runtime takes only as much as it needs, and gets at most half of its room. */
  bufferMb?: number;
  /** A way that would pause the program for longer is not tried. */
  maxPauseMs?: number;
  overwrite?: boolean;
  onProgress?: (progress: RecordingProgress) => void;
}

const libraryLimitMs = 120_000;
const withoutFields = "This snapshot names no fields, since it comes from the runtime's events. That is because";
const fromMemory = { 'heap-attach': 'attaching failed', 'heap-dump': 'a dump failed' };

async function take(
  options: HeapOptions,
  takes: string,
  pid: number,
  stopped: Promise<void>,
): Promise<RecordingResult> {
  const { file, bufferMb = 1024, maxPauseMs, overwrite = false, onProgress } = options;
  const recorder = startRecorder(options.target);
  const draft = newDraftIn(dirname(resolve(file)));
  const startedAtMs = performance.now();
  let phase: RecordingProgress['phase'] = 'recording';
  const report = (): void => {
    const sizeBytes = sizeIfThere(draft) ?? 0;
    onProgress?.({ phase, elapsedMs: performance.now() - startedAtMs, sizeBytes });
  };
  const ticker = setInterval(report, 100);
  try {
    report();
    const taken = recorder.record({ takes, pid, draft, file: resolve(file), overwrite, bufferMb, maxPauseMs });
    void taken.started.then(() => (phase = 'finishing'));
    void stopped.then(() => recorder.send({ stop: true }));
    const saved = (await taken.saved) as Saved;
    makePrivate(saved.file);
    return { files: [saved.file], notes: saved.notes ?? [] };
  } finally {
    clearInterval(ticker);
    await recorder.close();
    await rm(draft, { force: true });
  }
}

/** The library is fetched first, since a program that is being dumped may not last. */
async function takeDump(options: HeapOptions, pid: number, stopped: Promise<void>): Promise<RecordingResult> {
  const { machine = thisMachine } = options.target;
  const { library } =
    process.platform === 'linux'
      ? await askHelper<{ library: string | null }>(machine, ['library', `${pid}`], libraryLimitMs)
      : {};
  const result = await take(options, 'dump', pid, stopped);
  if (library)
    await keepLibrary(result.files[0], Buffer.from(library, 'base64')).catch((error: unknown) =>
      result.notes.push(
        `Its runtime's debugging library could not be kept in ${configFolder()} (${systemCodeOf(error)}), so it opens only where that runtime is installed.`,
      ),
    );
  return result;
}

/** Takes a heap snapshot or a dump. The program may be paused while the phase is `recording`. Stopping cancels it. */
export const takeHeap = (options: HeapOptions): Recording =>
  stoppable(async (stopped) => {
    const pid = await findOwnProcess(options.target);
    if (options.takes === 'dump') return takeDump(options, pid, stopped);
    const reasons = options.bufferMb ? ['--buffersize asks for those'] : [];
    for (const [source, failure] of options.bufferMb ? [] : Object.entries(fromMemory)) {
      try {
        return await take(options, source, pid, stopped);
      } catch (error) {
        // Whoever ended it, a person or the kernel for lack of memory, does not want the program paused again.
        const { message } = toDotflameError(error);
        if (error instanceof BrokenLink || /cancelled|SIGKILL|SIGTERM/.test(message)) throw error;
        reasons.push(`${failure} (${message})`);
      }
    }
    // Where the quickest way is too slow, that is the pause to tell of.
    const tooSlow = /It would pause[^)]*/.exec(reasons[0])?.[0];
    if (tooSlow) throw new DotflameError('usage', tooSlow);
    const { files, notes } = await take(options, 'heap-events', pid, stopped);
    return { files, notes: [...notes, `${withoutFields} ${reasons.join('; and ')}.`] };
  });
