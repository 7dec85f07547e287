import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DotflameError } from '../contract/errors.ts';
import { newDraftIn } from '../platform/drafts.ts';
import { makePrivate } from '../platform/private-files.ts';
import { samplerShares } from './costly-events.ts';
import { defaultFarMaxBytes, defaultMaxBytes, noteEndOfRoom, requireDiskRoom, sizeIfThere } from './disk-room.ts';
import { roomForRecording, startRecorder } from './far/far-recorder.ts';
import { FarMachine } from './far/far-machine.ts';
import { launchSuspended, stdioOf, type Launched, type SuspendedRuntime } from './launch.ts';
import { launcherOf } from './launchers.ts';
import { findOtherTools, noOtherTools } from './other-tools.ts';
import { fileBeside } from './launch-files.ts';
import { ProcessTree, type Member, type TreeChoice } from './process-tree.ts';
import { findOwnProcess } from './processes.ts';
import {
  benchmarkEvents,
  isBridge,
  isGcOnly,
  mayDisturbOthers,
  resolveProviders,
  type ProviderChoice,
} from './providers.ts';
import { spellForHelper } from './provider-syntax.ts';
import type { Saved, Take } from './recorder-process.ts';
import {
  stoppable,
  type Recording,
  type RecordingProgress,
  type RecordingResult,
  type TargetOrPort,
} from './recording.ts';
import { requireRecorded, type StoppingEvent } from './stopping-event.ts';

export interface Before {
  keptMs: number;
  /** Gives the words for what fired, such as `cpu is 93%`. */
  fired: Promise<string>;
}

