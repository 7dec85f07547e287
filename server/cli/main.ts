#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { DotflameError, exitCodeOf, systemCodeOf, toDotflameError } from '../contract/errors.ts';
import { packageVersion } from '../platform/installation.ts';
import { addCacheCommand } from './cache.ts';
import { addDiffCommand } from './diff.ts';
import { addExportCommand } from './export.ts';
import { addHeapCommand } from './heap.ts';
import { addLinesCommand } from './lines.ts';
import { addMcpCommand } from './mcp.ts';
import { addMonitorCommand } from './monitor.ts';
import { addParseCommand } from './parse.ts';
import { addPsCommand } from './ps.ts';
import { withCommandMark } from './record-arguments.ts';
import { addRecordCommand } from './record.ts';
import { addReportCommand } from './report.ts';
import { addRequestsCommand } from './requests.ts';
import { addServeCommand } from './serve.ts';
import { addStacksCommand } from './stacks.ts';
import { printable } from './terminal.ts';
import { addTopCommand } from './top.ts';

const program = new Command('dotflame')
  .description('A local dashboard for .NET profiler snapshots.')
  .version(packageVersion())
  .exitOverride()
  .configureOutput({ outputError: () => {} });
for (const addCommand of [
  addServeCommand,
  addRecordCommand,
  addPsCommand,
  addMonitorCommand,
  addStacksCommand,
  addTopCommand,
  addLinesCommand,
  addRequestsCommand,
  addHeapCommand,
  addReportCommand,
  addDiffCommand,
  addExportCommand,
  addParseCommand,
  addMcpCommand,
  addCacheCommand,
])
  addCommand(program);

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

program.parseAsync(withCommandMark(program, process.argv.slice(2)), { from: 'user' }).catch(fail);
