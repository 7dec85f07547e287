import { createWriteStream } from 'node:fs';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { ZipFile } from 'yazl';
import { describeStep } from '../../contract/case-wording.ts';
import type { Condition } from '../../contract/condition.ts';
import { formatMs } from '../../contract/format.ts';
import { DotflameError, toDotflameError } from '../../contract/errors.ts';
import { caseFormat, type CaseFile, type Step } from '../../contract/schemas/case.ts';
import type { Finding, Lead } from '../../contract/schemas/diagnosis.ts';
import { conclude, type Seen } from '../../diagnosis/case.ts';
import { checkFix } from '../../diagnosis/check-fix.ts';
import { least } from '../../diagnosis/thresholds.ts';
import { makePrivate } from '../../platform/private-files.ts';
import { recordArmed } from '../armed.ts';
import type { EventPipeOptions } from '../event-pipe.ts';
import type { Place } from '../machine.ts';
import { defaultBeforeMs } from '../repeat.ts';
import { findOwnProcess, isRunning } from '../processes.ts';
import type { RecordingResult, Target } from '../recording.ts';
import { Captures, type Consent } from './captures.ts';
import { afterSymptom, firstLook, planNext, repeatNext, usualBudgetMs, type Planned } from './plan.ts';

export interface Examined extends Pick<Step, 'routes'>, Pick<Seen, 'waiters' | 'moved' | 'parts' | 'isSampled'> {
  program?: string;
  recordedMs: number;
  findings: Finding[];
  unmeasured: Lead[];
  warnings: string[];
}

export interface Waiting {
  /** Without one, any symptom. */
  condition?: Condition;
  /** Gives a way to go on at once, and takes it away again. */
  onArmed(now: (() => void) | undefined): void;
}

export interface CaseOptions extends Consent {
  target: Target;
  /** An empty folder, in which the captures and then the archive are made. */
  staging: string;
  budgetMs?: number;
  /** Which of a launch's processes; by default the one that does the work. */
  process?: string;
  /** For a running program whose fault comes and goes. */
  wait?: Waiting;
  /** Its steps are repeated, to see whether its cause is gone. */
  earlier?: CaseFile & { path: string };
  /** Takes a file, and for a second heap also the first. */
  examine(files: string[]): Promise<Examined>;
  onStep(what: string, why: string): void;
  /** Ends the step that is under way, and keeps what was learned. */
  signal: AbortSignal;
}

const extensions = { recording: 'nettrace', heap: 'gcdump', stacks: 'stacks.json' };
/** One run of Diagnose. */
class Investigation {
  readonly seen: Seen[] = [];
  program?: string;
  private startedAtMs = performance.now();
  /** For starting, stopping and reading a capture: the most that one has taken so far. */
  private overheadMs = 2000;
  private readonly captures: Captures;
  private readonly budgetMs: number;

  constructor(private readonly options: CaseOptions) {
    this.captures = new Captures(options, options.signal);
    this.budgetMs = options.budgetMs ?? usualBudgetMs;
  }

  get elapsedMs(): number {
    return Math.round(performance.now() - this.startedAtMs);
  }

  /** A launched program lives as long as its first recorder, so the other steps are taken before that closes. Gives the process's id. */
  async run(): Promise<number> {
    const { target, earlier, wait, process } = this.options;
    let pid = 'command' in target ? 0 : await findOwnProcess(target);
    const step: Step = wait
      ? { ...afterSymptom(wait.condition), atMs: 0 }
      : this.begin((earlier && repeatNext(earlier.steps, [])) ?? firstLook(this.budgetMs, !pid));
    const file = this.fileOf(step);
    const onSaved = async ({ notes }: RecordingResult, recorded: number): Promise<void> => {
      pid = recorded;
      await this.learn(step, file, notes);
      for (let next; (next = earlier ? repeatNext(earlier.steps, this.seen) : planNext(this.seen, this.budgetMs));)
        await this.follow(next, pid);
    };
    if (wait) await this.lookWhenItComes(step, pid, wait, onSaved);
    else await this.captures.record(step, { target: pid ? this.at(pid) : target, file, onSaved, process });
    return pid;
  }

  private async lookWhenItComes(
    step: Step,
    pid: number,
    wait: Waiting,
    then: Required<EventPipeOptions>['onSaved'],
  ): Promise<void> {
    const { signal, onStep } = this.options;
    const [file, notes]: [string, string[]] = [this.fileOf(step), []];
    const { isSaved } = await recordArmed(
      { ...this.at(pid), signal, condition: wait.condition, onNote: (note) => notes.push(note) },
      defaultBeforeMs,
      {
        record: async (_, ended, arming) => {
          const result = await this.captures.record(step, { target: this.at(pid), file, ...arming }, ended);
          notes.push(...result.notes);
          return result.files.length > 0;
        },
        onArmed: wait.onArmed,
        onFired: (fired) => {
          [step.fired, this.startedAtMs] = [fired, performance.now()];
          onStep(describeStep(step), step.why);
        },
      },
      () =>
        onStep(
          `Waiting for ${wait.condition?.text ?? 'any symptom'}`,
          `The last ${formatMs(defaultBeforeMs)} are kept.`,
        ),
    );
    if (!isSaved) throw new DotflameError('cancelled', 'It was stopped before anything happened, so there is no case.');
    if (!step.fired) [step.fired, this.startedAtMs] = ['the program ended', performance.now()];
    await then({ files: [file], notes }, pid);
  }

