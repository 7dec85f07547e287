import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DotflameError } from '../contract/errors.ts';
import { newDraftIn } from '../platform/drafts.ts';
import { makePrivate } from '../platform/private-files.ts';
import { defaultMaxBytes, noteEndOfRoom, requireDiskRoom, sizeIfThere } from './disk-room.ts';
import { launchSuspended, stdioOf, type Launched, type SuspendedRuntime } from './launch.ts';
import type { Launcher } from './launchers.ts';
import { findOtherTools } from './other-tools.ts';
import { findOwnProcess } from './processes.ts';
import { isGcOnly, mayDisturbOthers, resolveProviders, type ProviderChoice } from './providers.ts';
import { spellForHelper } from './provider-syntax.ts';
import { startRecorder } from './recorder-process.ts';
import { stoppable, type Recording, type RecordingProgress, type RecordingResult, type Target } from './recording.ts';
import { requireRecorded, type StoppingEvent } from './stopping-event.ts';

export interface Before {
  keptMs: number;
  /** Gives the words for what fired, such as `cpu is 93%`. */
  fired: Promise<string>;
}

export interface EventPipeOptions {
  /** A port is given as to dotnet-trace: an address, then `,listen` or `,connect`. */
  target: Target | { port: string };
  file: string;
  choice: ProviderChoice;
  durationMs?: number;
  /**
   * Arms the recording: it keeps only its last moments, until something fires and `durationMs` follows, or the program ends.
   * Stopped before either, it gives no file.
   */
  before?: Before;
  maxBytes?: number;
  bufferMb?: number;
  /** Keeps arguments, messages, query strings, literals and whole paths. */
  keepsSensitive?: boolean;
  /** Takes no slices, whatever the events cost. */
  wantsEveryEvent?: boolean;
  /** Asks for its events even where that disturbs another monitoring tool. */
  takesOver?: boolean;
  /** Replaces `file` once the recording exists. Without it, a name that is taken gets a number. */
  overwrite?: boolean;
  /** False lists the methods of an attached program only at the end, so that a crash loses their names. */
  earlyRundown?: boolean;
  /** By default there is one unless only GCs are recorded. */
  rundown?: boolean;
  /** False leaves a runtime that waits at its start to another tool. */
  resumeRuntime?: boolean;
  stoppingEvent?: StoppingEvent;
  /** For what cannot wait until the recording ends. */
  onWarning?: (warning: string) => void;
  onProgress?: (progress: RecordingProgress) => void;
  /** A launched program runs on until this is done. */
  onSaved?: (result: RecordingResult, pid: number) => Promise<void>;
}

const tickMs = 100;
/** A network drive may be slow to tell its free space. */
const roomCheckMs = 500;
const connectLimitMs = 15_000;
/** The recorder holds them in its memory. */
const mostKeptBytes = 128 * 2 ** 20;
const truncatedNote =
  'The process was killed, crashed or fell silent before the recording was complete: what arrived is kept, but some methods may lack names.';
const endedWhileArmedNote = 'The program ended while the recording was armed, so its last moments were saved.';
const fallbackNote = "The runtime's sampler had to be used, so the split between methods may be far off.";
const noClocksNote =
  "The threads' processor time could not be read from the system, so what ran is inferred from the stacks: record as the program's user, on its machine and in its container.";

async function runtimeToRecord(launched: Launched, program: string, stopped: Promise<void>): Promise<SuspendedRuntime> {
  let launcher: Launcher | undefined;
  const ending = [
    launched.runtime,
    launched.exitCode.then((code) => `ended with exit code ${code}`),
    stopped.then(() => 'was stopped'),
  ];
  const outcome = await Promise.race([
    ...ending,
    Promise.race([launched.launcher, sleep(connectLimitMs, undefined, { ref: false })]).then((found) => {
      launcher = found;
      // A build may take any time.
      return found && Promise.race(ending);
    }),
  ]);
  if (typeof outcome === 'object') return outcome;
  const cause = launcher
    ? `dotnet ${launcher} ${outcome} before it started ${launcher === 'test' ? 'a test host' : 'the program'}: check that the project builds`
    : `${program} ${outcome ? `${outcome} before it started a .NET runtime` : `started no .NET runtime within ${connectLimitMs / 1000} s`}: check that it is a .NET program with diagnostics enabled`;
  throw new DotflameError('unreadable', `${cause}; --show-child-io shows its output.`);
}

