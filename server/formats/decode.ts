import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { helperCommand } from '../platform/dotnet.ts';
import { installed } from '../platform/installation.ts';
import { libraryEnvironment } from '../platform/runtime-libraries.ts';
import { unpackGzip } from './archives/gzip.ts';
import { archiveProblem } from './archives/streams.ts';
import type { Content } from './contents.ts';
import { cancelled, runDecoder, type DecodeControls } from './decoder-process.ts';
import { formats } from './list.ts';

/** The part of the progress bar that unpacking takes. */
const unpackShare = 0.3;

async function unpack(file: string, { member }: Content, folder: string, controls: DecodeControls): Promise<string> {
  await mkdir(folder);
  try {
    if (member === undefined) return await unpackGzip(file, folder, controls);
    return await (await import('./archives/zip.ts')).unpackZip(file, member, folder, controls);
  } catch (error) {
    throw controls.signal?.aborted ? cancelled() : archiveProblem(error);
  }
}

/** Writes the stored form of a file's content into `outFolder`. An archive is unpacked there too, for the time it takes. */
export async function decode(
  file: string,
  content: Content,
  outFolder: string,
  { signal, onProgress }: DecodeControls,
): Promise<void> {
  const isForHelper = formats.find(({ id }) => id === content.format)?.reader === 'helper';
  const decoder = isForHelper ? helperCommand() : [process.execPath, installed.textDecoder];
  const stage = (from: number, to: number): DecodeControls => ({
    signal,
    onProgress: (share) => onProgress?.(from + share * (to - from)),
  });
  const scratch = join(outFolder, 'unpacked');
  const input = content.archive ? await unpack(file, content, scratch, stage(0, unpackShare)) : file;
  await runDecoder(
    [...decoder, content.listsEvents ?? 'decode', input, outFolder, '--watch-stdin'],
    stage(content.archive ? unpackShare : 0, 1),
    content.format === 'dump' ? await libraryEnvironment(input) : undefined,
  );
  await rm(scratch, { recursive: true, force: true });
}
