import { InvalidArgumentError, Option, type Command } from 'commander';
import { fstatSync } from 'node:fs';
import { profileNames, samplerNames, type SamplerName } from '../capture/providers.ts';
import type { TargetOrPort } from '../capture/recording.ts';
import type { StoppingEventFlags } from '../capture/stopping-event.ts';
import { DotflameError } from '../contract/errors.ts';
import { byteCount, repeated, wholeNumber } from './option-values.ts';
import { addProcessOptions, runningTarget, type ProcessOptions } from './process-options.ts';
import { addPushOptions, type PushOptions } from './push.ts';
import { addPlanOptions, type PlanOptions } from './record-plan.ts';
import { durationMs } from './record-duration.ts';

export interface RecordOptions extends ProcessOptions, PlanOptions, PushOptions, StoppingEventFlags {
  output?: string;
  duration?: number;
  overwrite?: boolean;
  showChildIo?: boolean;
  propagateExitCode?: boolean;
  profiler: 'eventpipe' | 'dottrace';
  sampler?: SamplerName;
  profile?: string[];
  providers?: string[];
  clrevents?: string;
  clreventlevel?: string;
  heap?: boolean;
  dump?: boolean;
  allocations?: boolean;
  requests?: boolean;
  activitySource?: string[];
  counters?: string;
  diagnosticPort?: string;
  rundown?: boolean;
  resumeRuntime?: boolean;
  earlyRundown?: boolean;
  buffersize?: number;
  maxSize?: number;
  keepSensitive?: boolean;
  everyEvent?: boolean;
  takeOver?: boolean;
  format?: 'NetTrace' | 'Speedscope' | 'Chromium';
  profilingType?: 'Sampling' | 'Tracing';
  profileChild?: true | string;
  process?: string;
  timeMeasurement?: string;
  framework?: string;
}

function choiceOption(flags: string, description: string, choices: string[]): Option {
  return new Option(flags, `${description}: ${choices.join(', ')}`).argParser((text) => {
    const choice = choices.find((each) => each.toLowerCase() === text.toLowerCase());
    if (!choice) throw new InvalidArgumentError(`Choose from ${choices.join(', ')}`);
    return choice;
  });
}

function megabytes(text: string): number {
  const size = wholeNumber(text);
  if (size < 1 || size >= 2 ** 31) throw new InvalidArgumentError('Use a number of megabytes such as 256');
  return size;
}

const booleanOption = (flag: string, description: string): Option =>
  new Option(`${flag} [true|false]`, description).preset('true').argParser((text) => {
    if (!/^(true|false)$/i.test(text)) throw new InvalidArgumentError('Use true or false');
    return text.toLowerCase() === 'true';
  });

const launchOptions = [
  new Option('--show-child-io', 'give the launched program this terminal, and with it the Enter key'),
  new Option('--propagate-exit-code', "exit with the launched program's exit code"),
];

const childOption = new Option(
  '--profile-child [mask]',
  'after the first process, record only those that fit, such as Worker*; dottrace needs it for any',
);

const processOption = new Option(
  '--process <name|pid>',
  "which of a launch's processes the output is (default: the busiest)",
);

const frameworkOption = new Option(
  '--framework <name>',
  "for dottrace: the launched program's runtime (default: NetCore, and on Windows none)",
);

const profilerOptions: Record<RecordOptions['profiler'], Option[]> = {
  eventpipe: [
    new Option('--heap', 'take a heap snapshot instead, which holds no values; the program pauses meanwhile'),
    new Option('--dump', "take a dump instead, which holds all the program's data; it pauses meanwhile"),
    choiceOption('--sampler <name>', "what takes the samples; runtime is dotnet-trace's, which is biased", [
      ...samplerNames,
    ]),
    processOption,
    new Option('--allocations', 'also record allocations'),
    new Option('--requests', 'also record requests, HTTP calls, database commands and awaits'),
    new Option(
      '--activity-source <name>',
      'with --requests: also record this ActivitySource (repeatable, up to 50)',
    ).argParser(repeated),
    new Option('--counters <list>', 'also record these meters and EventCounters, listed as for dotnet-counters'),
    new Option(
      '--max-size <size>',
      'stop when the trace has reached this (default: 1GB, and 250MB on another machine)',
    ).argParser(byteCount),
    new Option('--keep-sensitive', 'keep arguments, messages, query strings, SQL literals and whole paths'),
    new Option('--every-event', 'take no slices of costly events, however much they slow the program'),
    new Option('--take-over', 'ask for counters and events even where that disturbs another monitoring tool'),
    new Option('--profile <names>', `in place of the default, any of ${profileNames.join(', ')}`).argParser(repeated),
    new Option(
      '--providers <list>',
      'Name:keywords:level:key=value, separated by commas; wins over --profile; alone, needs --sampler for samples',
    ).argParser(repeated),
    new Option(
      '--clrevents <list>',
      'runtime events in place of the default, such as gc+contention; exception adds catch and finally blocks',
    ),
    new Option('--clreventlevel <level>', 'the level of --clrevents'),
    new Option(
      '--buffersize <MB>',
      "the runtime's event buffer (default: 256), at most half of its free memory; with --heap, use its events",
    ).argParser(megabytes),
    new Option(
      '--diagnostic-port <address>',
      'wait here for a runtime with DOTNET_DiagnosticPorts, or with ,connect connect to one; no exact sampler',
    ),
    booleanOption('--resume-runtime', 'resume a runtime that waits at its start (default: true)'),
    booleanOption('--rundown', 'list method names at the end (default: true, but for gc-collect)'),
    new Option(
      '--stopping-event-provider-name <name>',
      'stop soon after the first event of this provider, which must be recorded',
    ),
    new Option('--stopping-event-event-name <name>', 'only at this event, such as Method/JittingStarted'),
    new Option(
      '--stopping-event-payload-filter <list>',
      'only with exactly these field:value pairs, separated by commas; a message needs --keep-sensitive',
    ),
    new Option('--early-rundown', 'list method names on attaching, so that a crash keeps them (the default)'),
    new Option(
      '--no-early-rundown',
      'list them only at the end, so that the program stalls then, and a crash loses them',
    ),
    choiceOption('--format <format>', 'also write a conversion', ['NetTrace', 'Speedscope', 'Chromium']),
  ],
  dottrace: [
    choiceOption('--profiling-type <type>', 'for dottrace, where Tracing counts calls and needs a launch', [
      'Sampling',
      'Tracing',
    ]),
    new Option(
      '--time-measurement <kind>',
      "for dottrace: how time is measured; a thread's own clock leaves out waits",
    ),
    frameworkOption,
  ],
};