async function record(options: EventPipeOptions, stopped: Promise<void>, stop: () => void): Promise<RecordingResult> {
  const { target, durationMs = Infinity, bufferMb = 256, overwrite = false, stoppingEvent, onProgress } = options;
  const { before, maxBytes = defaultMaxBytes } = options;
  const file = resolve(options.file);
  requireDiskRoom(dirname(file));
  // Wrong usage is told before anything that is wrong with the process.
  const asked = resolveProviders(options.choice);
  const allAsked = [asked, ...asked.costly].flatMap(({ providers }) => providers);
  if (stoppingEvent) requireRecorded(stoppingEvent, allAsked);
  // Hidden, so that a dashboard on this folder does not list it half written.
  const draft = newDraftIn(dirname(file));
  const progress: RecordingProgress = { elapsedMs: 0, sizeBytes: 0, phase: 'starting' };
  let startedAtMs = 0;
  const notes: string[] = [];

  const recorder = startRecorder(options.onWarning, 'command' in target ? stdioOf(target) : undefined);
  void recorder.sawStoppingEvent.then(() => {
    notes.push('The stopping event ended the recording.');
    stop();
  });
  const ticker = setInterval(() => {
    if (progress.phase === 'recording') progress.elapsedMs = performance.now() - startedAtMs;
    progress.sizeBytes = sizeIfThere(draft) ?? progress.sizeBytes;
    if (progress.elapsedMs >= durationMs) stop();
    onProgress?.({ ...progress });
  }, tickMs);
  const roomCheck = setInterval(() => {
    if (progress.phase !== 'recording') return;
    // The names that the recorder listed on attaching are added at the end.
    const sizeBytes = progress.sizeBytes + (sizeIfThere(`${draft}.rundown`) ?? 0);
    const endOfRoom = noteEndOfRoom(dirname(file), sizeBytes, maxBytes);
    if (!endOfRoom) return;
    clearInterval(roomCheck);
    notes.push(endOfRoom);
    stop();
  }, roomCheckMs);
  let launched: Launched | undefined;
  try {
    let runtime: SuspendedRuntime;
    if ('command' in target) {
      launched = await launchSuspended(target, recorder);
      runtime = await runtimeToRecord(launched, target.command[0], stopped);
    } else if ('port' in target) {
      runtime = { pid: 0, resume: () => {} };
    } else {
      runtime = { pid: await findOwnProcess(target), resume: () => {} };
    }
    const heedsOthers = runtime.pid && !launched && !options.takesOver && allAsked.some(mayDisturbOthers);
    const fitted = heedsOthers ? resolveProviders(options.choice, await findOtherTools(runtime.pid)) : asked;
    const { providers, costly, sampler } = fitted;
    notes.push(...fitted.notes);
    recorder.send({
      record: {
        pid: runtime.pid,
        draft,
        file,
        overwrite,
        bufferMb,
        port: 'port' in target ? target.port : undefined,
        sampler,
        rundown: options.rundown ?? (!!sampler || costly.length > 0 || !isGcOnly(providers)),
        resumeRuntime: options.resumeRuntime,
        earlyRundown: options.earlyRundown,
        stoppingEvent,
        kept: before && { ms: Math.round(before.keptMs), bytes: Math.min(mostKeptBytes, Math.round(maxBytes / 2)) },
        redacts: !options.keepsSensitive,
        isLaunched: launched !== undefined,
        providers: spellForHelper(providers),
        costly: costly.map((kind) => {
          const mayStop = kind.providers.some(({ name }) => name === stoppingEvent?.provider);
          const share = options.wantsEveryEvent || mayStop ? undefined : kind.share;
          return { ...kind, share, providers: spellForHelper(kind.providers) };
        }),
      },
    });
    // No runtime may ever connect to a port.
    if ('port' in target) void stopped.then(() => recorder.send({ stop: true }));
    await Promise.race([recorder.started, recorder.saved]);
    // The file keeps these permissions when it is moved into place.
    makePrivate(draft);
    runtime.resume();
    const begin = (): void => {
      startedAtMs = performance.now();
      progress.phase = 'recording';
    };
    if (before) progress.phase = 'waiting';
    else begin();
    void before?.fired.then((cause) => {
      if (progress.phase !== 'waiting') return;
      recorder.send({ fire: cause });
      begin();
    }, stop);
    void stopped.then(() => {
      progress.phase = 'finishing';
      recorder.send({ stop: true });
    });

    const saved = await Promise.race([recorder.saved, recorder.discarded]);
    if (!saved) return { files: [], notes: [] };
    if (progress.phase === 'waiting') notes.push(endedWhileArmedNote);
    // A script may go on after the .NET program that it started.
    const exitCode = await (launched && Promise.race([launched.exitCode, stopped.then(() => undefined)]));
    if (!saved.isWhole) notes.push(truncatedNote);
    if (saved.remedy) notes.push(`${fallbackNote} ${saved.remedy}`);
    if (!saved.hasClocks) notes.push(noClocksNote);
    const result = { files: [saved.file], exitCode, notes };
    clearInterval(ticker);
    await options.onSaved?.(result, runtime.pid);
    return result;
  } catch (error) {
    if (existsSync(dirname(file))) throw error;
    throw new DotflameError('unreadable', 'The recording was lost, because its folder is gone: record into another.');
  } finally {
    clearInterval(ticker);
    clearInterval(roomCheck);
    await recorder.close();
    launched?.dispose();
  }
}

/** Records through the runtime's diagnostic port. A launched program is ended when the recording is stopped. */
export const recordEventPipe = (options: EventPipeOptions): Recording =>
  stoppable((stopped, stop) => record(options, stopped, stop));
