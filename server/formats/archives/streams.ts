import { createWriteStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { DotflameError, toDotflameError } from '../../contract/errors.ts';
import { headBytes } from '../detect.ts';

export async function readHead(source: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of source as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((size += chunk.length) >= headBytes) break;
  }
  return Buffer.concat(chunks, Math.min(size, headBytes));
}

/** Appends. `onChunk` sees each chunk before it is written, and may throw to stop the copy. */
export async function copyToFile(
  source: Readable,
  file: string,
  onChunk: (chunk: Buffer) => void,
  signal?: AbortSignal,
): Promise<void> {
  async function* watch(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      onChunk(chunk);
      yield chunk;
    }
  }
  await pipeline(source, watch, createWriteStream(file, { flags: 'a' }), { signal });
}

export function archiveProblem(error: unknown): DotflameError {
  const known = toDotflameError(error);
  if (known.code !== 'internal') return known;
  const cause = (error as Error).message.split(/[.:]/)[0].toLowerCase();
  return new DotflameError('unreadable', `The archive is damaged or truncated (${cause}): get a new copy of it.`);
}
