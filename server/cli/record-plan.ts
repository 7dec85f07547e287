import { InvalidArgumentError, type Command } from 'commander';
import type { TargetOrPort } from '../capture/recording.ts';
import { defaultBeforeMs, defaultPauseMs, plannedDurationMs, type Plan } from '../capture/repeat.ts';
import { conditionExamples, parseCondition } from '../contract/condition.ts';
import { DotflameError } from '../contract/errors.ts';
import { formatMs } from '../contract/format.ts';
import { byteCount, wholeNumber } from './option-values.ts';
import { durationMs } from './record-duration.ts';

export interface PlanOptions {
  when?: string;
  for?: number;
  before?: number;
  every?: number;
  count?: number;
  pause?: number;
  keep?: number;
  maxTotal?: number;
}

const durationOrZero = (text: string): number => (/^0+(ms|s)?$/.test(text) ? 0 : durationMs(text));

function atLeastOne(text: string): number {
  if (wholeNumber(text) < 1) throw new InvalidArgumentError('Use a whole number from 1');
  return Number(text);
}

export function addPlanOptions(command: Command): void {
  command
    .optionsGroup(
      `Waiting and repeating (a recording then lasts ${plannedDurationMs / 1000} s unless --duration says otherwise):`,
    )
    .option('--when <condition>', `wait for one of ${conditionExamples}`)
    .option('--for <time>', 'with --when: the condition must hold this long', durationOrZero)
    .option(
      '--before <time>',
      `with --when: also keep this much of the time before; 0 records nothing while waiting (default: ${defaultBeforeMs / 1000}s)`,
      durationOrZero,
    )
    .option('--every <time>', 'record on this schedule; -n follows a program that restarts', durationMs)
    .option('--count <n>', 'how many recordings (default: 1 with --when, no end with --every)', atLeastOne)
    .option('--keep <n>', 'delete the older recordings of this run beyond so many (default: none)', atLeastOne)
    .option('--max-total <size>', 'end when its recordings take this much (default: 10GB)', byteCount)
    .option(
      '--pause <time>',
      `with --when: rest this long after each (default: ${defaultPauseMs / 1000}s)`,
      durationOrZero,
    );
}

function refuse(message: string): never {
  throw new DotflameError('usage', message);
}

interface OtherOptions {
  duration?: number;
  heap?: boolean;
  dump?: boolean;
  takeOver?: boolean;
  profiler?: string;
  stoppingEventProviderName?: string;
}

function beforeMsOf(options: PlanOptions & OtherOptions): number {
  const obstacle = Object.entries({
    '--heap': options.heap,
    '--dump': options.dump,
    '--profiler dottrace': options.profiler === 'dottrace',
    // One from before the condition would end the recording at once.
    'a stopping event': options.stoppingEventProviderName,
  }).find(([, isGiven]) => isGiven);
  if (obstacle && options.before) refuse(`--before does not go with ${obstacle[0]}: leave it out.`);
  return obstacle ? 0 : (options.before ?? defaultBeforeMs);
}

/** Absent for one recording that starts at once. */
export function planOf(target: TargetOrPort, options: PlanOptions & OtherOptions): Plan | undefined {
  const { when, every: everyMs, count, pause: pauseMs = defaultPauseMs } = options;
  const stray = (['for', 'before', 'pause'] as const).find((name) => name in options);
  if (when === undefined && stray) refuse(`--${stray} applies only with --when: add that.`);
  if (when === undefined && everyMs === undefined) {
    const flag = Object.entries({ count, keep: options.keep, 'max-total': options.maxTotal }).find(
      ([, value]) => value,
    );
    return flag && refuse(`--${flag[0]} applies only with --when or --every: add one of them.`);
  }
  if (when !== undefined && everyMs) refuse('--when and --every are two ways to start a recording: choose one.');
  if (!('pid' in target || 'name' in target))
    refuse('--when and --every need a running process: start it, and name it with -p PID or -n NAME.');
  const lengthMs = options.heap || options.dump ? 0 : (options.duration ?? plannedDurationMs);
  if (everyMs && everyMs < lengthMs)
    refuse(`A recording of ${formatMs(lengthMs)} does not fit into --every: shorten --duration.`);
  const trigger =
    when === undefined
      ? undefined
      : {
          condition: parseCondition(when),
          holdMs: options.for,
          takesOver: options.takeOver,
          beforeMs: beforeMsOf(options),
        };
  return { target, trigger, everyMs, count: count ?? (everyMs ? Infinity : 1), pauseMs };
}
