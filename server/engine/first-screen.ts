import { readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { formatQuery } from '../contract/query.ts';
import { writeAtomically } from '../platform/atomic-write.ts';
import { readVersions } from '../platform/installation.ts';
import { definitionOf } from '../queries/run.ts';
import type { Question } from './messages.ts';

// A large dataset takes a second to load. The answers that make up its first screen are kept in its cache entry, so
// that the page can be drawn meanwhile. Those of a comparison are kept with its later snapshot.

const analysisVersion = readVersions().analysis;

/** A cache entry outlives a change to the analysis, but an answer in it must not. */
const firstLineFor = (json: string | Uint8Array): string => `${analysisVersion} ${crc32(json)}\n`;

/** The file that stores this query's answer, or undefined if the query is not part of the unfiltered first screen. */
export function answerFileOf({ name, entries, query, parameters }: Question): string | undefined {
  const matchesParameters = (wanted: object): boolean =>
    Object.entries(wanted).every(([key, value]) => (parameters as Record<string, unknown>)[key] === value);
  const index = definitionOf(name).firstScreen?.findIndex(matchesParameters) ?? -1;
  if (
    index < 0 ||
    entries.length > 2 ||
    formatQuery({ ...query, snapshot: '', version: '', base: '', baseVersion: '' })
  )
    return undefined;
  const [own, ...others] = entries.toReversed();
  return join(own, ['answer', encodeURIComponent(name), index, ...others.map((other) => basename(other))].join('-'));
}

/** The answer as JSON in UTF-8, or undefined if the file is missing, damaged or from another version. */
export async function readAnswer(file: string): Promise<Buffer | undefined> {
  const content = await readFile(file).catch(() => undefined);
  if (!content) return undefined;
  const start = content.indexOf('\n') + 1;
  const json = content.subarray(start);
  return content.toString('utf8', 0, start) === firstLineFor(json) ? json : undefined;
}

/** A failed write is ignored: the answer is then computed again next time. */
export async function keepAnswer(file: string, json: string | Uint8Array): Promise<void> {
  await writeAtomically(file, (draft) => writeFile(draft, [firstLineFor(json), json])).catch(() => {});
}