export interface EventPipeOptions extends TreeChoice {
  target: TargetOrPort;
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
const bridgeLostNote =
  "Another tool began to read the program's DiagnosticSources meanwhile, and a runtime serves them to only one. Restart that tool, whose subscription ended with this recording. Route templates, status codes and database commands may be missing here.";
const noClocksNote =
  "The threads' processor time could not be read from the system, so what ran is inferred from the stacks: record as the program's user, on its machine and in its container.";

/** Waits for the first runtime that is not the SDK's own. */
async function awaitRuntime(
  first: Promise<void>,
  launched: Launched,
  program: string,
  stopped: Promise<void>,
): Promise<void> {
  let sdk: string | undefined;
  const ending = [
    first.then(() => true),
    launched.exitCode.then((code) => `ended with exit code ${code ?? 'unknown'}`),
    stopped.then(() => 'was stopped'),
  ];
  const outcome = await Promise.race([
    ...ending,
    Promise.race([launched.sdk, sleep(connectLimitMs, undefined, { ref: false })]).then((found) => {
      sdk = found;
      // A build may take any time.
      return found && Promise.race(ending);
    }),
  ]);
  if (outcome === true) return;
  const launcher = launcherOf(sdk ?? '');
  const cause = launcher
    ? `dotnet ${launcher} ${outcome} before it started ${launcher === 'test' ? 'a test host' : 'the program'}: check that the project builds`
    : `${program} ${outcome ? `${outcome} before it started a .NET runtime${sdk ? " but the SDK's" : ''}` : `started no .NET runtime within ${connectLimitMs / 1000} s`}: check that it is a .NET program with diagnostics enabled`;
  throw new DotflameError('unreadable', `${cause}; --show-child-io shows its output.`);
}

/** What the recorder is told for each process. */
function orderOf(options: EventPipeOptions, resolved: ReturnType<typeof resolveProviders>, maxBytes: number): object {
  const { target, before, bufferMb = 256, stoppingEvent } = options;
  const { providers, costly, sampler } = resolved;
  const isLaunched = 'command' in target;
  return {
    ...{ bufferMb, sampler, stoppingEvent, isLaunched },
    samplerShare: options.wantsEveryEvent ? undefined : samplerShares[before ? 'armed' : 'recording'],
    port: 'port' in target ? target.port : undefined,
    rundown: options.rundown ?? (!!sampler || costly.length > 0 || !isGcOnly(providers)),
    resumeRuntime: options.resumeRuntime,
    earlyRundown: options.earlyRundown,
    kept: before && { ms: Math.round(before.keptMs), bytes: Math.min(mostKeptBytes, Math.round(maxBytes / 2)) },
    redacts: !options.keepsSensitive,
    providers: spellForHelper(
      isLaunched && !providers.some(({ name }) => name === benchmarkEvents.name)
        ? [...providers, benchmarkEvents]
        : providers,
    ),
    costly: costly.map((kind) => {
      const mayStop = kind.providers.some(({ name }) => name === stoppingEvent?.provider);
      const share = options.wantsEveryEvent || mayStop ? undefined : kind.share;
      return { ...kind, share, providers: spellForHelper(kind.providers) };
    }),
  };
}

const notesOf = ({ isWhole, remedy, hasClocks, notes = [] }: Saved): string[] =>
  [!isWhole && truncatedNote, remedy && `${fallbackNote} ${remedy}`, !hasClocks && noClocksNote, ...notes].filter(
    (note): note is string => !!note,
  );

async function record(options: EventPipeOptions, stopped: Promise<void>, stop: () => void): Promise<RecordingResult> {
  const { target, before, durationMs = Infinity, overwrite = false, stoppingEvent, onProgress } = options;
  const file = resolve(options.file);
  requireDiskRoom(dirname(file));
  // Wrong usage is told before anything that is wrong with the process.
  const asked = resolveProviders(options.choice);
  const allAsked = [asked, ...asked.costly].flatMap(({ providers }) => providers);
  if (stoppingEvent) requireRecorded(stoppingEvent, allAsked);
  const farRoom = await roomForRecording(target);
  const { maxBytes = farRoom === undefined ? defaultMaxBytes : defaultFarMaxBytes } = options;
  const progress: RecordingProgress = { elapsedMs: 0, sizeBytes: 0, phase: 'starting' };
  let startedAtMs = 0;
  const notes = new Set<string>();
  const draftSizes = new Map<string, number>();

  const { onWarning } = options;
  const recorder = startRecorder(target, {
    onWarning,
    programStdio: 'command' in target ? stdioOf(target) : undefined,
  });
  const ticker = setInterval(() => {
    if (progress.phase === 'recording') progress.elapsedMs = performance.now() - startedAtMs;
    for (const [draft, size] of draftSizes) draftSizes.set(draft, sizeIfThere(draft) ?? size);
    progress.sizeBytes = [...draftSizes.values()].reduce((sum, size) => sum + size, 0);
    if (progress.elapsedMs >= durationMs) stop();
    onProgress?.({ ...progress });
  }, tickMs);
  const roomCheck = setInterval(() => {
    if (progress.phase !== 'recording') return;
    // The names that the recorder listed on attaching are added at the end.
    const sizeBytes = progress.sizeBytes + (sizeIfThere(`${[...draftSizes.keys()][0]}.rundown`) ?? 0);
    const endOfRoom = noteEndOfRoom(dirname(file), sizeBytes, maxBytes, farRoom);
    if (!endOfRoom) return;
    clearInterval(roomCheck);
    notes.add(endOfRoom);
    stop();
  }, roomCheckMs);

  const tree = new ProcessTree(options);
  const takes: (Take & Member)[] = [];
  let fitted = asked;
  let onFirst = (): void => {};
  const first = new Promise<void>((resolve) => (onFirst = resolve));
  function take(runtime: SuspendedRuntime): void {
    const member = progress.phase === 'finishing' ? undefined : tree.admit(runtime);
    if (!member) return runtime.resume();
    // Hidden, so that a dashboard on this folder does not list it half written.
    const draft = newDraftIn(dirname(file));
    draftSizes.set(draft, 0);
    const order = orderOf(options, fitted, Math.min(maxBytes, farRoom ?? Infinity));
    const { started, sawStoppingEvent, saved } = recorder.record({
      ...{ ...order, pid: runtime.pid, draft, overwrite },
      file: takes.length ? fileBeside(file, member.label) : file,
    });
    const settled = saved.catch(() => {}).then(() => tree.leave());
    void sawStoppingEvent.then(() => notes.add('The stopping event ended the recording.')).then(stop);
    // The file keeps its permissions when it is moved into place.
    const resumed = (takes.length ? Promise.race([started, settled]) : started)
      .then(() => makePrivate(draft))
      .then(runtime.resume);
    takes.push({ ...member, started: resumed, sawStoppingEvent, saved });
    onFirst();
  }

  let launched: Launched | undefined;
  try {
    if ('command' in target) {
      launched = await launchSuspended(target, recorder, take);
      await awaitRuntime(first, launched, target.command[0], stopped);
    } else {
      const pid = 'port' in target ? 0 : await findOwnProcess(target);
      if (pid && !options.takesOver && allAsked.some(mayDisturbOthers))
        fitted = resolveProviders(options.choice, await findOtherTools(pid, target));
      take({ pid, commandLine: '', resume: () => {} });
    }
    fitted.notes.forEach((note) => notes.add(note));
    // No runtime may ever connect to a port.
    if ('port' in target) void stopped.then(() => recorder.send({ stop: true }));
    await Promise.race([takes[0].saved, takes[0].started]);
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

    const saved = await takes[0].saved;
    if (!saved) return { files: [], notes: [] };
    if (progress.phase === 'waiting') notes.add(endedWhileArmedNote);
    // A script may go on after the .NET program that it started, and a child after both.
    const exitCode = await (launched && Promise.race([launched.exitCode, stopped.then(() => undefined)]));
    if (launched && exitCode === undefined && target.machine instanceof FarMachine && !target.machine.isConnected)
      notes.add(`The program was left running on ${target.machine.via.name}, as process ${launched.pid}.`);
    stop();
    await stopped;
    if (fitted !== asked && [fitted, ...fitted.costly].some(({ providers }) => providers.some(isBridge))) {
      const { usesBridge, isUnknown } = await findOtherTools(takes[0].pid, target).catch(() => noOtherTools);
      if (usesBridge && !isUnknown) notes.add(bridgeLostNote);
    }
    const members = [{ ...takes[0], ...saved }];
    for (const child of takes.slice(1)) {
      const failed = ({ message }: Error): undefined => void notes.add(`${child.label} was not recorded. ${message}`);
      const ofChild = await child.saved.catch(failed);
      if (ofChild) members.push({ ...child, ...ofChild });
    }
    const { ordered, notes: ofTree } = tree.arrange(members);
    const [main] = ordered;
    const ofChildren = main.note && members.length < 2 ? [main.note] : [];
    const files = ordered.map((each) => each.file);
    const result = { files, exitCode, notes: [...notes, ...notesOf(main), ...ofChildren, ...ofTree] };
    clearInterval(ticker);
    await options.onSaved?.(result, main.pid);
    return result;
  } catch (error) {
    if (existsSync(dirname(file))) throw error;
    throw new DotflameError('unreadable', 'The recording was lost, because its folder is gone: record into another.');
  } finally {
    progress.phase = 'finishing';
    clearInterval(ticker);
    clearInterval(roomCheck);
    await recorder.close();
    launched?.dispose();
  }
}

/** Records through the runtime's diagnostic port. A launched program is ended when the recording is stopped. */
export const recordEventPipe = (options: EventPipeOptions): Recording =>
  stoppable((stopped, stop) => record(options, stopped, stop));
