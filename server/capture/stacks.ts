import { execa } from 'execa';
import { writeFile } from 'node:fs/promises';
import { DotflameError } from '../contract/errors.ts';
import { formatMs } from '../contract/format.ts';
import type { Problem } from '../contract/schemas/basics.ts';
import { stacksFormat, type StacksFile, type StackSource } from '../contract/schemas/stacks.ts';
import { classifyWait, findDeadlocks, type ReadThread } from '../dotnet/thread-waits.ts';
import { writeAtomically } from '../platform/atomic-write.ts';
import { helperCommand, lacksRuntime, runtimeMissing } from '../platform/dotnet.ts';
import { findOwnProcess, listProcesses } from './processes.ts';
import { stoppable, type Recording } from './recording.ts';

export interface StacksOptions {
  target: { pid: number } | { name: string };
  /** Without it, each is tried in turn. */
  source?: StackSource;
  /** The search for awaits ends when the program has been held for this long. */
  maxPauseMs?: number;
}

interface HelperReport extends Pick<StacksFile, 'awaiting' | 'runtime' | 'pauseMs'> {
  threads: (ReadThread & { name: string })[];
  hasAllAwaits: boolean;
}

export const stackSources: StackSource[] = ['attach', 'dump', 'sampler'];
const defaultMaxPauseMs = 2000;
const helperLimitMs = 180_000;
const failures = { attach: 'attaching failed', dump: 'a dump failed' };

/** Gives the reason where the source fails. */
async function readFrom(source: StackSource, pid: number, maxPauseMs: number): Promise<HelperReport | string> {
  const [dotnet, helper] = helperCommand();
  // Detached, so that Ctrl+Z cannot stop it while it holds the program.
  const { stdout, stderr } = await execa(
    dotnet,
    [helper, 'stacks', String(pid), source, String(Math.ceil(maxPauseMs))],
    {
      reject: false,
      detached: true,
      windowsHide: true,
      stdin: 'ignore',
      maxBuffer: 1e9,
      timeout: helperLimitMs + maxPauseMs,
    },
  );
  if (lacksRuntime(stderr)) throw runtimeMissing();
  // The runtime itself may print, for example when a diagnostics setting is on.
  const line = stdout.split('\n').find((each) => /^\{"(stacks|error)".*\}$/.test(each));
  const { stacks, error } = JSON.parse(line ?? '{}') as { stacks?: HelperReport; error?: Problem };
  return stacks ?? error?.message ?? 'the reader crashed or took too long';
}

function warningsOf(source: StackSource, { hasAllAwaits, pauseMs = 0 }: HelperReport, reasons: string[]): Problem[] {
  if (source === 'sampler') {
    const why = reasons.length ? ` That is because ${reasons.join('; and ')}.` : '';
    const message = `These stacks come from the runtime's sampler, so lock holders, deadlocks and pending async methods are missing.${why}`;
    return [{ code: 'sampled-stacks', message }];
  }
  const message = `Only part of the heap was searched for pending async methods, so their counts are too low. The program was paused for ${formatMs(pauseMs)}; --max-pause allows more.`;
  return hasAllAwaits ? [] : [{ code: 'awaits-incomplete', message }];
}

/** Reads what each thread and async method of a running process is doing. The process runs on, whatever happens here. */
export async function takeStacks({
  target,
  source: chosen,
  maxPauseMs = defaultMaxPauseMs,
}: StacksOptions): Promise<StacksFile> {
  const pid = await findOwnProcess(target);
  const program = (await listProcesses()).find((each) => each.pid === pid)?.name;
  const reasons: string[] = [];
  for (const source of chosen ? [chosen] : stackSources) {
    const takenAt = new Date().toISOString();
    const report = await readFrom(source, pid, maxPauseMs);
    if (typeof report === 'string') {
      if (source === 'sampler') throw new DotflameError('unreadable', report);
      reasons.push(`${failures[source]} (${report})`);
      continue;
    }
    const deadlocks = findDeadlocks(report.threads);
    const deadlocked = new Set(deadlocks.flat());
    const threads = report.threads.map((thread) => {
      const { id, name, frames, waitsFor } = thread;
      return { id, name, state: deadlocked.has(id) ? 'deadlocked' : classifyWait(thread), frames, waitsFor } as const;
    });
    const { runtime, pauseMs, awaiting } = report;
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
      threads,
      deadlocks,
      awaiting,
    };
  }
  throw new DotflameError(
    'unreadable',
    `The stacks of process ${pid} were not read, because ${reasons[0]}: leave out --source.`,
  );
}

export const writeStacks = (stacks: StacksFile, file: string): Promise<void> =>
  writeAtomically(file, (draft) => writeFile(draft, `${JSON.stringify(stacks, null, 2)}\n`));

export const saveStacks = (options: StacksOptions & { file: string }): Recording =>
  stoppable(async () => {
    await writeStacks(await takeStacks(options), options.file);
    return { files: [options.file], notes: [] };
  });