export function addRecordOptions(command: Command): void {
  addProcessOptions(command)
    .option('-o, --output <file>', 'a file or folder (default: <program>_<date>_<time> in the snapshots folder)')
    .option('--duration <time>', 'stop after this long, such as 30s or 00:00:30; 00:30 is 30 minutes', durationMs)
    .option('--overwrite', 'replace the output file if it exists')
    .addOption(choiceOption('--profiler <name>', 'what records', Object.keys(profilerOptions)).default('eventpipe'));
  for (const option of [...launchOptions, childOption, ...Object.values(profilerOptions).flat()])
    command.addOption(option);
  addPlanOptions(command);
  addPushOptions(command);
}

function refuseGiven(candidates: Option[], options: RecordOptions, needed: string): void {
  const given = candidates.find((option) => option.attributeName() in options);
  if (given) throw new DotflameError('usage', `${given.long} applies only ${needed}: leave it out.`);
}

/** What is taken of one moment, in place of a trace. */
export const momentOf = ({ heap, dump }: Pick<RecordOptions, 'heap' | 'dump'>): 'heap' | 'dump' | undefined =>
  heap ? 'heap' : dump ? 'dump' : undefined;

function checkMomentOptions(options: RecordOptions, flag: string): void {
  if (options.processId === undefined && options.name === undefined)
    throw new DotflameError('usage', `${flag} takes a snapshot of a running process: name one with -p PID or -n NAME.`);
  if (options.heap && options.dump)
    throw new DotflameError('usage', 'A dump has the heap too: give either --heap or --dump.');
  const allowed = [flag, '--take-over', options.heap && '--buffersize'];
  const ofTraces = profilerOptions.eventpipe.filter(({ long }) => !allowed.includes(long));
  const others = [...ofTraces, new Option('--duration'), new Option('--push')];
  refuseGiven(others, options, `to a trace, and not with ${flag}`);
}

/** A terminal and the null device are character devices. */
const hasPipedInput = (): boolean => !fstatSync(0).isCharacterDevice();

/** Also refuses the flags that would have no effect on this target or profiler. */
export function targetOf(command: string[], options: RecordOptions): TargetOrPort {
  const { processId: pid, name, diagnosticPort: port, showChildIo = false, machine } = options;
  if ([pid !== undefined, name !== undefined, port !== undefined, command.length > 0].filter(Boolean).length !== 1)
    throw new DotflameError(
      'usage',
      'Say what to record, with exactly one of -p PID, -n NAME, --diagnostic-port ADDRESS and -- COMMAND.',
    );
  for (const [profiler, candidates] of Object.entries(profilerOptions))
    if (profiler !== options.profiler) refuseGiven(candidates, options, `with --profiler ${profiler}`);
  if (momentOf(options)) checkMomentOptions(options, `--${momentOf(options)}`);
  const ofLaunches = [...launchOptions, frameworkOption, processOption];
  if (options.profiler !== 'dottrace') ofLaunches.push(childOption);
  if (command.length === 0) refuseGiven(ofLaunches, options, 'with -- COMMAND');
  else if (options.resumeRuntime === false)
    throw new DotflameError('usage', '--resume-runtime false would leave the launched program waiting: leave it out.');
  if (options.earlyRundown && options.rundown === false)
    throw new DotflameError('usage', '--early-rundown needs the rundown: leave out one of the two flags.');
  if (machine && options.profiler === 'dottrace')
    throw new DotflameError('usage', 'dottrace records only on this machine: leave out --profiler.');
  if (port !== undefined) return { port, machine };
  if (!command.length) return runningTarget(options);
  return { command, showChildIo, passesInput: !machine && hasPipedInput(), machine };
}
