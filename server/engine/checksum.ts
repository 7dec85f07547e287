import { crc32 } from 'node:zlib';
import { readVersions } from '../platform/installation.ts';

const analysisVersion = readVersions().analysis;

const checksumLineOf = (content: string | Uint8Array): string => `${analysisVersion} ${crc32(content)}\n`;

/** The parts of a file that keeps a result in a cache entry. The entry outlives a change to the analysis, but it does not. */
export const withChecksum = (content: string | Uint8Array): (string | Uint8Array)[] => [
  checksumLineOf(content),
  content,
];

/** The result in such a file, or undefined if it is damaged or from another version. */
export function withoutChecksum(file: Buffer): Buffer | undefined {
  const start = file.indexOf('\n') + 1;
  const content = file.subarray(start);
  return file.toString('utf8', 0, start) === checksumLineOf(content) ? content : undefined;
}
