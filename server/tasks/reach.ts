import { execa } from 'execa';
import { existsSync } from 'node:fs';
import which from 'which';
import { DotflameError } from '../contract/errors.ts';
import { packageRoot } from '../platform/installation.ts';
import { tryInstalling } from './debian.ts';

const packages = ['openssh-server', 'openssh-client', 'busybox-static', 'faketime', 'gcc', 'libc6-dev', 'musl'];
const hasTools = (): boolean =>
  existsSync('/usr/sbin/sshd') &&
  ['ssh', 'busybox', 'faketime', 'gcc', 'ld-musl-config'].every((name) => which.sync(name, { nothrow: true }));

/** Reaches programs through a real OpenSSH server and in real namespaces, and records a real BenchmarkDotNet project. */
export async function checkReach(): Promise<unknown> {
  if (!hasTools()) await tryInstalling('OpenSSH and BusyBox', packages);
  if (!hasTools() || process.getuid?.() !== 0)
    throw new DotflameError('usage', `This check needs root, and Debian's ${packages.join(', ')}.`);
  return execa('vitest', ['run', 'server/capture/far/', 'server/capture/process-tree.test.ts'], {
    cwd: packageRoot,
    preferLocal: true,
    stdio: 'inherit',
    env: { DOTFLAME_TEST_REACH: '1' },
  });
}
