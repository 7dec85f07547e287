import type { Place } from './machine.ts';

export interface RecordingProgress {
  elapsedMs: number;
  sizeBytes: number;
  /** It is `waiting` while a recording is armed. */
  phase: 'starting' | 'waiting' | 'recording' | 'finishing';
}

export type Running = ({ pid: number } | { name: string }) & Place;
export type Target = Running | ({ command: string[]; showChildIo: boolean; passesInput?: boolean } & Place);

/** A port is given as to dotnet-trace: an address, then `,listen` or `,connect`. */
export type TargetOrPort = Target | ({ port: string } & Place);

export interface RecordingResult {
  /** What was written. Of several processes, the one that did the work comes first. */
  files: string[];
  /** Of a launched program that ended by itself. */
  exitCode?: number;
  notes: string[];
}

export interface Recording {
  /** Stops properly: `done` settles once the method names have been written. */
  stop(): void;
  done: Promise<RecordingResult>;
}

export function stoppable(record: (stopped: Promise<void>, stop: () => void) => Promise<RecordingResult>): Recording {
  let stop = (): void => {};
  const stopped = new Promise<void>((resolve) => (stop = resolve));
  return { stop, done: record(stopped, stop) };
}

export async function untilAborted(recording: Recording, signal: AbortSignal): Promise<RecordingResult> {
  const stop = (): void => recording.stop();
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  try {
    return await recording.done;
  } finally {
    signal.removeEventListener('abort', stop);
  }
}
