import { appendFile, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

// A running sum of the cache's size, so that a decode need not measure every entry. Each new entry appends a line,
// which several processes can do at once. Removals are not noted: a sum that is too high only brings a trim forward.

export const usageFileName = 'usage-of-entries';
const fileIn = (cache: string): string => join(cache, usageFileName);
const heading = 'measured';

export const resetUsage = (cache: string, sizeBytes: number): Promise<void> =>
  writeFile(fileIn(cache), `${heading}\n${sizeBytes}\n`, { mode: 0o600 }).catch(() => {});

export const forgetUsage = (cache: string): Promise<void> => rm(fileIn(cache), { force: true }).catch(() => {});

/** Gives the new sum. It is infinite where the cache has not been measured yet, or the sum cannot be kept. */
export async function addUsage(cache: string, sizeBytes: number): Promise<number> {
  const [first, ...lines] = await appendFile(fileIn(cache), `${sizeBytes}\n`, { mode: 0o600 })
    .then(async () => (await readFile(fileIn(cache), 'utf8')).split('\n'))
    .catch(() => []);
  const sum = lines.reduce((total, line) => total + Number(line), 0);
  return first === heading && sum >= 0 ? sum : Infinity;
}
