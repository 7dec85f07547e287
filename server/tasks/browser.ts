import { chromium, type LaunchOptions } from '@playwright/test';
import { execa } from 'execa';
import { existsSync } from 'node:fs';
import which from 'which';
import { DotflameError } from '../contract/errors.ts';
import { mayInstall } from './debian.ts';

const browserCommands = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome', 'msedge'];

/** The commands that install Chromium, per package manager. Only the first manager on PATH is tried. */
const packageManagers = [
  [
    ['apt-get', 'update', '-qq'],
    ['apt-get', 'install', '-y', '-qq', 'chromium'],
  ],
  [['dnf', 'install', '-y', 'chromium']],
  [['apk', 'add', 'chromium']],
];

function findBrowser(): string | undefined {
  const setting = process.env.DOTFLAME_BROWSER;
  if (setting && !existsSync(setting)) {
    throw new DotflameError(
      'usage',
      `DOTFLAME_BROWSER names ${setting}, which does not exist: point it at Chrome or Chromium.`,
    );
  }
  const onPath = browserCommands.map((command) => which.sync(command, { nothrow: true }));
  return [setting, ...onPath, chromium.executablePath()].find((path): path is string => !!path && existsSync(path));
}

export function browserLaunchOptions(): LaunchOptions {
  return { executablePath: findBrowser(), args: ['--disable-gpu', '--disable-quic'] };
}

export async function ensureBrowser(): Promise<void> {
  if (findBrowser()) return;
  const options = { stdio: 'inherit', reject: false, preferLocal: true, timeout: 600_000 } as const;
  await execa('playwright', ['install', 'chromium', '--no-shell'], options);

  if (!findBrowser() && mayInstall()) {
    const steps = packageManagers.find(([[manager]]) => which.sync(manager, { nothrow: true })) ?? [];
    for (const [command, ...commandArguments] of steps) {
      await execa(command, commandArguments, { ...options, env: { DEBIAN_FRONTEND: 'noninteractive' } });
    }
  }
  if (!findBrowser()) {
    throw new DotflameError(
      'usage',
      'No browser was found or could be installed: install Chrome or Chromium, set DOTFLAME_BROWSER to one, or as root set DOTFLAME_INSTALL_PACKAGES=1.',
    );
  }
}
