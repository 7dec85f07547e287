// Writes one input: `npx tsx e2e/bench/generate/main.ts KIND SIZE FILE [SEED]`.
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { writeBigProfile } from './big-profile.ts';
import { netperfOfSamples } from './netperf.ts';
import { oddShapes } from './odd-shapes.ts';
import { otherProfilers } from './other-profilers.ts';
import { writeRequests } from './requests/write-requests.ts';
import { writeText } from './write-text.ts';

const kinds = ['big', 'netperf', 'requests', ...Object.keys({ ...oddShapes, ...otherProfilers })];
const [kind, sizeText, file, seedText = '1'] = process.argv.slice(2);
const [size, seed] = [Number(sizeText), Number(seedText)];
if (!kinds.includes(kind) || !Number.isInteger(size) || size < 100 || !file || !Number.isInteger(seed)) {
  console.error(`Usage: main.ts ${kinds.join('|')} SIZE FILE [SEED], with a size of 100 or more`);
  process.exit(2);
}

if (kind === 'big') writeBigProfile(file, size, seed);
else if (kind === 'requests') writeRequests(file, size, seed);
else if (kind === 'netperf') await pipeline(netperfOfSamples(size), createWriteStream(file));
else if (kind in otherProfilers) otherProfilers[kind](file, size);
else writeText(file, (write) => oddShapes[kind](write, size));