  private at(pid: number): { pid: number } & Place {
    return { pid, machine: this.options.target.machine };
  }

  private begin({ capture, adds, durationMs, why }: Planned): Step {
    const step = { capture, adds, durationMs, why, atMs: this.elapsedMs };
    this.options.onStep(describeStep(step), why);
    return step;
  }

  private fileOf({ capture }: Step): string {
    return join(this.options.staging, `${this.seen.length + 1}-${capture}.${extensions[capture]}`);
  }

  private async follow({ notBeforeMs = 0, ...planned }: Planned, pid: number): Promise<void> {
    const { signal, earlier } = this.options;
    const skip = (why: string): void => {
      const skipped = `${describeStep(planned)} ${planned.capture === 'stacks' ? 'were' : 'was'} not taken. ${why}`;
      this.seen.push({
        step: { ...planned, atMs: this.elapsedMs, skipped },
        findings: [],
        unmeasured: [],
        warnings: [],
      });
    };
    // A first heap is of little use without time for the second.
    const heaps = this.seen.filter(({ step }) => step.capture === 'heap' && step.file).length;
    const count = heaps + Number(planned.capture === 'heap') === 1 ? 2 : 1;
    const endMs = Math.max(notBeforeMs, this.elapsedMs) + (planned.durationMs ?? 0) + count * this.overheadMs;
    if (!earlier && endMs > this.budgetMs) return skip('The time was up: --duration allows more.');
    const runs = (): Promise<boolean> => isRunning(pid, this.options.target);
    if (await runs()) await sleep(Math.max(0, notBeforeMs - this.elapsedMs), 0, { signal }).catch(() => {});
    if (signal.aborted || !(await runs()))
      return skip(signal.aborted ? 'It was stopped first.' : 'The program had ended.');
    const step = this.begin(planned);
    const file = this.fileOf(step);
    try {
      await this.learn(step, file, await this.captures.take(step, this.at(pid), file));
    } catch (error) {
      skip((await runs()) ? toDotflameError(error).message : 'The program had ended.');
    }
  }

  private async learn(step: Step, file: string, notes: string[]): Promise<void> {
    const earlierHeap = this.seen.find((each) => each.step.capture === 'heap');
    const base = step.capture === 'heap' ? earlierHeap?.step.file : undefined;
    const { program, recordedMs, findings, warnings, routes, ...rest } = await this.options.examine(
      base ? [file, join(this.options.staging, base)] : [file],
    );
    this.program ??= program;
    this.overheadMs = Math.max(this.overheadMs, this.elapsedMs - step.atMs - (step.durationMs ?? 0));
    const snapshot = basename(file);
    const endedAfterMs = recordedMs < least.lastingShare * (step.durationMs ?? 0) ? Math.round(recordedMs) : undefined;
    this.seen.push({
      step: { ...step, endedAfterMs, file: snapshot, routes },
      isOfStart: !this.seen.length && 'command' in this.options.target,
      findings: findings.map((each) => ({ ...each, snapshot, base })),
      ...rest,
      warnings: [...notes, ...warnings],
    });
  }
}

async function writeArchive(result: CaseFile, staging: string, archive: string): Promise<void> {
  const zip = new ZipFile();
  zip.addBuffer(Buffer.from(`${JSON.stringify(result, null, 2)}\n`), 'case.json');
  for (const { file } of result.steps) if (file) zip.addFile(join(staging, file), file, { compressionLevel: 1 });
  zip.end();
  await pipeline(zip.outputStream, createWriteStream(archive, { mode: 0o600 }));
  makePrivate(archive);
}

/** Looks at a program, captures what that leaves unexplained, and puts all of it into one archive in the staging folder. */
export async function investigate(options: CaseOptions): Promise<{ result: CaseFile; archive: string }> {
  const { earlier, staging } = options;
  if (earlier && !earlier.findings.length)
    throw new DotflameError('usage', 'That case found no cause, so there is no fix to check: diagnose afresh.');
  const takenAt = new Date().toISOString();
  const investigation = new Investigation(options);
  const processId = await investigation.run();
  const { seen, program, elapsedMs: durationMs } = investigation;
  const [steps, conclusion] = [seen.map(({ step }) => step), conclude(seen)];
  const check = earlier && { ...checkFix(earlier, conclusion.findings, seen), of: basename(earlier.path) };
  // What did not show under another load is not ruled out.
  if (check?.outcome === 'unclear') conclusion.ruledOut = [];
  const result: CaseFile = {
    ...{ format: caseFormat, version: 1, program, processId, takenAt, durationMs },
    check,
    ...conclusion,
    steps,
  };
  const archive = join(staging, 'case.zip');
  await writeArchive(result, staging, archive);
  return { result, archive };
}
