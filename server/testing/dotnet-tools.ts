import { execa } from 'execa';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dotnet, helperRoot } from './programs.ts';

/** The tool's own assembly, since `dotnet tool run` would add the SDK's start-up and memory to it. */
export async function toolDll(
  tool: 'dotnet-trace' | 'dotnet-gcdump' | 'dotnet-dump' | 'dotnet-counters' | 'dotnet-stack',
): Promise<string> {
  const { version } = JSON.parse(readFileSync(join(helperRoot, '.config', 'dotnet-tools.json'), 'utf8')).tools[tool];
  const { stdout } = await execa(dotnet, ['nuget', 'locals', 'global-packages', '--list']);
  return join(stdout.replace(/^.*?: /, '').trim(), tool, version, 'tools', 'net8.0', 'any', `${tool}.dll`);
}
