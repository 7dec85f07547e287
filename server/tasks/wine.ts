import { execa, type Options } from 'execa';
import { mkdir, mkdtemp, open, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import which from 'which';
import { DotflameError } from '../contract/errors.ts';
import { toolCache } from './conda.ts';
import { tryInstalling } from './debian.ts';

type Environment = Record<string, string | undefined>;

const endSignals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
// Gecko's installer and the crash debugger open dialogs, and the menu builder writes outside the prefix.
const disabledComponents = 'mshtml,winemenubuilder.exe,winedbg.exe';

const isOnPath = (program: string): boolean => which.sync(program, { nothrow: true }) !== null;
const hasWine = (): boolean => isOnPath('wine') && isOnPath('wineserver');

/** Wine shows the whole file system as drive Z. */
export const winePath = (path: string): string => `Z:${path.replaceAll('/', '\\')}`;

export async function ensureWine(): Promise<void> {
  if (!hasWine()) await tryInstalling('Wine', ['wine', 'wine64']);
  if (!hasWine()) {
    throw new DotflameError(
      'usage',
      'wine and wineserver were not found and could not be installed: install 64-bit Wine (on Debian, the packages wine and wine64).',
    );
  }
}

/**
 * What to put before a command that starts Wine's programs. Debian's Wine has no preloader, so one start in some thousands
 * ends silently with 1: its heap was put at random on Windows' shared page. A container may forbid the remedy.
 */
export async function withFixedAddresses(): Promise<string[]> {
  const { failed } = await execa('setarch', ['-R', 'true'], { reject: false });
  return failed ? [] : ['setarch', '-R'];
}

async function createPrefix(prefix: string, env: Environment, cancelSignal: AbortSignal): Promise<void> {
  // Output goes to a file, since Wine's services would hold a pipe open. It is noisy, so it is shown only on failure.
  const logFile = join(prefix, 'boot.log');
  const log = await open(logFile, 'w');
  const options = { stdio: ['ignore', log.fd, log.fd], cancelSignal } as Options;
  try {
    // Without this, Wine stops and boots again whenever no program is running.
    await execa('wineserver', ['--persistent=60'], { ...options, env });
    // Node refuses Wine's default, Windows 7. mscoree is off only here, since .NET's libraries need it to load.
    await execa('wine', ['winecfg', '-v', 'win10'], {
      ...options,
      env: { ...env, WINEDLLOVERRIDES: `mscoree,${disabledComponents}=` },
    });
  } catch (error) {
    console.error(await readFile(logFile, 'utf8'));
    throw error;
  } finally {
    await log.close();
  }
}

/**
 * Gives `use` the environment of a new Windows 10 prefix, and then ends every process in it, also after Ctrl+C.
 * A prefix serves one run, so that runs at the same time cannot end each other's processes.
 */
export async function withWinePrefix(use: (env: Environment, signal: AbortSignal) => Promise<unknown>): Promise<void> {
  await mkdir(toolCache, { recursive: true });
  const prefix = await mkdtemp(join(toolCache, 'wine-'));
  const env = {
    WINEPREFIX: prefix,
    WINEARCH: 'win64',
    WINEDEBUG: '-all',
    WINEDLLOVERRIDES: `${disabledComponents}=`,
    // Wine reads file names in the locale's encoding.
    LC_ALL: 'C.UTF-8',
    DISPLAY: undefined,
    WAYLAND_DISPLAY: undefined,
  };
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  for (const signal of endSignals) process.on(signal, interrupt);
  try {
    await createPrefix(prefix, env, interruption.signal);
    await use(env, interruption.signal);
  } finally {
    await execa('wineserver', ['--kill'], { env, reject: false });
    await execa('wineserver', ['--wait'], { env, reject: false });
    await rm(prefix, { recursive: true, force: true, maxRetries: 3 });
    for (const signal of endSignals) process.off(signal, interrupt);
  }
}
