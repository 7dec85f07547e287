import { execa } from 'execa';
import { createInterface } from 'node:readline';
import { DotflameError, type ErrorCode } from '../contract/errors.ts';
import { helperCommand, lacksRuntime, runtimeMissing } from '../platform/dotnet.ts';

interface SavedTrace {
  file: string;
  /** False if the trace broke off before its rundown. */
  isWhole: boolean;
  /** False if the system's clocks could not be read, for some or all of the time. */
  hasClocks: boolean;
}

interface RecorderMessage {
  started?: boolean;
  sawStoppingEvent?: boolean;
  warning?: string;
  saved?: SavedTrace;
  error?: { code: ErrorCode; message: string };
}

export interface Recorder {
  send(order: { own: number } | { record: object } | { stop: true }): void;
  started: Promise<void>;
  sawStoppingEvent: Promise<void>;
  saved: Promise<SavedTrace>;
  /** Resolves once the file is finished and the program that the recorder owns has been ended. */
  close(): Promise<void>;
}

/** Starts the helper's `record`. It closes by itself if this process dies, since its stdin then ends. */
export function startRecorder(onWarning?: (warning: string) => void): Recorder {
  const [dotnet, helper] = helperCommand();
  // Detached, so that Ctrl+C reaches only this process, which then stops the recording in order.
  const child = execa(dotnet, [helper, 'record'], { reject: false, detached: true, windowsHide: true });
  // The runtime itself may print, for example when a diagnostics setting is on.
  const onMessage = (listener: (message: RecorderMessage) => void): void =>
    void lines.on('line', (line) => line.startsWith('{"') && listener(JSON.parse(line) as RecorderMessage));
  const lines = createInterface({ input: child.stdout });

  const started = new Promise<void>((resolve) => onMessage((message) => message.started && resolve()));
  const sawStoppingEvent = new Promise<void>((resolve) =>
    onMessage((message) => message.sawStoppingEvent && resolve()),
  );
  onMessage(({ warning }) => warning && onWarning?.(warning));
  const saved = new Promise<SavedTrace>((resolve, reject) => {
    onMessage(({ saved, error }) => {
      if (saved) resolve(saved);
      if (error) reject(new DotflameError(error.code, error.message));
    });
    void child.then(({ stderr, signal, exitCode }) =>
      reject(
        lacksRuntime(stderr)
          ? runtimeMissing()
          : new DotflameError(
              'unreadable',
              `The recorder ended early (${signal ?? `exit code ${exitCode}`}): try again.`,
            ),
      ),
    );
  });
  // Nobody waits for a file when the launch has failed.
  saved.catch(() => {});
  return {
    send: (order) => void (child.stdin.writable && child.stdin.write(`${JSON.stringify(order)}\n`)),
    started,
    sawStoppingEvent,
    saved,
    close: async () => {
      child.stdin.end();
      await child;
    },
  };
}
