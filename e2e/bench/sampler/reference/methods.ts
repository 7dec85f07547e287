import { execa } from 'execa';
import { join } from 'node:path';
import { releaseBuild, runSdk } from '../../../../server/tasks/build.ts';
import { dotnet, helperRoot } from '../../../../server/testing/programs.ts';
import { methodKey } from '../shares.ts';
import type { Range } from './ranges.ts';

export interface Method extends Range {
  key: string;
}

let building: Promise<unknown> | undefined;

/** From a rundown that TraceEvent reads, since the runtime's map for perf lacks precompiled methods. */
export async function listMethods(pid: number): Promise<Method[]> {
  await (building ??= runSdk('build', 'Rundown', ...releaseBuild));
  const dll = join(helperRoot, 'artifacts', 'bin', 'Rundown', 'release', 'Rundown.dll');
  const { stdout } = await execa(dotnet, [dll, String(pid)], { maxBuffer: 1e9 });
  return stdout
    .split('\n')
    .map((line) => line.split('\t'))
    .map(([start, size, name, signature]) => ({
      start: Number(start),
      end: Number(start) + Number(size),
      key: methodKey(name, signature),
    }))
    .sort((a, b) => a.start - b.start);
}
