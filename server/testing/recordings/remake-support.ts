import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { gzipSync } from 'node:zlib';
import { format, resolveConfig } from 'prettier';
import { packageRoot } from '../../platform/installation.ts';

const neutralFolder = '/tmp/shop';
const privatePaths = [packageRoot.replace(/\/$/, ''), homedir()];

/** The names on the command line, or else all. */
export function chosenNames(known: string[]): string[] {
  const names = process.argv.slice(2);
  if (names.some((name) => !known.includes(name))) throw new Error(`Choose from ${known.join(', ')}.`);
  return names.length ? names : known;
}

/** A trace holds its program's path, so the program runs from a folder that names nobody. */
export async function inNeutralFolder(work: (folder: string) => Promise<void>): Promise<void> {
  // This fails if the folder exists, so nobody else's is removed below.
  mkdirSync(neutralFolder);
  try {
    await work(neutralFolder);
  } finally {
    rmSync(neutralFolder, { recursive: true });
  }
}

/** Copies a recording, gzipped if the new name says so, unless it names a private path. */
export function keepRecording(file: string, destination: string): void {
  const trace = readFileSync(file);
  const leaked = privatePaths.find(
    (path) => trace.includes(Buffer.from(`${path}/`, 'utf16le')) || trace.includes(`${path}/`),
  );
  if (leaked) throw new Error(`The recording names ${leaked}: use a .NET that is installed elsewhere.`);
  writeFileSync(destination, destination.endsWith('.gz') ? gzipSync(trace, { level: 9 }) : trace);
}

/** Writes it as the linter wants it. */
export async function keepJson(value: unknown, filepath: string): Promise<void> {
  writeFileSync(filepath, await format(JSON.stringify(value), { ...(await resolveConfig(filepath)), filepath }));
}
