import { Option, type Command } from 'commander';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defaultMaxPauseMs, stackSources, takeStacks, writeStacks } from '../capture/stacks.ts';
import { DotflameError } from '../contract/errors.ts';
import { formatMs, plural } from '../contract/format.ts';
import { defaultQuery } from '../contract/query.ts';
import type { Stacks, StacksFile, StackSource } from '../contract/schemas/stacks.ts';
import {
  describeChain,
  describeCrash,
  describeException,
  describeFailure,
  describeGroup,
  describeHang,
  describeLocks,
  describeNoChains,
  describeStep,
  describeSteps,
  nameThread,
} from '../contract/stack-wording.ts';
import { openForQueries } from './ask.ts';
import { addProcessOptions, onItsMachine, runningTarget, type ProcessOptions } from './process-options.ts';
import { durationMs } from './record-duration.ts';
import { outputFile, prepareToWrite } from './record-files.ts';
import { addSymbolsOption } from './source-options.ts';
import { printable } from './terminal.ts';

interface StacksOptions extends ProcessOptions {
  json?: boolean;
  save?: boolean;
  output?: string;
  source?: StackSource;
  maxPause?: number;
}

const frameLines = ({ frames, frameCount }: Pick<Stacks['groups'][number], 'frames' | 'frameCount'>): string[] => [
  ...frames.map(({ displayName }) => `    ${displayName}`),
  ...(frameCount > frames.length ? [`    and at least ${plural(frameCount - frames.length, 'outer frame')}`] : []),
  '',
];

const moreLines = (count: number, noun: string): string[] =>
  count > 0 ? [`${plural(count, noun)} more: --json lists all.`, ''] : [];

function groupLines(group: Stacks['groups'][number], isPartial: boolean): string[] {
  const { threads, threadCount } = group;
  const names =
    threadCount > 1 && threads.map(nameThread).join(', ') + (threadCount > threads.length ? ' and more' : '');
  return [
    describeGroup(group),
    ...[names, describeLocks(group, isPartial)].flatMap((line) => (line ? `  ${line}` : [])),
    ...frameLines(group),
  ];
}

function asLines(stacks: Stacks): string[] {
  const { source, isPartial, threadCount, crash, hangs, groups, groupCount, awaiting, chainCount } = stacks;
  const hasLocks = source !== 'sampler';
  const deadlocks = isPartial ? '; this dump cannot rule out a deadlock' : '; no deadlock was found';
  const idle = groups.filter(({ state, waiterCount }) => state === 'idle' && !waiterCount);
  return [
    ...(crash ? [describeCrash(crash), ''] : []),
    ...(crash?.exceptions.flatMap((exception, at) => [describeException(exception, at), ...frameLines(exception)]) ??
      []),
    ...hangs.flatMap((hang) => [
      describeHang(hang).replace(/^Deadlock/, 'DEADLOCK'),
      ...describeSteps(hang).map((step) => `  ${step}`),
      ...hang.behind.map((step) => `  Behind it: ${describeStep(step)}`),
      '',
    ]),
    ...stacks.failures.flatMap((failure) => [describeFailure(failure), ...frameLines(failure)]),
    `${plural(threadCount, 'thread')}${hasLocks && !hangs.at(0)?.isDeadlock ? deadlocks : ''}`,
    '',
    ...groups.filter((group) => !idle.includes(group)).flatMap((group) => groupLines(group, isPartial)),
    ...(hasLocks ? [chainCount ? 'Pending async methods' : describeNoChains(stacks), ''] : []),
    ...awaiting.flatMap((chain) => [describeChain(chain), ...frameLines(chain)]),
    ...moreLines(chainCount - awaiting.length, 'chain'),
    ...(idle.length ? ['Idle threads', '', ...idle.flatMap((group) => groupLines(group, isPartial))] : []),
    ...moreLines(groupCount - groups.length, 'stack'),
  ];
}

async function printSaved(file: string, asJson = false): Promise<void> {
  const ask = await openForQueries(file);
  const query = { ...defaultQuery, snapshot: file };
  const { hasStacks, warnings } = ask('summary', query, {});
  if (!hasStacks)
    throw new DotflameError('usage', `${file} holds no stacks of one moment: use dotflame top or report for it.`);
  console.log(
    asJson
      ? JSON.stringify(ask('stacks/file', query, {}), null, 2)
      : asLines(ask('stacks', query, {}))
          .map(printable)
          .join('\n')
          .trimEnd(),
  );
  for (const { message } of warnings) console.error(`warning: ${printable(message)}`);
}

/** Through a file, so that the terminal and the page show one analysis. */
async function printUnsaved(taken: StacksFile): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'dotflame-'));
  try {
    const file = join(folder, 'taken.stacks.json');
    await writeStacks(taken, file);
    await printSaved(file);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function stacks(saved: string | undefined, options: StacksOptions): Promise<void> {
  if (saved !== undefined) {
    if (Object.keys(options).some((option) => option !== 'json' && option !== 'symbols'))
      throw new DotflameError(
        'usage',
        'Options other than --json and --symbols apply to a running process: give either a file or -p PID.',
      );
    return printSaved(saved, options.json);
  }
  const target = runningTarget(options);
  const file = options.save || options.output ? await outputFile(target, options.output, 'stacks.json') : undefined;
  if (file) prepareToWrite(file, false, '');
  const taken = await takeStacks({ target, source: options.source, maxPauseMs: options.maxPause });
  if (file) await writeStacks(taken, file);
  if (!options.json) await (file ? printSaved(file) : printUnsaved(taken));
  else {
    console.log(JSON.stringify(taken, null, 2));
    for (const { message } of taken.warnings) console.error(`warning: ${printable(message)}`);
  }
  if (taken.pauseMs) console.error(`note: The program was paused for ${formatMs(taken.pauseMs)}, and runs on.`);
  if (file) console.error(`Saved as ${printable(file)}`);
}

export function addStacksCommand(program: Command): void {
  const command = program
    .command('stacks')
    .description("show where a hung process's threads and async methods wait, and any deadlock")
    .usage('[options] (-p PID | -n NAME | FILE)')
    .argument('[file]', 'stacks that were saved, or a dump');
  addProcessOptions(addSymbolsOption(command))
    .option('--json', 'print JSON')
    .option('--save', 'also save them in the snapshots folder')
    .option('-o, --output <file>', 'also save them in this file or folder')
    .option(
      '--max-pause <time>',
      `hold the program for this long at most when attaching (default: ${defaultMaxPauseMs}ms)`,
      durationMs,
    )
    .addOption(new Option('--source <source>', 'use only this way to read them').choices(stackSources))
    .action(onItsMachine(stacks));
}
