import type { Command } from 'commander';
import { mkdir, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { investigate } from '../capture/case/investigate.ts';
import { describeObstacle, surveyProcesses } from '../capture/processes.ts';
import type { Target } from '../capture/recording.ts';
import { caseExtension } from '../contract/case-wording.ts';
import { parseCondition } from '../contract/condition.ts';
import { DotflameError } from '../contract/errors.ts';
import { defaultQuery, parseQuery } from '../contract/query.ts';
import type { CaseFile } from '../contract/schemas/case.ts';
import { placeFamily } from '../library/place-files.ts';
import { newDraftIn } from '../platform/drafts.ts';
import { openForQueries, openDespiteSignals } from './ask.ts';
import { caseAsText } from './case-output.ts';
import { stoppingOnSignals } from './interrupts.ts';
import { addProcessOptions, onItsMachine, runningTarget, type ProcessOptions } from './process-options.ts';
import { durationMs } from './record-duration.ts';
import { outputFile, prepareToWrite } from './record-files.ts';
import { addSourceOption, addSymbolsOption } from './source-options.ts';
import { printable } from './terminal.ts';

interface DiagnoseOptions extends ProcessOptions {
  output?: string;
  duration?: number;
  maxPause?: number;
  check?: string;
  process?: string;
  wait?: string | true;
  showChildIo?: boolean;
  json?: boolean;
}

const budgetsMs = { least: 5000, most: 3600_000 };

async function targetOf(command: string[], options: DiagnoseOptions): Promise<Target> {
  const isNamed = options.processId !== undefined || options.name !== undefined;
  if (isNamed && command.length) throw new DotflameError('usage', 'Give either a process or -- COMMAND, and not both.');
  if (isNamed) return runningTarget(options);
  const { machine } = options;
  if (command.length) return { command, showChildIo: !!options.showChildIo, passesInput: false, machine };
  const { processes: running, unreachable } = await surveyProcesses(machine);
  if (running.length === 1) return { pid: running[0].pid, machine };
  if (!running.length && unreachable.length) throw new DotflameError('unreadable', describeObstacle(unreachable[0]));
  const names = running.map(({ name, pid }) => `${name} (${pid})`).join(', ');
  throw new DotflameError(
    'usage',
    names
      ? `Choose with -n NAME or -p PID from ${names}.`
      : 'No .NET program of yours is running: start one, or give -- COMMAND.',
  );
}

async function mayPause(question: string, signal: AbortSignal, stop: () => void): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr }).on('SIGINT', stop);
  const answer = await terminal.question(`${question}. Go on? [y/N] `, { signal }).catch(() => '');
  terminal.close();
  return /^y/i.test(answer.trim());
}

function goOnAtEnter(now: (() => void) | undefined): void {
  if (!process.stdin.isTTY) return;
  process.stdin.removeAllListeners('data').pause();
  if (!now) return;
  console.error('Press Enter when you see the fault, or Ctrl+C to stop.');
  process.stdin.once('data', now).resume();
}

async function sourceLineOf({ findings: [first] }: CaseFile, staging: string): Promise<string | undefined> {
  if (!first?.sourceQuery || !first.line) return undefined;
  const ask = await openDespiteSignals(join(staging, first.snapshot));
  const { text } = ask('lines', parseQuery(new URLSearchParams(first.sourceQuery)), { withText: true });
  return text?.lines[first.line - text.startLine]?.trim();
}

async function diagnose(command: string[], options: DiagnoseOptions): Promise<void> {
  const { duration: budgetMs, maxPause: maxPauseMs, check, output } = options;
  if (budgetMs !== undefined && (budgetMs < budgetsMs.least || budgetMs > budgetsMs.most))
    throw new DotflameError('usage', '--duration is from 5s to 1h: --wait waits for longer.');
  const earlier = check ? { ...(await openForQueries(check))('case', defaultQuery, {}), path: check } : undefined;
  const target = await targetOf(command, options);
  if (options.wait && (earlier || 'command' in target))
    throw new DotflameError('usage', '--wait needs a running process, and does not go with --check.');
  const wait = options.wait
    ? { condition: options.wait === true ? undefined : parseCondition(options.wait), onArmed: goOnAtEnter }
    : undefined;
  const file = await outputFile(target, output && `${output}/`, caseExtension);
  prepareToWrite(file, true);
  const staging = newDraftIn(dirname(file));
  await mkdir(staging, { mode: 0o700 });
  try {
    const { result, archive } = await stoppingOnSignals((signal, stop) =>
      investigate({
        ...{ target, staging, budgetMs, maxPauseMs, earlier, wait, signal, process: options.process },
        mayPause: process.stdin.isTTY ? (question) => mayPause(question, signal, stop) : undefined,
        examine: async (files) => (await openDespiteSignals(...files))('examine', defaultQuery, {}),
        onStep: (what, why) => console.error(printable(`${what}. ${why}`)),
      }),
    );
    const saved = join(dirname(file), placeFamily([archive], dirname(file), basename(file)));
    const { findings, steps, ruledOut, unseen } = result;
    if (options.json)
      console.log(JSON.stringify({ findings, steps, files: [saved], ruledOut, unseen, check: result.check }, null, 2));
    else
      console.log(
        `\n${caseAsText(result, saved, await sourceLineOf(result, staging))}\n\nSaved as ${printable(saved)}`,
      );
  } finally {
    await rm(staging, { recursive: true, force: true, maxRetries: 3 });
  }
}

export function addDiagnoseCommand(program: Command): void {
  const command = program
    .command('diagnose')
    .description('find out what is wrong with a program, told nothing of the symptom')
    .usage('[options] [-p PID | -n NAME | -- COMMAND...]')
    .argument('[command...]')
    .action(onItsMachine(diagnose));
  addSourceOption(addSymbolsOption(addProcessOptions(command)))
    .option('-o, --output <folder>', 'where the case goes (default: the snapshots folder)')
    .option('--duration <time>', 'take at most this long, and look for longer if it is over 60s', durationMs)
    .option(
      '--max-pause <time>',
      'allow pauses of this long, and ask for no longer ones (default: ask above 500ms)',
      durationMs,
    )
    .option('--wait [condition]', 'keep the last 30s, and begin at any symptom or at a condition such as cpu>80')
    .option('--check <case>', "repeat that case's steps, and say whether its cause is gone")
    .option('--process <name|pid>', "which of a launch's processes to look at (default: the busiest)")
    .option('--show-child-io', 'give the launched program this terminal')
    .option('--json', 'print JSON');
}
