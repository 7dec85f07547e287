import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dotflame, dotnet, helperRoot, workloadDll } from './programs.ts';

const source = readFileSync(join(helperRoot, 'Workload', 'Scenarios', 'PlantedLines.cs'), 'utf8').split(/\r?\n/);

/** The line of PlantedLines.cs that ends in this comment. */
export const plantedLine = (comment: string): number => source.findIndex((line) => line.endsWith(`// ${comment}`)) + 1;

export async function recordPlantedLines(
  file: string,
  { scenario = 'lines', seconds = 3, flags = [] as string[], env = {}, program = workloadDll } = {},
): Promise<string> {
  const command = [dotnet, program, scenario, '--seconds', String(seconds)];
  const { exitCode, stderr } = await dotflame(['record', '-o', file, ...flags, '--', ...command], { env });
  if (exitCode !== 0) throw new Error(stderr);
  return file;
}
