import { execa } from 'execa';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { portableName, portableRecorder } from './portable.ts';

// A bare sidecar has no libstdc++, and perhaps no C library. Those of the program's container must not run with a sidecar's rights.

const loaderName = 'loader';
/** The recorder has room for only a short path of its loader. */
const descriptor = 9;

/** A recorder and this machine's libraries for it, by their names. Empty unless this is Linux with glibc. */
export async function withOwnLibraries(onStatus: (status: string) => void): Promise<[string, Buffer][]> {
  if (process.platform !== 'linux') return [];
  const file = await portableRecorder(`linux-${process.arch}`, onStatus);
  const { stdout, failed } = await execa('ldd', [file], { reject: false });
  const paths: string[] = stdout.match(/\/\S+(?= \(0x)/g) ?? [];
  const loader = paths.find((path) => basename(path).startsWith('ld-linux'));
  const recorder = await readFile(file);
  const loaderAt = recorder.indexOf(`${loader}\0`);
  if (failed || !loader || loaderAt < 0) return [];
  recorder.write(`/proc/self/fd/${descriptor}`.padEnd(loader.length, '\0'), loaderAt);
  const read = async (path: string): Promise<[string, Buffer]> => [
    path === loader ? loaderName : basename(path),
    await readFile(path),
  ];
  return [[portableName, recorder], ...(await Promise.all(paths.map(read)))];
}

/** $ORIGIN is each program's own folder, so the far side's shell keeps its own libraries. */
export const useOwnLibraries = (command: string): string =>
  `${descriptor}<"$d/${loaderName}" LD_LIBRARY_PATH='$ORIGIN' ${command}`;
