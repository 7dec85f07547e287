import { dirname, resolve } from 'node:path';
import { newDraftIn } from '../platform/drafts.ts';
import { makePrivate } from '../platform/private-files.ts';
import { sizeIfThere } from './disk-room.ts';
import { findOwnProcess } from './processes.ts';
import { startRecorder } from './recorder-process.ts';
import { stoppable, type Recording, type RecordingProgress } from './recording.ts';

export interface HeapOptions {
  target: { pid: number } | { name: string };
  file: string;
  /** A dump has the objects' contents and the stacks too. */
  takes?: 'heap' | 'dump';
  /** All of a heap's events must fit in it. The runtime takes only as much as it needs, and gets at most half of its room. */
  bufferMb?: number;
  overwrite?: boolean;
  onProgress?: (progress: RecordingProgress) => void;
}

/** Takes a heap snapshot or a dump. The program is paused while the phase is `recording`, and stopping then cancels it. */
export const takeHeap = ({
  target,
  file,
  takes = 'heap',
  bufferMb = 1024,
  overwrite = false,
  onProgress,
}: HeapOptions): Recording =>
  stoppable(async (stopped) => {
    const pid = await findOwnProcess(target);
    const recorder = startRecorder();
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
      recorder.send({
        record: { takes, pid, draft, file: resolve(file), overwrite, bufferMb, isLaunched: false, providers: [] },
      });
      void recorder.started.then(() => (phase = 'finishing'));
      void stopped.then(() => recorder.send({ stop: true }));
      const saved = await recorder.saved;
      makePrivate(saved.file);
      return { files: [saved.file], notes: [] };
    } finally {
      clearInterval(ticker);
      await recorder.close();
    }
  });
