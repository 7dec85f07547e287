import { execa } from 'execa';
import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';
import { createInterface } from 'node:readline';
import { DotflameError, type ErrorCode } from '../contract/errors.ts';
import { helperCommand, lacksRuntime, lightFootprint, runtimeMissing } from '../platform/dotnet.ts';

interface SavedTrace {
  file: string;
  /** False if the trace broke off before its rundown. */
  isWhole: boolean;
  /** False if the system's clocks could not be read, for some or all of the time. */
  hasClocks: boolean;
  /** What would have allowed the exact sampler, if the runtime's had to stand in. */
  remedy: string | null;
}

interface RecorderMessage {
  launched?: number;
  launchError?: string;
  exitCode?: number;
  started?: boolean;
  sawStoppingEvent?: boolean;
  warning?: string;
  saved?: SavedTrace;
  discarded?: boolean;
  error?: { code: ErrorCode; message: string };
}

/** For a program to launch. The pipe stays open, since many a program ends with its input. */
export type ProgramStdio = [input: 0 | 'pipe', output: 1 | 'ignore', errors: 2 | 'ignore'];

export interface StartedProgram {
  pid: number;
  /** As a shell reports it: 128 and the number, for a signal. */
  exitCode: Promise<number>;
}

export interface Recorder {
  /** Only on Linux. Gives the cause if the program cannot be started. */
  launch(command: { file: string; arguments: string[]; environment: string[] }): Promise<StartedProgram | string>;
  send(order: { own: number } | { record: object } | { fire: string } | { stop: true }): void;
  started: Promise<void>;
  sawStoppingEvent: Promise<void>;
  saved: Promise<SavedTrace>;
  /** In place of `saved`, if it was stopped while armed. */
  discarded: Promise<void>;
  /** Resolves once the file is finished and the program that the recorder owns has been ended. */
  close(): Promise<void>;
}

/** Starts the helper's `record`. It closes by itself if this process dies, since its stdin then ends. */
export function startRecorder(onWarning?: (warning: string) => void, programStdio?: ProgramStdio): Recorder {
  const [dotnet, helper] = helperCommand();
  // Detached, so that Ctrl+C reaches only this process, which then stops the recording in order.
  const passed = process.platform === 'linux' ? (programStdio ?? []) : [];
  // Beyond the first three, a descriptor that is ignored is closed.
  const nowhere = openSync(devNull, 'w');
  const child = execa(dotnet, [helper, 'record'], {
    reject: false,
    detached: true,
    windowsHide: true,
    env: lightFootprint,
    stdio: ['pipe', 'pipe', 'pipe', ...passed.map((each) => (each === 'ignore' ? nowhere : each))] as [
      'pipe',
      'pipe',
      'pipe',
    ],
  });
  closeSync(nowhere);
  // The runtime itself may print, for example when a diagnostics setting is on.
  const onMessage = (listener: (message: RecorderMessage) => void): void =>
    void lines.on('line', (line) => line.startsWith('{"') && listener(JSON.parse(line) as RecorderMessage));
  const lines = createInterface({ input: child.stdout });

  const started = new Promise<void>((resolve) => onMessage((message) => message.started && resolve()));
  const discarded = new Promise<void>((resolve) => onMessage((message) => message.discarded && resolve()));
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
  const send = (order: object): void => void (child.stdin.writable && child.stdin.write(`${JSON.stringify(order)}\n`));
  const exitCode = new Promise<number>((resolve) =>
    onMessage((message) => message.exitCode !== undefined && resolve(message.exitCode)),
  );
  return {
    send,
    launch: (command) =>
      new Promise((resolve, reject) => {
        onMessage(({ launched, launchError }) => {
          if (launched) resolve({ pid: launched, exitCode });
          if (launchError) resolve(launchError);
        });
        saved.catch(reject);
        send({ launch: command });
      }),
    started,
    sawStoppingEvent,
    saved,
    discarded,
    close: async () => {
      child.stdin.end();
      await child;
    },
  };
}
