import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { open, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { getHeapStatistics } from 'node:v8';
import { crc32 } from 'node:zlib';
import { DotflameError, outOfMemory, systemCodeOf } from '../contract/errors.ts';
import type { Dataset } from '../model/dataset.ts';
import { fromStoredForm, storedFiles, type StoredDocument } from '../model/stored-form.ts';

const checksumFile = 'checksum';
const sliceBytes = 2 ** 30;

/** An estimate of the heap that a document takes, as text and then as objects, for each of its bytes. */
const heapPerDocumentByte = 3;

/** Other errors, such as too many open files, say nothing about the entry. */
const meansDamage = (error: unknown): boolean => /^E(NOENT|NOTDIR|ISDIR|IO)$/.test(systemCodeOf(error) ?? '');

async function checksumOf(entry: string): Promise<string> {
  let checksum = 0;
  // One buffer for all reads, since new memory costs more than the sum does.
  const buffer = Buffer.allocUnsafe(1 << 20);
  for (const name of [storedFiles.document, storedFiles.columns]) {
    const file = await open(join(entry, name));
    try {
      for (let read; (read = (await file.read(buffer)).bytesRead);)
        checksum = crc32(buffer.subarray(0, read), checksum);
    } finally {
      await file.close();
    }
  }
  return String(checksum);
}

/** Adds the checksum by which `loadDataset` knows a damaged entry. */
export async function sealEntry(entry: string): Promise<void> {
  await writeFile(join(entry, checksumFile), await checksumOf(entry));
}

export async function isDamaged(entry: string): Promise<boolean> {
  try {
    return (await checksumOf(entry)) !== (await readFile(join(entry, checksumFile), 'utf8'));
  } catch (error) {
    return meansDamage(error);
  }
}

/** Reads in slices, since neither one read nor one checksum call can exceed 2 GB. */
function readColumns(file: string, checksumSoFar: number): { binary: ArrayBuffer; checksum: number } {
  const descriptor = openSync(file, 'r');
  try {
    const binary = new ArrayBuffer(fstatSync(descriptor).size);
    let checksum = checksumSoFar;
    for (let offset = 0, read = 1; offset < binary.byteLength && read > 0; offset += read) {
      const slice = new Uint8Array(binary, offset, Math.min(sliceBytes, binary.byteLength - offset));
      read = readSync(descriptor, slice);
      checksum = crc32(slice.subarray(0, read), checksum);
    }
    return { binary, checksum };
  } finally {
    closeSync(descriptor);
  }
}

function readChecked(entry: string): { document: Buffer; binary: ArrayBuffer } | undefined {
  try {
    const document = readFileSync(join(entry, storedFiles.document));
    const { binary, checksum } = readColumns(join(entry, storedFiles.columns), crc32(document));
    return String(checksum) === readFileSync(join(entry, checksumFile), 'utf8') ? { document, binary } : undefined;
  } catch (error) {
    if (meansDamage(error)) return undefined;
    if (!/^E(ACCES|PERM)$/.test(systemCodeOf(error) ?? '')) throw error;
    throw new DotflameError(
      'unreadable',
      'The decoded snapshot in the cache is closed to this user: check its permissions, or set DOTFLAME_CACHE_DIR to another folder.',
    );
  }
}

export function loadDataset(entry: string): Dataset {
  const stored = readChecked(entry);
  if (!stored)
    throw new DotflameError(
      'cache-corrupt',
      'The decoded snapshot could not be read back from the cache: check the disk, or set DOTFLAME_CACHE_DIR to another.',
    );
  // A heap that runs out ends the process with V8's own report, which no code can catch.
  if (heapPerDocumentByte * stored.document.length > getHeapStatistics().heap_size_limit) throw outOfMemory();
  return fromStoredForm(JSON.parse(stored.document.toString()) as StoredDocument, stored.binary);
}
