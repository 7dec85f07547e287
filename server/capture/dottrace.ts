import { execa } from 'execa';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { DotflameError } from '../contract/errors.ts';
import { makePrivate } from '../platform/private-files.ts';
import { requireDiskRoom } from './disk-room.ts';
import { dotTraceArguments, findDotTrace, withProcessId, type DotTraceOptions } from './dottrace-command.ts';
import { parseServiceMessage, serviceCommand, type ServiceMessage } from './dottrace-messages.ts';
import type { Recording, RecordingProgress } from './recording.ts';

const progressIntervalMs = 250;
/** How long a process gets to do what it was asked, where no snapshot is at stake. */
const graceMs = 5000;
const quotedLines = 3;
const isWindows = process.platform === 'win32';

/** The index and numbered parts that exist. Case is ignored, as Windows and macOS ignore it. */
function familyOf(file: string): string[] {
  const index = basename(file).toLowerCase();
  const names = existsSync(dirname(file)) ? readdirSync(dirname(file)) : [];
  return names
    .filter((name) => [name, name.replace(/\.\d{4}$/, '')].some((each) => each.toLowerCase() === index))
    .map((name) => join(dirname(file), name));
}

function signal(pids: number[], name: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, name);
    } catch {
      // It has ended already.
    }
  }
}

