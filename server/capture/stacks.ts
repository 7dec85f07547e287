import { writeFile } from 'node:fs/promises';
import { DotflameError } from '../contract/errors.ts';
import { formatMs } from '../contract/format.ts';
import type { Problem } from '../contract/schemas/basics.ts';
import { stacksFormat, type StacksFile, type StackSource } from '../contract/schemas/stacks.ts';
import { judgeThreads, type ReadStacks } from '../dotnet/thread-waits.ts';
import { writeAtomically } from '../platform/atomic-write.ts';
import { makePrivate } from '../platform/private-files.ts';
import { askHelper, thisMachine, type Machine } from './machine.ts';
import { findOwnProcess, listProcesses } from './processes.ts';
import { stoppable, type Recording, type Running } from './recording.ts';

export interface StacksOptions {
  target: Running;
  /** Without it, each is tried in turn. */
  source?: StackSource;
  /** Attaching holds the program for this long at most, over all attempts. */
  maxPauseMs?: number;
}

interface HelperReport extends ReadStacks, Pick<StacksFile, 'runtime' | 'pauseMs' | 'failures'> {
  /** Why pending async methods may be missing. */
  gap?: 'Pause' | 'Room' | 'Collection' | 'Search';
  room?: string;
  warnings?: Problem[];
}

export const stackSources: StackSource[] = ['attach', 'dump', 'sampler'];
export const defaultMaxPauseMs = 250;
const helperLimitMs = 180_000;
const setbacks = { attach: 'attaching failed', dump: 'a dump failed' };
const endingSignals = ['SIGKILL', 'SIGTERM', 'SIGINT', 'SIGHUP'];
/** Those signals as a shell or the runtime passes them on, and what taskkill and Stop-Process leave on Windows. */
const endingCodes = [129, 130, 137, 143, 1, 0xffffffff];

/** Gives the reason where the source fails. */
async function readFrom(
  machine: Machine,
  source: StackSource,
  pid: number,
  maxPauseMs: number,
): Promise<HelperReport | string> {
  const words = ['stacks', String(pid), source, String(Math.ceil(maxPauseMs))];
  const { stacks, error, end } = await askHelper<{ stacks: HelperReport; error: Problem }>(
    machine,
    words,
    helperLimitMs + maxPauseMs,
  );
  const { signal, exitCode, timedOut } = end;
  // Whoever ended it, a person or the kernel for lack of memory, does not want the program paused again.
  if (!stacks && !error && !timedOut && (signal ? endingSignals.includes(signal) : endingCodes.includes(exitCode ?? 0)))
    throw new DotflameError(
      'unreadable',
      `The reader of process ${pid} was ended (${signal ?? `exit code ${exitCode}`}), and the program runs on: try again.`,
    );
  return stacks ?? error?.message ?? 'the reader crashed or took too long';
}

function warningsOf(source: StackSource, report: HelperReport, reasons: string[]): Problem[] {
  if (source === 'sampler') {
    const why = reasons.length ? ` That is because ${reasons.join('; and ')}.` : '';
    const message = `These stacks come from the runtime's sampler, so lock holders, deadlocks and pending async methods are missing.${why}`;
    return [{ code: 'sampled-stacks', message }];
  }
  const { gap, room, pauseMs = 0, warnings = [] } = report;
  const readLater =
    'The rest was read while it ran on, so pending async methods may be missing or miscounted, no holder is inferred, and the holder of a lock may be that of a later moment.';
  const gaps = {
    Pause: `Only part of the program's memory was copied in a pause of ${formatMs(pauseMs)}; --max-pause allows more. ${readLater}`,
    Room: `Only part of the program's memory was copied, because ${room}. ${readLater}`,
    Collection: 'The program was in a garbage collection, so pending async methods are missing: try again.',
    Search: 'The heap is too large to search whole for pending async methods, so their counts are too low.',
  };
  return [...(gap ? [{ code: 'awaits-incomplete', message: gaps[gap] }] : []), ...warnings];
}

/** Reads what each thread and async method of a running process is doing. The process runs on, whatever happens here. */
export async function takeStacks({
  target,
  source: chosen,
  maxPauseMs = defaultMaxPauseMs,
}: StacksOptions): Promise<StacksFile> {
  const pid = await findOwnProcess(target);
  const { machine = thisMachine } = target;
  const program = (await listProcesses(machine)).find((each) => each.pid === pid)?.name;
  const reasons: string[] = [];
  for (const source of chosen ? [chosen] : stackSources) {
    const takenAt = new Date().toISOString();
    const report = await readFrom(machine, source, pid, chosen === 'dump' ? helperLimitMs : maxPauseMs);
    if (typeof report === 'string') {
      if (source === 'sampler') throw new DotflameError('unreadable', report);
      reasons.push(`${setbacks[source]} (${report})`);
      continue;
    }
    const { runtime, pauseMs, failures } = report;
    const warnings = warningsOf(source, report, reasons);
    return {
      format: stacksFormat,
      version: 1,
      program,
      processId: pid,
      runtime,
      takenAt,
      source,
      pauseMs: pauseMs && Math.round(pauseMs),
      warnings,
      ...judgeThreads(report),
      // Only a dump has the object.
      failures: failures?.map((each) => ({ ...each, address: undefined })),
    };
  }
  throw new DotflameError(
    'unreadable',
    `The stacks of process ${pid} were not read, because ${reasons[0]}: leave out --source.`,
  );
}

export const writeStacks = (stacks: StacksFile, file: string): Promise<void> =>
  writeAtomically(file, async (draft) => {
    await writeFile(draft, `${JSON.stringify(stacks, null, 2)}\n`, { mode: 0o600 });
    makePrivate(draft);
  });

export const saveStacks = (options: StacksOptions & { file: string }): Recording =>
  stoppable(async () => {
    await writeStacks(await takeStacks(options), options.file);
    return { files: [options.file], notes: [] };
  });
