import { join, posix } from 'node:path';
import { crc32 } from 'node:zlib';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { DotflameError } from '../../contract/errors.ts';
import { formatCount } from '../../contract/format.ts';
import type { DecodeControls } from '../decoder-process.ts';
import { detect, detectByName, type Detection } from '../detect.ts';
import { indexMissing, indexOfPart, isPartByName, mayBePointer, pointerAsPart } from '../dtp/family.ts';
import { groupSessions } from '../etl/sessions.ts';
import { checkUnpackedSize, maxArchiveEntries } from '../size-limits.ts';
import { copyToFile, readHead } from './streams.ts';

async function withEntries<Result>(
  file: string,
  use: (zip: ZipFile, entries: Map<string, Entry>) => Promise<Result>,
): Promise<Result> {
  const zip = await yauzl.openPromise(file, { autoClose: false });
  try {
    if (zip.entryCount > maxArchiveEntries) {
      throw new DotflameError(
        'unreadable',
        `The archive has more than ${formatCount(maxArchiveEntries)} entries, above the limit: pack the snapshots alone.`,
      );
    }
    const entries = new Map<string, Entry>();
    for await (const entry of zip.eachEntry()) {
      if (!/\/$|^__MACOSX\//.test(entry.fileName)) entries.set(entry.fileName, entry);
    }
    // Entries that share their bytes would have them read once for each.
    if ([...entries.values()].reduce((sum, entry) => sum + entry.compressedSize, 0) > zip.fileSize)
      throw new Error('its entries are larger than itself');
    return await use(zip, entries);
  } finally {
    zip.close();
  }
}

async function detectEntry(zip: ZipFile, entry: Entry): Promise<Detection> {
  if (!entry.canDecodeFileData()) {
    const cause = entry.isEncrypted() ? 'has a password' : 'uses a compression method other than Deflate';
    return { ...detectByName(entry.fileName), refusal: `The archive ${cause}: unpack it yourself.` };
  }
  return detect(await readHead(await zip.openReadStreamPromise(entry)), entry.fileName);
}

/** Every entry but the parts of a family, by its name in the archive. */
export function listZip(file: string): Promise<Map<string, Detection>> {
  return withEntries(file, async (zip, entries) => {
    const found = new Map<string, Detection>();
    const sessions = groupSessions([...entries.keys()]);
    for (const [name, entry] of entries) {
      if ((sessions.get(name)?.[0] ?? name) !== name) continue;
      const index = indexOfPart(name) ?? '';
      if (!isPartByName(name)) found.set(name, await detectEntry(zip, entry));
      else if (!entries.has(index)) found.set(index, indexMissing(posix.basename(index)));
    }
    for (const [name, entry] of entries) {
      const family = found.get(indexOfPart(name) ?? '');
      if (family?.isFamily && mayBePointer(entry.uncompressedSize) && entry.canDecodeFileData())
        family.refusal ??= pointerAsPart(posix.basename(name), await readHead(await zip.openReadStreamPromise(entry)));
    }
    return found;
  });
}

/** Unpacks one entry, with its numbered parts, and gives its file. An entry's folders play no part in where it lands. */
export function unpackZip(
  file: string,
  member: string,
  folder: string,
  { signal, onProgress }: DecodeControls,
): Promise<string> {
  const targetOf = (name: string): string =>
    join(
      folder,
      posix
        .basename(name)
        .replace(/[^\p{L}\p{N}._ ()-]/gu, '_')
        .slice(-100 - (name.length - member.length)),
    );
  return withEntries(file, async (zip, entries) => {
    const sessions = new Set(groupSessions([...entries.keys()]).get(member) ?? [member]);
    const wanted = [...entries.values()].filter(
      ({ fileName }) => sessions.has(fileName) || indexOfPart(fileName) === member,
    );
    const totalBytes = wanted.reduce((sum, entry) => sum + entry.uncompressedSize, 0);
    checkUnpackedSize(
      totalBytes,
      wanted.reduce((sum, entry) => sum + entry.compressedSize, 0),
    );

    let doneBytes = 0;
    for (const entry of wanted) {
      // The library holds an entry to its stated size, but leaves the checksum to its caller.
      let checksum = 0;
      const onChunk = (chunk: Buffer): void => {
        checksum = crc32(chunk, checksum);
        onProgress?.((doneBytes += chunk.length) / totalBytes);
      };
      // A trace is a row of buffers, so its sessions can follow each other in one file.
      const target = targetOf(sessions.has(entry.fileName) ? member : entry.fileName);
      await copyToFile(await zip.openReadStreamPromise(entry), target, onChunk, signal);
      if (checksum !== entry.crc32) throw new Error('a checksum does not match');
    }
    return targetOf(member);
  });
}
