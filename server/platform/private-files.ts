import { spawnSync } from 'node:child_process';
import { chmodSync, statSync } from 'node:fs';
import { userInfo } from 'node:os';
import { windowsTool } from './windows-tools.ts';

const run = (tool: string, ...toolArguments: string[]) =>
  spawnSync(windowsTool(tool), toolArguments, { encoding: 'latin1', windowsHide: true });

let account: string | undefined;

/** By its id where that is told, since a local and a domain account can have one name. */
function windowsAccount(): string {
  const id = /"(S-1-[\d-]+)"/.exec(run('whoami', '/user', '/fo', 'csv', '/nh').stdout)?.[1];
  return id ? `*${id}` : userInfo().username;
}

/** Closes a file or folder to all other users. False where it is another user's, or its file system has no permissions. */
export function makePrivate(path: string): boolean {
  try {
    const isFolder = statSync(path).isDirectory();
    if (process.platform === 'win32') {
      const grant = `${(account ??= windowsAccount())}:${isFolder ? '(OI)(CI)' : ''}F`;
      return run('icacls', path, '/inheritance:r', '/grant:r', grant).status === 0;
    }
    chmodSync(path, isFolder ? 0o700 : 0o600);
    // Some file systems accept the call and change nothing.
    return (statSync(path).mode & 0o077) === 0;
  } catch {
    return false;
  }
}
