import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { inflateRawSync } from 'node:zlib';
import { fileNameOf } from '../contract/place.ts';
import type { Problem } from '../contract/schemas/basics.ts';
import { foldersOf } from './source-settings.ts';

const mostBytes = 16 * 2 ** 20;
const mostSegments = 100;

/**
 * Merely asking for a network path sends the user's credentials to its host. The listed folders mount whatever host is
 * named below them, or hold no files.
 */
export const isLocalPath = (path: string, platform = process.platform): boolean =>
  platform === 'win32'
    ? /^[a-z]:[\\/]/i.test(path)
    : /^\/(?![/\\]|\.\/|(net|network|afs|smb|cifs|proc|sys)\/)/i.test(path);

/** Ever shorter ends of the recorded path under each of the user's folders, then that path, then its ends under the current folder. */
function listCandidates(path: string): string[] {
  const segments = path.split(/[\\/]/).filter(Boolean).slice(-mostSegments);
  const inside = segments.slice(segments.findLastIndex((each) => each === '..' || each.includes(':')) + 1);
  const under = (folder: string): string[] => inside.map((_, start) => join(folder, ...inside.slice(start)));
  const recorded = isLocalPath(path) && !segments.includes('..') ? [path] : [];
  // Started in `/`, the current folder would lead to any path at all.
  return [
    ...foldersOf('source').flatMap(under),
    ...recorded,
    ...under(process.cwd()).filter((each) => isLocalPath(each)),
  ];
}

function readIfFile(path: string): Buffer | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size > 0 && stats.size <= mostBytes ? readFileSync(path) : undefined;
  } catch {
    return undefined;
  }
}

/** A PDB stores the text's size, or 0 if it is not deflated, and then the text. */
function unpack(embedded: string): Buffer | undefined {
  try {
    const blob = Buffer.from(embedded, 'base64');
    return blob.readInt32LE() ? inflateRawSync(blob.subarray(4), { maxOutputLength: mostBytes }) : blob.subarray(4);
  } catch {
    return undefined;
  }
}

const linesOf = (bytes: Buffer): string[] =>
  new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes).split(/\r\n|[\n\r\u0085\u2028\u2029]/);

/** Git changes line ends at checkout, so a file also counts if it has the checksum with the other kind. */
function hasChecksum(bytes: Buffer, checksum: string): boolean {
  const [algorithm, expected] = checksum.split(':');
  const text = bytes.toString('latin1');
  return [text, text.replace(/\r?\n/g, '\r\n'), text.replaceAll('\r\n', '\n')].some(
    (variant) => createHash(algorithm).update(variant, 'latin1').digest('hex') === expected,
  );
}

/** The text of a file that a snapshot names, but only if it is the very text that was compiled. A local file can be edited, so it comes first. */
export function readSource(
  path: string,
  checksum: string,
  embedded?: string,
): { localFile?: string; lines: string[] } | { problem: Problem } {
  const name = fileNameOf(path);
  const problem = (code: string, message: string): { problem: Problem } => ({ problem: { code, message } });
  if (!/^sha(1|256):[0-9a-f]+$/.test(checksum))
    return problem('source-unverified', `The snapshot has no checksum of ${name}, so its text is not shown.`);
  let hasOtherText = false;
  for (const localFile of new Set(listCandidates(path))) {
    const bytes = readIfFile(localFile);
    if (bytes && hasChecksum(bytes, checksum)) return { localFile, lines: linesOf(bytes) };
    hasOtherText ||= !!bytes;
  }
  const unpacked = embedded ? unpack(embedded) : undefined;
  if (unpacked && hasChecksum(unpacked, checksum)) return { lines: linesOf(unpacked) };
  return hasOtherText
    ? problem(
        'source-changed',
        `${name} has changed since that build, so its text is not shown: check out the commit that was built, or name a copy of it with --source DIR.`,
      )
    : problem(
        'source-missing',
        `${name} was not found on this machine: start dotflame with --source DIR, naming your checkout.`,
      );
}
