import type { Command } from 'commander';
import type { Arming } from '../capture/armed.ts';
import { recordDotTrace } from '../capture/dottrace.ts';
import { recordEventPipe } from '../capture/event-pipe.ts';
import { takeHeap } from '../capture/heap.ts';
import { resolveProviders, type ProviderChoice } from '../capture/providers.ts';
import {
  untilAborted,
  type Recording,
  type RecordingProgress,
  type RecordingResult,
  type TargetOrPort,
} from '../capture/recording.ts';
import { followPlan, plannedDurationMs, type Plan } from '../capture/repeat.ts';
import { stoppingEventOf } from '../capture/stopping-event.ts';
import { exitCodeOf, toDotflameError } from '../contract/errors.ts';
import { formatBytes, formatMs } from '../contract/format.ts';
import { stoppingOnSignals } from './interrupts.ts';
import { KeptRecordings } from './kept-recordings.ts';
import { onItsMachine } from './process-options.ts';
import { destinationOf, pushApart } from './push.ts';
import {
  conversionOf,
  convert,
  convertedFile,
  folderForMany,
  isDotnetHost,
  prepareToWrite,
  recordingFile,
  redate,
} from './record-files.ts';
import { addRecordOptions, momentOf, targetOf, type RecordOptions } from './record-options.ts';
import { planOf } from './record-plan.ts';
import { addSymbolsOption } from './source-options.ts';
import { isInBackground, printable, showStatus } from './terminal.ts';

function note(text: string): void {
  showStatus('');
  console.error(`note: ${printable(text)}`);
}

function warn(warning: string): void {
  showStatus('');
  console.error(`warning: ${printable(warning)}`);
}

function warnOfLauncher([program, verb]: string[]): void {
  if (!isDotnetHost(program) || !['run', 'watch', 'test'].includes(verb)) return;
  warn(
    `dottrace records the launcher, dotnet ${verb}, and not your program: add --profile-child, or build it and record -- dotnet path/to/App.dll.`,
  );
}

function progressDisplay(durationMs: number | undefined, readsEnter: boolean): (progress: RecordingProgress) => void {
  let isAnnounced = false;
  let isArmed = false;
  return ({ phase, elapsedMs, sizeBytes }) => {
    if (phase === 'starting') return showStatus('Connecting');
    isArmed = phase === 'waiting' || (isArmed && phase === 'finishing');
    if (isArmed) return;
    if (!isAnnounced) {
      showStatus('');
      const length = durationMs ? ` for ${formatMs(durationMs)}` : '';
      console.error(`Recording${length}: press ${readsEnter ? 'Enter or ' : ''}Ctrl+C to stop.`);
      isAnnounced = true;
    }
    const suffix = phase === 'finishing' ? ', collecting method names' : '';
    showStatus(`${(elapsedMs / 1000).toFixed(1)} s, ${formatBytes(sizeBytes)}${suffix}`);
  };
}

function showHeapProgress({ phase, elapsedMs }: RecordingProgress): void {
  const activity = phase === 'finishing' ? 'The program runs on; saving' : 'The program may be paused';
  showStatus(`${activity}, ${(elapsedMs / 1000).toFixed(1)} s`);
}

function choiceOf(options: RecordOptions): ProviderChoice {
  const { profile: profiles, providers, clrevents, clreventlevel, allocations, requests, counters } = options;
  return {
    sampler: options.sampler,
    profiles,
    providers,
    clrevents,
    clreventlevel,
    allocations,
    requests,
    counters,
    activitySources: options.activitySource,
  };
}

function start(
  target: TargetOrPort,
  file: string,
  options: RecordOptions,
  readsEnter: boolean,
  arming?: Arming,
): Recording {
  const {
    duration: durationMs,
    overwrite,
    profilingType,
    profileChild,
    timeMeasurement,
    framework,
    propagateExitCode,
  } = options;
  const takes = momentOf(options);
  if (takes && ('pid' in target || 'name' in target))
    return takeHeap({ target, file, takes, overwrite, bufferMb: options.buffersize, onProgress: showHeapProgress });
  const common = { file, durationMs, overwrite, onProgress: progressDisplay(durationMs, readsEnter) };
  if (options.profiler === 'dottrace' && !('port' in target))
    return recordDotTrace({
      ...common,
      target,
      profilingType,
      profileChild,
      timeMeasurement,
      framework,
      propagateExitCode,
    });
  const { buffersize: bufferMb, earlyRundown, rundown, resumeRuntime } = options;
  return recordEventPipe({
    ...common,
    target,
    choice: choiceOf(options),
    before: arming?.before,
    onProgress(progress) {
      common.onProgress(progress);
      arming?.onProgress(progress);
    },
    bufferMb,
    maxBytes: options.maxSize,
    childMask: profileChild === true ? undefined : profileChild,
    process: options.process,
    keepsSensitive: options.keepSensitive,
    wantsEveryEvent: options.everyEvent,
    takesOver: options.takeOver,
    earlyRundown,
    rundown,
    resumeRuntime,
    stoppingEvent: stoppingEventOf(options),
    onWarning: warn,
  });
}

