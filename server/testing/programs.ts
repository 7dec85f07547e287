import { execa, type Options } from 'execa';
import {
  existsSync,
  lstatSync,
  lutimesSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { findDotnet } from '../platform/dotnet.ts';
import { installed, packageRoot } from '../platform/installation.ts';

export const dotnet = findDotnet() as string;
export const builtServer = dirname(installed.command);
export const helperRoot = join(packageRoot, 'helper-dotnet');
export const examples = join(packageRoot, 'snapshots', 'examples');
export const workloadDll = join(helperRoot, 'artifacts', 'bin', 'Workload', 'release', 'Workload.dll');
export const fixturesDll = join(helperRoot, 'artifacts', 'bin', 'Fixtures', 'release', 'dotflame-fixtures.dll');

export const corpus = resolve(process.env.DOTFLAME_CORPUS || join(packageRoot, '..', 'shared', 'corpus'));
/** Where the corpus is required, its absence fails the tests that need it. */
export const skipCorpus = !existsSync(corpus) && process.env.DOTFLAME_REQUIRE_CORPUS !== '1';

const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), 'dotflame-test-')));
/** Test runners may end a worker without an exit event, so they call this themselves too. */
export const removeScratch = () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
process.once('exit', removeScratch);

export const tempFolder = () => mkdtempSync(join(scratch, 'f-'));
const sharedCache = tempFolder();

export const dotflame = (commandArguments: string[], options: Options = {}, command = installed.command) =>
  execa(process.execPath, [command, ...commandArguments], {
    reject: false,
    maxBuffer: 1e9,
    ...options,
    // Node reads extra certificates at every start, which can double its cost, and dotflame speaks no TLS.
    env: { DOTFLAME_CACHE_DIR: sharedCache, NODE_EXTRA_CA_CERTS: undefined, ...options.env },
  } as { reject: false });

export async function dotflameJson(...commandArguments: string[]) {
  const { stdout, stderr, exitCode } = await dotflame(commandArguments);
  if (exitCode !== 0) throw new Error(`exit ${exitCode}: ${stderr}`);
  return JSON.parse(stdout);
}

/** Dates the new files of a folder back, so that they do not count as still being written. */
export function settle(folder: string) {
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
    const { mtimeMs } = lstatSync(join(folder, name));
    if (Date.now() - mtimeMs < 60_000) lutimesSync(join(folder, name), mtimeMs / 1000 - 3600, mtimeMs / 1000 - 3600);
  }
}

/** Writes a real .dtp from lines of `thread;Module!Ns.Type.Method(args);... ownMs [calls]`. */
export async function writeDtp(file: string, stacks: string, ...flags: string[]) {
  const source = join(tempFolder(), 'stacks.txt');
  writeFileSync(source, stacks.trim().replace(/^ +/gm, ''));
  mkdirSync(dirname(file), { recursive: true });
  await execa(dotnet, [fixturesDll, 'dtp', file, '--from', source, ...flags]);
  settle(dirname(file));
  return file;
}

/** Writes a real .dtp of about this many nodes, with seeded random stacks. */
export const writeRandomDtp = (file: string, nodes: number) =>
  execa(dotnet, [fixturesDll, 'dtp', file, '--nodes', String(nodes)]);

export const shopStacks = `
  Main;Shop!Shop.Program.Main() 100 1
  Main;Shop!Shop.Program.Main();Shop!Shop.Cart.Total(int32) 200 40
  Main;Shop!Shop.Program.Main();Shop!Shop.Cart.Total(int32);Shop!Shop.Cart.Total(int32) 100 7
  Main;Shop!Shop.Program.Main();Shop!Shop.Cart.Total(int32);System.Private.CoreLib!System.String.Concat(class System.String[]) 350 900
  Main;Shop!Shop.Program.Main();Shop!Shop.Cart.Total(class System.String) 50 2
  Main;Shop!Shop.Program.Main();Shop!Shop.Cart.Total(class System.String);[Garbage collection] 20 1
  Mailer;Shop!Shop.Mail.Send() 179.9 3
  Mailer;Shop!Shop.Mail.Send();Shop!Shop.Mail.Tiny() 0.1 3`;

/** The header that a browser sends after it has opened a link, if that has a key. */
export async function cookieFrom(link: string): Promise<Record<string, string>> {
  if (!link.includes('?key=')) return {};
  const { headers } = await fetch(link, { redirect: 'manual' });
  return { cookie: headers.getSetCookie()[0].split(';')[0] };
}

/** Starts the real server on a free port. */
export async function serve(
  folder: string,
  serveArguments: string[] = [],
  env: Record<string, string> = {},
  command?: string,
  options: Options = {},
) {
  if (!folder.startsWith(corpus)) settle(folder);
  const cache = env.DOTFLAME_CACHE_DIR ?? tempFolder();
  const process = dotflame(
    [folder, '--port', '0', ...serveArguments],
    {
      ...options,
      env: { DOTFLAME_CONFIG_DIR: tempFolder(), ...env, DOTFLAME_CACHE_DIR: cache },
    },
    command,
  );
  const output = await new Promise<string>((resolve, reject) => {
    process.stdout.once('data', (chunk) => resolve(String(chunk)));
    void process.then(({ stderr }) => reject(new Error(`the server ended: ${stderr}`)));
  });
  const [ownLink, url] = /(http:\/\/[^/\s]+\/)\S*/.exec(output) as string[];
  const asOwner = await cookieFrom(ownLink);
  const stop = async () => {
    process.kill();
    await process;
  };
  const get = async (route: string) => (await fetch(url + route, { headers: asOwner })).json();
  const shareLink = /read it at (\S+)/.exec(output)?.[1] as string;
  return { url, ownLink, asOwner, shareLink, output, cache, folder, process, stop, get };
}

export type Server = Awaited<ReturnType<typeof serve>>;

/** A `dotnet` that runs a shell snippet first, for DOTFLAME_DOTNET. POSIX only. */
export function wrappedDotnet(snippet: string) {
  const file = join(tempFolder(), 'dotnet');
  writeFileSync(file, `#!/bin/sh\n${snippet}\nexec "${dotnet}" "$@"\n`, { mode: 0o755 });
  return file;
}

export const inputs = join(import.meta.dirname, 'inputs');

export const isWindows = process.platform === 'win32';

export function isAlive(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
