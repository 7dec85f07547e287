// Starts Windows programs: directly on Windows, and elsewhere in the Wine prefix of `npm test -- windows`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, copyFileSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, vi } from 'vitest';
import { installed } from '../../server/platform/installation.ts';
import { winePath } from '../../server/tasks/wine.ts';
import {
  cookieFrom,
  dotnet,
  isWindows,
  removeScratch,
  settle,
  tempFolder,
  workloadDll,
} from '../../server/testing/programs.ts';

if (!isWindows && !process.env.WINEPATH) throw new Error('Run these tests with: npm test -- windows');

export const windowsPath = (path: string) => (isWindows ? path : winePath(path));
export const windowsNode = isWindows ? process.execPath : 'node.exe';
export const windowsDotnet = isWindows ? dotnet : 'dotnet.exe';

export const until = <T>(condition: () => T | Promise<T>) =>
  vi.waitUntil(condition, { timeout: 90_000, interval: 200 });

/** Its name has a space and letters outside ASCII, as many a user's folder does. */
export function userFolder() {
  const folder = join(tempFolder(), 'Zoë Ōta');
  mkdirSync(folder);
  return folder;
}

const ownFolders = { DOTFLAME_CACHE_DIR: windowsPath(userFolder()), DOTFLAME_CONFIG_DIR: windowsPath(userFolder()) };
const stops: (() => Promise<unknown>)[] = [];
afterAll(async () => {
  await Promise.all(stops.map((stop) => stop()));
  removeScratch();
});

type Options = { cwd?: string; env?: Record<string, string>; stdin?: 'ignore' | 'pipe' };

/** Output goes to files, since Node under Wine cannot write to a Linux pipe. */
export function start(command: string[], { cwd, env, stdin = 'ignore' }: Options = {}) {
  const folder = tempFolder();
  const files = [join(folder, 'stdout'), join(folder, 'stderr')];
  const descriptors = files.map((file) => openSync(file, 'w'));
  const [program, ...programArguments] = isWindows ? command : ['wine', ...command];
  const child = spawn(program, programArguments, {
    cwd,
    stdio: [stdin, ...descriptors],
    // A DOTFLAME_DOTNET of the user's names a Linux program.
    env: { ...process.env, ...(!isWindows && { DOTFLAME_DOTNET: undefined }), ...ownFolders, ...env },
  });
  descriptors.forEach((descriptor) => closeSync(descriptor));
  const output = () => ({ stdout: readFileSync(files[0], 'utf8'), stderr: readFileSync(files[1], 'utf8') });
  const ended = once(child, 'exit').then(([exitCode]) => ({ exitCode, ...output() }));
  const kill = () => (child.kill('SIGKILL'), ended);
  stops.push(kill);
  const printed = (pattern: RegExp) =>
    until(() => {
      if (child.exitCode !== null) throw new Error(`It ended with ${child.exitCode}: ${output().stderr}`);
      return pattern.exec(output().stdout + output().stderr);
    });
  return { ended, kill, printed };
}

export const startDotflame = (commandArguments: string[], options?: Options) =>
  start([windowsNode, windowsPath(installed.command), ...commandArguments], options);

/** The standard output of a command that must succeed. */
export async function outputOf(commandArguments: string[], options?: Options) {
  const { exitCode, stdout, stderr } = await startDotflame(commandArguments, options).ended;
  expect(exitCode, stderr).toBe(0);
  return stdout;
}

export const jsonOf = async (...commandArguments: string[]) => JSON.parse(await outputOf(commandArguments));

export async function serveOnWindows(folder: string) {
  settle(folder);
  const server = startDotflame([windowsPath(folder), '--port', '0']);
  const [, root, ownLink, url] = await server.printed(/serving (.+) at ((http:\S+\/)\S*)\s/);
  const asOwner = await cookieFrom(ownLink);
  const request = (route: string, init?: RequestInit) =>
    fetch(url + route, { ...init, headers: { ...asOwner, ...Object.fromEntries(new Headers(init?.headers)) } });
  const get = async (route: string, init?: RequestInit) => (await request(route, init)).json();
  return { ...server, folder, root, request, get };
}

export const processesNamed = async (name: string) =>
  (await jsonOf('ps', '--json')).filter((each) => each.name === name);

/** The Workload's hot loop, under a name that no other process has. */
export function hotLoop(seconds: number) {
  const name = `Shop${Math.random().toString(36).slice(2)}`;
  const base = join(userFolder(), name);
  for (const ending of ['.dll', '.runtimeconfig.json'])
    copyFileSync(workloadDll.replace(/\.dll$/, ending), base + ending);
  return { name, command: [windowsDotnet, windowsPath(`${base}.dll`), 'hot-loop', '--seconds', String(seconds)] };
}

/** Under Wine only `ps` knows the Windows id of a process. */
export async function startHotLoop() {
  const { name, command } = hotLoop(170);
  const { kill } = start(command);
  const listed = await until(async () => (await processesNamed(name))[0]);
  return { ...listed, command, kill };
}