/** The end of stdin is no request to stop: in a script it comes at once. */
function untilStopped<Result>(
  readsEnter: boolean,
  work: (signal: AbortSignal, stop: () => void) => Promise<Result>,
  onEnter?: () => void,
): Promise<Result> {
  return stoppingOnSignals(async (signal, stop) => {
    const act = onEnter ?? stop;
    if (readsEnter) process.stdin.on('data', (typed) => /[\r\n]/.test(String(typed)) && act()).on('error', () => {});
    try {
      return await work(signal, stop);
    } finally {
      if (readsEnter) process.stdin.destroy();
      showStatus('');
    }
  });
}

async function prepareFile(target: TargetOrPort, options: RecordOptions): Promise<string> {
  const file = await recordingFile(target, options);
  const conversion = conversionOf(options.format);
  prepareToWrite(file, options.overwrite);
  if (conversion) prepareToWrite(convertedFile(file, conversion), options.overwrite);
  return file;
}

/** Gives all the files. */
async function finish({ files, exitCode, notes }: RecordingResult, options: RecordOptions): Promise<string[]> {
  const conversion = conversionOf(options.format);
  notes.forEach(note);
  if (exitCode) note(`The program ended with exit code ${exitCode}.`);
  showStatus('');
  for (const saved of files) console.log(printable(saved));
  const converted = conversion && (await convert(files[0], conversion, options.overwrite));
  if (converted) console.log(printable(converted));
  if (options.propagateExitCode) process.exitCode = exitCode;
  return converted ? [...files, converted] : files;
}

async function recordByPlan(plan: Plan, given: RecordOptions): Promise<void> {
  const output = plan.count > 1 ? folderForMany(given.output) : given.output;
  const options = { ...given, output, duration: given.duration ?? plannedDurationMs };
  // Whatever is wrong with the command must show now, and not when the moment comes.
  resolveProviders(choiceOf(options));
  await prepareFile(plan.target, options);
  const { condition, beforeMs } = plan.trigger ?? {};
  const waiting = condition && `Waiting for ${printable(condition.text)}`;
  if (waiting && !beforeMs) console.error(`${waiting}: press Ctrl+C to stop.`);
  const readsEnter = !!beforeMs && !isInBackground();
  let saveNow: (() => void) | undefined;
  function onArmed(save: typeof saveNow): void {
    saveNow = save;
    if (!save || !beforeMs) return;
    showStatus('');
    const keys = `${readsEnter ? 'Enter to save now, or ' : ''}Ctrl+C to stop without saving`;
    console.error(`${waiting}, and keeping the last ${formatMs(beforeMs)}: press ${keys}.`);
  }
  const onFired = (cause: string): void => note(`At ${new Date().toLocaleTimeString()}, ${cause}.`);
  const kept = new KeptRecordings(options.keep, options.maxTotal);
  async function follow(signal: AbortSignal, stop: () => void): Promise<void> {
    async function record(pid: number, ended: AbortSignal, arming?: Arming): Promise<boolean> {
      const file = await recordingFile(plan.target, options, arming ? undefined : condition?.text);
      const result = await untilAborted(
        start({ pid, machine: plan.target.machine }, file, options, false, arming),
        ended,
      );
      if (!result.files.length) return false;
      if (arming) result.files[0] = redate(result.files[0], output);
      const files = await finish(result, options);
      // The next recording may find the server back.
      await pushApart(result.files[0], options).catch((error: unknown) => {
        warn(toDotflameError(error).message);
        process.exitCode = exitCodeOf('push-failed');
      });
      const end = kept.add(files);
      if (end) {
        note(`There will be no more recordings, because ${end}.`);
        stop();
      }
      return true;
    }
    if (!(await followPlan(plan, { signal, record, onArmed, onFired, onWaiting: showStatus, onNote: note })))
      note('Nothing was recorded.');
  }
  await untilStopped(readsEnter, follow, () => saveNow?.());
}

async function record(command: string[], options: RecordOptions): Promise<void> {
  const target = targetOf(command, options);
  // Refuses a bad address or label before anything is recorded.
  destinationOf(options);
  const plan = planOf(target, options);
  if (plan) return recordByPlan(plan, options);
  const file = await prepareFile(target, options);
  if (command.length > 0 && options.profiler === 'dottrace' && !options.profileChild) warnOfLauncher(command);

  const readsEnter = !momentOf(options) && !options.showChildIo && !('command' in target && target.passesInput);
  const result = await untilStopped(readsEnter, (signal) =>
    untilAborted(start(target, file, options, readsEnter), signal),
  );
  await finish(result, options);
  await pushApart(result.files[0], options);
}

export function addRecordCommand(program: Command): void {
  const command = program
    .command('record')
    .description('record a running .NET process, or launch and record a command')
    .usage('[options] (-p PID | -n NAME | -- COMMAND...)')
    .argument('[command...]')
    .action(onItsMachine(record));
  addRecordOptions(command);
  addSymbolsOption(command);
}
