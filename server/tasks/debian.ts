import { execa } from 'execa';
import which from 'which';

/** A test run changes the system only when it is asked to, and never asks for a password. */
export const mayInstall = (): boolean => process.env.DOTFLAME_INSTALL_PACKAGES === '1' && process.getuid?.() === 0;

/** Does nothing without apt or without leave. Check the result. */
export async function tryInstalling(name: string, packages: string[]): Promise<void> {
  if (!mayInstall() || !which.sync('apt-get', { nothrow: true })) return;
  console.error(`Installing ${name}...`);
  const options = { stdio: 'inherit', reject: false, env: { DEBIAN_FRONTEND: 'noninteractive' } } as const;
  await execa('apt-get', ['update', '-qq'], options);
  await execa('apt-get', ['install', '-y', '-qq', '--no-install-recommends', ...packages], options);
}
