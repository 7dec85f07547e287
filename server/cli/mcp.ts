import type { Command } from 'commander';
import { defaultPort } from '../contract/defaults.ts';
import { webAddress } from './option-values.ts';
import { openSnapshotsFolder } from './snapshots-folder.ts';
import { addKeepSensitiveOption, addSourceOption, addSymbolsOption } from './source-options.ts';

async function mcp(
  path: string | undefined,
  { url, allowRecord }: { url?: URL; allowRecord?: boolean },
): Promise<void> {
  const folder = await openSnapshotsFolder(path);
  // Loaded here, since no other command should wait for the SDK.
  const { serveMcp } = await import('../mcp/server.ts');
  serveMcp({ folder, pageUrl: url?.href ?? `http://localhost:${defaultPort}/`, allowRecord });
}

export function addMcpCommand(program: Command): void {
  const command = program
    .command('mcp')
    .description('offer a folder of snapshots to a coding assistant, as an MCP server on standard input and output')
    .argument('[dir]', 'default: ./snapshots where it exists, else the current folder')
    .option('--url <url>', 'where the page of that folder is served, for the links in answers', webAddress)
    .option('--allow-record', 'let the assistant diagnose and record your running .NET processes')
    .action(mcp);
  addSourceOption(addKeepSensitiveOption(addSymbolsOption(command)));
}
