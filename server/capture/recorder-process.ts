import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { DotflameError, type ErrorCode } from '../contract/errors.ts';
import { lightFootprint } from '../platform/dotnet.ts';
import { onMessages, thisMachine, type Machine, type ProgramStdio } from './machine.ts';

export interface Saved {
  file: string;
  /** False if the trace broke off before its rundown. */
  isWhole: boolean;
  /** False if the system's clocks could not be read, for some or all of the time. */
  hasClocks: boolean;
  /** What would have allowed the exact sampler, if the runtime's had to stand in. */
  remedy: string | null;
  processorMs: number;
  /** That the process's children did most of the work. */
  note: string | null;
  /** On how it got here, where that was not the usual way. */
  notes?: string[];
}

interface RecorderMessage {
  id?: number;
  launched?: number;
  launchError?: string;
  exitCode?: number;
  started?: boolean;
  sawStoppingEvent?: boolean;
  warning?: string;
  saved?: Omit<Saved, 'file'> & { file: string | null };
  discarded?: boolean;
  error?: { code: ErrorCode; message: string };
}

export interface StartedProgram {
  pid: number;
  /** As a shell reports it: 128 and the number, for a signal. Undefined if its recorder was lost first. */
  exitCode: Promise<number | undefined>;
}

/** The helper's RecordRequest says what else it takes. */
export interface Order extends Record<string, unknown> {
  draft: string;
  file: string;
  overwrite: boolean;
  takes?: string;
}

/** One recording of one process. */
export interface Take {
  started: Promise<unknown>;
  sawStoppingEvent: Promise<unknown>;
  /** Undefined if it was stopped while armed. */
  saved: Promise<Saved | undefined>;
}

export interface Recorder {
  /** Only on Linux. Gives the cause if the program cannot be started. */
  launch(command: { file: string; arguments: string[]; environment: string[] }): Promise<StartedProgram | string>;
  record(order: Order): Take;
  /** Firing and stopping are for all of its recordings. */
  send(order: { own: number } | { fire: string } | { stop: true }): void;
  /** Resolves once the files are finished and the program that the recorder owns has been ended. */
  close(): Promise<void>;
}

export interface RecorderOptions {
  onWarning?: (warning: string) => void;
  programStdio?: ProgramStdio;
}

/** It was killed, or the way to it broke. */
export class LostRecorder extends DotflameError {
  constructor(readonly how: string) {
    super('unreadable', `${how}: try again.`);
  }
}

const defaults = { pid: 0, bufferMb: 1, isLaunched: false, providers: [] };

/** Moves a draft into place. One that is broken is first made readable. */
export async function finishDraft({ draft, file, overwrite }: Order, takes: 'draft' | 'broken'): Promise<Saved> {
  const recorder = runRecorder(thisMachine, {}, () => Promise.reject(new Error('The draft was not moved.')));
  return recorder.record({ takes, draft, file, overwrite }).saved.finally(recorder.close) as Promise<Saved>;
}

/** Saves what a lost recorder had written of a trace. Any other error is thrown again. */
export async function salvage(order: Order, error: unknown): Promise<Saved> {
  if (order.takes || !(error instanceof LostRecorder)) throw error;
  // Mending needs room on the disk. Without that the draft stays, and a server puts it into its list.
  const unmended = new DotflameError('unreadable', `${error.how}: whatever had arrived is in ${order.draft}.`);
  const mended = await finishDraft(order, 'broken')
    .catch(() => Promise.reject(existsSync(order.draft) ? unmended : error))
    .finally(() => rm(`${order.draft}.rundown`, { force: true }));
  const note = `${error.how}: what had arrived is kept, but lacks source lines and the names of native code.`;
  return { ...mended, isWhole: true, hasClocks: true, notes: [note] };
}

/** Starts the helper's `record`. It closes by itself if this process dies, since its stdin then ends. `move` is for a helper that was confined. */
export function runRecorder(
  machine: Machine,
  { onWarning, programStdio }: RecorderOptions,
  move = async (order: Order): Promise<string> => (await finishDraft(order, 'draft')).file,
): Recorder {
  const { input, output, ended } = machine.start(['record'], { env: lightFootprint, programStdio });
  const listeners = new Set<(message: RecorderMessage) => void>();
  onMessages<RecorderMessage>(output, (message) => {
    if (message.warning) onWarning?.(String(message.warning));
    listeners.forEach((listener) => listener(message));
  });
  const next = (test: (message: RecorderMessage) => unknown): Promise<RecorderMessage> =>
    new Promise((resolve) => listeners.add((message) => test(message) && resolve(message)));
  const endedEarly = ended.then(({ signal, exitCode }): never => {
    throw new LostRecorder(`The recorder ended early (${signal ?? `exit code ${exitCode}`})`);
  });
  endedEarly.catch(() => {});
  const send = (order: object): void => void (input.writable && input.write(`${JSON.stringify(order)}\n`));
  let lastId = 0;
  return {
    send,
    async launch(command) {
      send({ launch: command });
      const exit = next(({ exitCode }) => exitCode !== undefined);
      const answer = await Promise.race([next(({ launched, launchError }) => launched ?? launchError), endedEarly]);
      const exitCode = Promise.race([exit.then((end) => Number(end.exitCode)), endedEarly.catch(() => undefined)]);
      return answer.launchError ?? { pid: Number(answer.launched), exitCode };
    },
    record(order) {
      const id = ++lastId;
      const when = (...fields: (keyof RecorderMessage)[]): Promise<RecorderMessage> =>
        next((message) => message.id === id && fields.some((field) => message[field]));
      send({ record: { ...defaults, ...order, id } });
      const saved = Promise.race([when('saved', 'discarded', 'error'), endedEarly]).then(async ({ saved, error }) => {
        if (error) throw new DotflameError(error.code === 'usage' ? 'usage' : 'unreadable', error.message);
        return saved && { ...saved, file: saved.file ?? (await move(order)) };
      });
      return { started: when('started'), sawStoppingEvent: when('sawStoppingEvent'), saved };
    },
    async close() {
      input.end();
      await ended.catch(() => {});
    },
  };
}
