import { helperCommand } from '../platform/dotnet.ts';
import { runDecoder, type DecodeControls } from './decoder-process.ts';

/** Writes the stored form of `file` into `outFolder`. */
export async function decode(file: string, outFolder: string, controls: DecodeControls): Promise<void> {
  await runDecoder([...helperCommand(), 'decode', file, outFolder, '--watch-stdin'], controls);
}
