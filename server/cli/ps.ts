import type { Command } from 'commander';
import type { Place } from '../capture/machine.ts';
import { describeObstacle, surveyProcesses } from '../capture/processes.ts';
import { addViaOptions, onItsMachine } from './process-options.ts';
import { alignColumns, printable } from './terminal.ts';

async function ps({
  json,
  keepSensitive,
  machine,
}: { json?: boolean; keepSensitive?: boolean } & Place): Promise<void> {
  const { processes, unreachable } = await surveyProcesses(machine, keepSensitive);
  const hasContainers = processes.some(({ container }) => container);
  const rows = [
    ['PID', 'Name', 'Container', 'Command line'],
    ...processes.map(({ pid, name, container = '', commandLine }) => [String(pid), name, container, commandLine]),
  ];
  if (json) console.log(JSON.stringify(processes, null, 2));
  else if (processes.length) console.log(alignColumns(hasContainers ? rows : rows.map((row) => row.toSpliced(2, 1))));
  else console.error(`No .NET process of yours ${unreachable.length ? 'can be reached' : 'is running'}.`);
  for (const each of unreachable) console.error(`note: ${printable(describeObstacle(each))}`);
}

export function addPsCommand(program: Command): void {
  addViaOptions(program.command('ps').description('list the .NET processes that can be recorded'))
    .option('--json', 'print JSON')
    .option('--keep-sensitive', "include the programs' arguments")
    .action(onItsMachine(ps));
}