async function drive(options: DotTraceOptions, messageFile: string, stopRequest: AbortSignal): Recording['done'] {
  const { target, file, overwrite, onProgress } = options;
  const commandArguments = dotTraceArguments(options, messageFile);
  const program = findDotTrace();
  const [existing] = familyOf(file);
  if (existing && !overwrite)
    throw new DotflameError('usage', `${existing} exists: choose another name, or pass --overwrite.`);
  mkdirSync(dirname(file), { recursive: true });
  requireDiskRoom(dirname(file));

  const launches = 'command' in target;
  // A launched program inherits this input. A pipe stays open and empty.
  const stdin = launches && (target.showChildIo || target.passesInput) ? 'inherit' : 'pipe';
  // In a process group of its own, so that a Ctrl+C at the terminal does not end it before it has saved.
  const dottrace = execa(program, commandArguments, { stdin, detached: true, buffer: false, reject: false });
  const connected = new Set<number>();
  const unsaved = new Set<number>();
  const saved = new Set<string>();
  const lastLines: string[] = [];
  const timers: NodeJS.Timeout[] = [];
  let startedAt: number | undefined;
  let stoppedAt: number | undefined;
  let hasDisconnected = false;

  /** dottrace and what it launched; never a program that it attached to. */
  function endOwnProcesses(name: NodeJS.Signals): void {
    if (!isWindows) return signal(dottrace.pid ? [-dottrace.pid] : [], name);
    dottrace.kill(name);
    if (launches) signal([...connected], name);
  }

  function reportProgress(): void {
    const phase: RecordingProgress['phase'] =
      stoppedAt !== undefined ? 'finishing' : startedAt === undefined ? 'starting' : 'recording';
    const sizes = saved.size ? familyOf(file).map((part) => statSync(part, { throwIfNoEntry: false })?.size ?? 0) : [];
    onProgress?.({
      phase,
      elapsedMs: startedAt === undefined ? 0 : (stoppedAt ?? performance.now()) - startedAt,
      sizeBytes: sizes.reduce((sum, size) => sum + size, 0),
    });
  }

  function askForSnapshot(): void {
    stoppedAt = performance.now();
    appendFileSync(messageFile, serviceCommand('get-snapshot'));
  }

  function disconnect(): void {
    hasDisconnected = true;
    appendFileSync(messageFile, serviceCommand('disconnect'));
    // dottrace may go on waiting for the program that it launched.
    if (launches) timers.push(setTimeout(() => signal([...connected], 'SIGTERM'), graceMs));
  }

  function receive({ name, pid, filename }: ServiceMessage): void {
    if (name === 'connected' && pid) for (const pids of [connected, unsaved]) pids.add(pid);
    if (name === 'disconnected' && pid) connected.delete(pid);
    if (name === 'snapshot-saved') saved.add(resolve(dirname(file), filename ?? file));
    if (name === 'started' && startedAt === undefined) {
      startedAt = performance.now();
      if (stopRequest.aborted) askForSnapshot();
    }
    // With --profile-child, each process has a snapshot to wait for.
    if (name === 'snapshot-saved' || name === 'disconnected' || name.endsWith('error')) {
      if (pid) unsaved.delete(pid);
      else unsaved.clear();
      if (stoppedAt !== undefined && !unsaved.size && !hasDisconnected) disconnect();
    }
    reportProgress();
  }

  function stop(): void {
    if (startedAt !== undefined) return askForSnapshot();
    timers.push(setTimeout(() => startedAt === undefined && endOwnProcesses('SIGKILL'), graceMs));
  }

  for (const stream of ['stdout', 'stderr'] as const) {
    createInterface({ input: dottrace[stream], crlfDelay: Infinity }).on('line', (line) => {
      const message = parseServiceMessage(line);
      if (message) receive(message);
      else if (launches && target.showChildIo) process[stream].write(`${line}\n`);
      if (line.trim() && (!message || message.name.endsWith('error'))) lastLines.push(line.trim().slice(0, 300));
      if (lastLines.length > quotedLines) lastLines.shift();
    });
  }
  // A launched program holds dottrace's output open, so the result below comes only after its end.
  dottrace.once('exit', () => {
    endOwnProcesses('SIGTERM');
    timers.push(setTimeout(() => endOwnProcesses('SIGKILL'), graceMs));
  });
  const abandon = (): void => endOwnProcesses('SIGTERM');
  process.once('exit', abandon);
  if (stopRequest.aborted) stop();
  else stopRequest.addEventListener('abort', stop);
  timers.push(setInterval(reportProgress, progressIntervalMs));

  const result = await dottrace;
  stopRequest.removeEventListener('abort', stop);
  process.off('exit', abandon);
  for (const timer of timers) clearTimeout(timer);

  const files = [...saved].filter((each) => existsSync(each));
  for (const part of files.flatMap((each) => familyOf(each))) makePrivate(part);
  if (result.exitCode === 0 && files.length) return { files, notes: [] };
  // The code is then the program's, and means nothing if the program was ended from here.
  if (options.propagateExitCode && result.exitCode && files.length)
    return { files, exitCode: stopRequest.aborted ? undefined : result.exitCode, notes: [] };
  if (result.signal && stopRequest.aborted && startedAt === undefined)
    throw new DotflameError('cancelled', 'dottrace was stopped before it began to profile, so nothing was saved.');
  const ending =
    result.exitCode === 0
      ? 'saved no snapshot'
      : result.exitCode === undefined
        ? `failed (${result.signal ?? result.code})`
        : `failed with exit code ${result.exitCode}`;
  const lastWords = lastLines.length ? `It said: "${lastLines.join(' ')}"` : 'It gave no reason.';
  const kept = files.length ? ` after saving ${files.join(', ')}` : '';
  throw new DotflameError('unreadable', `dottrace ${ending}${kept}. ${lastWords}`);
}

async function record(options: DotTraceOptions, stopRequest: AbortSignal): Recording['done'] {
  const target = await withProcessId(options.target);
  const folder = mkdtempSync(join(tmpdir(), 'dotflame-'));
  try {
    const messageFile = join(folder, 'messages.svc');
    writeFileSync(messageFile, '');
    return await drive({ ...options, target, file: resolve(options.file) }, messageFile, stopRequest);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Has JetBrains' `dottrace` record. */
export function recordDotTrace(options: DotTraceOptions): Recording {
  const stopRequest = new AbortController();
  return {
    stop: () => stopRequest.abort(),
    done: record(options, stopRequest.signal),
  };
}
