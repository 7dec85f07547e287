import { execa } from 'execa';
import which from 'which';

/** Does nothing without apt or without root, since a test run must not ask for a password. Check the result. */
export async function tryInstalling(name: string, packages: string[]): Promise<void> {
  if (process.getuid?.() !== 0 || !which.sync('apt-get', { nothrow: true })) return;
  console.error(`Installing ${name}...`);
  const options = { stdio: 'inherit', reject: false, env: { DEBIAN_FRONTEND: 'noninteractive' } } as const;
  await execa('apt-get', ['update', '-qq'], options);
  await execa('apt-get', ['install', '-y', '-qq', '--no-install-recommends', ...packages], options);
}
