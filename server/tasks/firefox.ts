import type { LaunchOptions } from '@playwright/test';
import which from 'which';
import { DotflameError } from '../contract/errors.ts';
import { tryInstalling } from './debian.ts';

const findFirefox = (): string | undefined =>
  [process.env.DOTFLAME_FIREFOX, 'firefox-esr', 'firefox']
    .map((command) => (command ? which.sync(command, { nothrow: true }) : null))
    .find((path) => path !== null);

/** The `moz-firefox` channel drives an ordinary Firefox over WebDriver BiDi, where Playwright's own needs a patched build. */
export const firefoxLaunchOptions = (): LaunchOptions => ({
  channel: 'moz-firefox',
  executablePath: findFirefox(),
  // The tests need only the loopback, and a new profile would call Mozilla's services.
  firefoxUserPrefs: { 'network.dns.disabled': true, 'network.trr.mode': 5, 'network.proxy.type': 0 },
});

export async function ensureFirefox(): Promise<void> {
  if (!findFirefox()) await tryInstalling('Firefox', ['firefox-esr']);
  if (!findFirefox()) {
    throw new DotflameError(
      'usage',
      'Firefox was not found and could not be installed: install it (on Debian, the package firefox-esr), or set DOTFLAME_FIREFOX to it.',
    );
  }
}
