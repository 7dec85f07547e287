import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shopStacks, tempFolder, writeDtp } from './programs.ts';

export interface Script {
  failWith?: number;
  savesNothing?: boolean;
  /** A second process that connects, as with --profile-child. */
  childPid?: number;
  /** Never connects, as with a program that is not .NET. */
  staysSilent?: boolean;
}

let family: Promise<string> | undefined;

/** The environment that puts the stand-in in dottrace's place, and a reader of what it was told. */
export async function dotTraceStandIn(script: Script = {}) {
  const snapshot = await (family ??= writeDtp(join(tempFolder(), 'shop.dtp'), shopStacks, '--family'));
  const log = join(tempFolder(), 'log');
  writeFileSync(log, '');
  return {
    env: {
      DOTFLAME_DOTTRACE: join(import.meta.dirname, 'dottrace-stand-in.mjs'),
      DOTTRACE_SCRIPT: JSON.stringify({ ...script, snapshot, log }),
    },
    events: () =>
      readFileSync(log, 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
  };
}
