import { chmodSync, cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { installed, packageRoot } from '../platform/installation.ts';
import { tempFolder, workloadDll } from './programs.ts';

export const isRoot = process.getuid?.() === 0;
const nobody = 65534;

export interface Account {
  command: string;
  workload: string;
  folder: string;
  options: { uid?: number; gid?: number; env?: Record<string, string> };
}

export const ownAccount = (): Account => ({
  command: installed.command,
  workload: workloadDll,
  folder: tempFolder(),
  options: {},
});

/** For root that is `nobody`, with copies of the programs, since the checkout may be closed to it. */
export function ordinaryAccount(): Account {
  if (!isRoot) return ownAccount();
  const folder = mkdtempSync(join(tmpdir(), 'dotflame-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  chmodSync(folder, 0o777);
  for (const name of ['dist/server', 'dist/helper', 'package.json'])
    cpSync(join(packageRoot, name), join(folder, name), { recursive: true });
  cpSync(dirname(workloadDll), join(folder, 'workload'), { recursive: true });
  return {
    command: installed.command.replace(packageRoot, folder),
    workload: join(folder, 'workload', basename(workloadDll)),
    folder,
    options: { uid: nobody, gid: nobody, env: { HOME: folder, DOTFLAME_CACHE_DIR: join(folder, 'cache') } },
  };
}
