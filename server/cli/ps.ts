import type { Command } from 'commander';
import { listProcesses } from '../capture/processes.ts';
import { alignColumns } from './terminal.ts';

async function ps({ json }: { json?: boolean }): Promise<void> {
  const processes = await listProcesses();
  const rows = processes.map(({ pid, name, commandLine }) => [String(pid), name, commandLine]);
  if (json) console.log(JSON.stringify(processes, null, 2));
  else if (rows.length > 0) console.log(alignColumns([['PID', 'Name', 'Command line'], ...rows]));
  else console.error('No .NET process of yours is running.');
}

export function addPsCommand(program: Command): void {
  program
    .command('ps')
    .description('list the .NET processes that can be recorded')
    .option('--json', 'print JSON')
    .action(ps);
}
