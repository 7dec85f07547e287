import { exitCodeOf } from '../../contract/errors.ts';
import { runAsDecoder } from '../decoder-main.ts';
import { readTextFile } from './read-text.ts';

const [command, input, outputFolder, ...flags] = process.argv.slice(2);
if (command !== 'decode' || !outputFolder || flags.some((flag) => flag !== '--watch-stdin')) {
  console.error('Usage: text-decoder decode INPUT OUTDIR [--watch-stdin]');
  process.exit(exitCodeOf('usage'));
}
runAsDecoder((onProgress) => readTextFile(input, onProgress), outputFolder, flags.length > 0);
