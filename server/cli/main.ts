#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { DotflameError, exitCodeOf, systemCodeOf, toDotflameError } from '../contract/errors.ts';
import { packageVersion } from '../platform/installation.ts';
import { withCommandMark } from './record-arguments.ts';
import { printable } from './terminal.ts';

const whereToStart = `
Where to start:
  Not sure        dotflame diagnose -n NAME
  High CPU        dotflame record -n NAME --duration 10s, then dotflame report FILE
  A slow request  dotflame record -n NAME --duration 30s --requests, then dotflame requests FILE
  A leak          dotflame record -n NAME --heap twice, then dotflame heap NEW --base OLD
  A hang          dotflame stacks -n NAME
  A regression    dotflame diff OLD NEW --fail-over 10`;

const program = new Command('dotflame')
  .description('A local dashboard for .NET profiler snapshots.')
  .version(packageVersion())
  .exitOverride()
  .configureOutput({ outputError: () => {} });

type Loader = () => Promise<(program: Command) => void>;

/** By their heading in the help. */
const commands: Record<string, Record<string, Loader>> = {
  'In the browser:': { serve: async () => (await import('./serve.ts')).addServeCommand },
  'On a running program:': {
    diagnose: async () => (await import('./diagnose.ts')).addDiagnoseCommand,
    ps: async () => (await import('./ps.ts')).addPsCommand,
    monitor: async () => (await import('./monitor.ts')).addMonitorCommand,
    record: async () => (await import('./record.ts')).addRecordCommand,
    stacks: async () => (await import('./stacks.ts')).addStacksCommand,
  },
  'On a snapshot:': {
    report: async () => (await import('./report.ts')).addReportCommand,
    top: async () => (await import('./top.ts')).addTopCommand,
    lines: async () => (await import('./lines.ts')).addLinesCommand,
    requests: async () => (await import('./requests.ts')).addRequestsCommand,
    heap: async () => (await import('./heap.ts')).addHeapCommand,
    diff: async () => (await import('./diff.ts')).addDiffCommand,
  },
  'For other tools:': {
    export: async () => (await import('./export.ts')).addExportCommand,
    parse: async () => (await import('./parse.ts')).addParseCommand,
    mcp: async () => (await import('./mcp.ts')).addMcpCommand,
  },
  'Upkeep:': { cache: async () => (await import('./cache.ts')).addCacheCommand },
};

/** A command that is named is loaded alone, so that it starts sooner. */
async function addCommands(word: string): Promise<void> {
  const named = Object.values(commands).find((group) => Object.hasOwn(group, word));
  if (named) return (await named[word]())(program);
  for (const [heading, group] of Object.entries(commands)) {
    program.commandsGroup(heading);
    for (const load of Object.values(group)) (await load())(program);
  }
  program.helpCommand('help [command]', 'show the options of a command').addHelpText('after', whereToStart);
}

function usageProblem({ code, message }: CommanderError): DotflameError {
  const [word] = program.args;
  // An unknown command is taken for the folder of the default command, which then has too many arguments.
  const isServing = word === 'serve' || !program.commands.some((command) => command.name() === word);
  const cause =
    code === 'commander.excessArguments' && isServing
      ? `${word === 'serve' ? '' : `${word} is no command, and `}only one folder can be served`
      : message
          .replace(/^error: /, '')
          .replace(/\.?\n/g, ' ')
          .replace(/\.$/, '');
  return new DotflameError('usage', `${cause}: see dotflame --help.`);
}

let hasFailed = false;
function fail(error: unknown): void {
  if (hasFailed || (error instanceof CommanderError && error.exitCode === 0)) return;
  hasFailed = true;
  const problem = error instanceof CommanderError ? usageProblem(error) : toDotflameError(error);
  console.error(`dotflame: ${printable(problem.message)}`);
  process.exitCode = exitCodeOf(problem.code);
}

// After EPIPE, a reader such as `head` has seen enough. The exit code stays, since it may be a gate's verdict.
process.stdout.on('error', (error) => (systemCodeOf(error) === 'EPIPE' ? process.exit() : fail(error)));

const words = process.argv.slice(2);
addCommands(words[0] ?? '')
  .then(() => program.parseAsync(withCommandMark(program, words), { from: 'user' }))
  .catch(fail);
