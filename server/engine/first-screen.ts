import { randomUUID } from 'node:crypto';
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { firstPageRows } from '../contract/defaults.ts';
import { formatQuery, type Query } from '../contract/query.ts';
import type { Page } from '../contract/schemas/views.ts';
import type { OperationName } from './operations.ts';

// A large profile takes a second to load. The answers that make up its first screen are kept in its cache entry, so
// that the page can be drawn meanwhile.

const firstScreenOperations: OperationName[] = ['summary', 'findings', 'overview', 'timeline', 'graph', 'hotspots'];

/** Where the answer is kept; undefined if the question is not one of the first screen's. */
export function answerFileOf(entry: string, name: OperationName, inputs: unknown[]): string | undefined {
  const [query, table = '', page] = inputs as [Query?, string?, Page?];
  if (!firstScreenOperations.includes(name) || formatQuery({ ...query, snapshot: '', version: '' })) return undefined;
  return page && (page.offset !== 0 || page.limit !== firstPageRows)
    ? undefined
    : join(entry, `answer-${name}${table}`);
}

/** Undefined if it is absent or damaged. */
export async function readAnswer(file: string): Promise<unknown> {
  const [checksum, json] = (await readFile(file, 'utf8').catch(() => '')).split('\n');
  return json && checksum === String(crc32(json)) ? JSON.parse(json) : undefined;
}

/** A failure costs only the time to work the answer out again. */
export async function keepAnswer(file: string, answer: unknown): Promise<void> {
  const json = JSON.stringify(answer);
  const draft = `${file}.${randomUUID()}`;
  await writeFile(draft, `${crc32(json)}\n${json}`)
    .then(() => rename(draft, file))
    .catch(() => rm(draft, { force: true }).catch(() => {}));
}
