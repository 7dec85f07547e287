import type { Command } from 'commander';
import { recordDotTrace } from '../capture/dottrace.ts';
import { recordEventPipe } from '../capture/event-pipe.ts';
import { takeHeap } from '../capture/heap.ts';
import type { Recording, RecordingProgress, RecordingResult, Target } from '../capture/recording.ts';
import { stoppingEventOf } from '../capture/stopping-event.ts';
import { formatBytes, formatMs } from '../contract/format.ts';
import { conversionOf, convert, convertedFile, isDotnetHost, prepareToWrite, recordingFile } from './record-files.ts';
import { addRecordOptions, targetOf, type RecordOptions } from './record-options.ts';
import { printable, showStatus } from './terminal.ts';

const stopSignals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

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
  return ({ phase, elapsedMs, sizeBytes }) => {
    if (phase === 'starting') return showStatus('Connecting');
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
  const activity =
    phase === 'finishing' ? 'The program runs on; saving' : 'The program is paused for a full collection';
  showStatus(`${activity}, ${(elapsedMs / 1000).toFixed(1)} s`);
}

function start(
  target: Target | { port: string },
  file: string,
  options: RecordOptions,
  readsEnter: boolean,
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
  if (options.heap && ('pid' in target || 'name' in target))
    return takeHeap({ target, file, overwrite, bufferMb: options.buffersize, onProgress: showHeapProgress });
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
  const { profile: profiles, providers, clrevents, clreventlevel, allocations } = options;
  const { requests, activitySource: activitySources } = options;
  const choice = { profiles, providers, clrevents, clreventlevel, allocations, requests, activitySources };
  const { buffersize: bufferMb, earlyRundown, rundown, resumeRuntime } = options;
  return recordEventPipe({
    ...common,
    target,
    choice,
    bufferMb,
    earlyRundown,
    rundown,
    resumeRuntime,
    stoppingEvent: stoppingEventOf(options),
    onWarning: warn,
  });
}

/** The end of stdin is no request to stop: in a script it comes at once. */
async function untilStopped(recording: Recording, readsEnter: boolean): Promise<RecordingResult> {
  const stop = (): void => recording.stop();
  for (const signal of stopSignals) process.on(signal, stop);
  if (readsEnter) process.stdin.on('data', (typed) => /[\r\n]/.test(String(typed)) && stop()).on('error', () => {});
  try {
    return await recording.done;
  } finally {
    for (const signal of stopSignals) process.off(signal, stop);
    if (readsEnter) process.stdin.destroy();
    showStatus('');
  }
}

async function record(command: string[], options: RecordOptions): Promise<void> {
  const target = targetOf(command, options);
  const file = await recordingFile(target, options);
  const conversion = conversionOf(options.format);
  prepareToWrite(file, options.overwrite);
  if (conversion) prepareToWrite(convertedFile(file, conversion), options.overwrite);
  if (command.length > 0 && options.profiler === 'dottrace' && !options.profileChild) warnOfLauncher(command);

  const readsEnter = !options.heap && !options.showChildIo && !('command' in target && target.passesInput);
  const { files, exitCode, notes } = await untilStopped(start(target, file, options, readsEnter), readsEnter);
  for (const note of notes) console.error(`note: ${printable(note)}`);
  if (exitCode) console.error(`note: The program ended with exit code ${exitCode}.`);
  for (const saved of files) console.log(printable(saved));
  if (conversion) console.log(printable(await convert(files[0], conversion, options.overwrite)));
  if (options.propagateExitCode) process.exitCode = exitCode;
}

export function addRecordCommand(program: Command): void {
  const command = program
    .command('record')
    .description('record a running .NET process, or launch and record a command')
    .usage('[options] (-p PID | -n NAME | -- COMMAND...)')
    .argument('[command...]')
    .action(record);
  addRecordOptions(command);
}
