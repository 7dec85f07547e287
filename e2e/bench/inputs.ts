import { execa } from 'execa';
import {
  appendFileSync,
  createReadStream,
  createWriteStream,
  existsSync,
  linkSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { formatBytes } from '../../server/contract/format.ts';
import { dotflame, tempFolder, writeRandomDtp } from '../../server/testing/programs.ts';
import { recordHeap } from '../../server/testing/heaps.ts';
import { recordDump } from '../../server/testing/incidents.ts';
import { withWorkload } from '../../server/testing/workload.ts';
import { providers, recordWorkload } from '../../server/testing/recordings.ts';

/** The inputs take minutes to make and several gigabytes to hold, so they are kept between runs. */
export const inputFolder = resolve(process.env.DOTFLAME_BENCH_DIR ?? join(tmpdir(), 'dotflame-bench'));

/** In a process of its own, so that its memory is not counted in what is measured next. */
const generate = (kind: string, size: number, file: string, seed = 1): Promise<unknown> =>
  execa('tsx', [join(import.meta.dirname, 'generate', 'main.ts'), kind, String(size), file, String(seed)], {
    preferLocal: true,
    localDir: import.meta.dirname,
  });

async function made(name: string, make: (file: string) => Promise<unknown>): Promise<string> {
  const file = join(inputFolder, name);
  if (existsSync(file)) return file;
  console.error(`Making ${name}...`);
  mkdirSync(inputFolder, { recursive: true });
  const draft = join(inputFolder, `draft-${process.pid}-${name}`);
  await make(draft);
  renameSync(draft, file);
  return file;
}

export const sizeOf = (file: string): string => formatBytes(statSync(file).size);

export const speedscopeOf = (nodes: number, seed = 1): Promise<string> =>
  made(`${nodes}-${seed}.speedscope.json`, (file) => generate('big', nodes, file, seed));

export const dtpOf = (nodes: number): Promise<string> => made(`${nodes}.dtp`, (file) => writeRandomDtp(file, nodes));

/** The sampler alone, since dotnet-trace would weigh some other events as samples and so get other totals. */
export const nettraceOf = (megabytes: number): Promise<string> =>
  made(`${megabytes}mb.nettrace`, async (file) => {
    for (let seconds = megabytes / 2.4; ; seconds *= (1.05 * megabytes * 1e6) / statSync(file).size) {
      await recordWorkload(file, ['deep', '--seconds', seconds.toFixed(1)], providers.sampler);
      if (statSync(file).size >= megabytes * 1e6) return;
    }
  });

export const recursionOf = (depth: number): Promise<string> =>
  made(`depth-${depth}.speedscope.json`, (file) => generate('recursion', depth, file));

export const netperfOf = (samples: number): Promise<string> =>
  made(`${samples}.netperf`, (file) => generate('netperf', samples, file));

export const fileOf = (kind: string, size: number): Promise<string> =>
  made(`${size}.${kind}`, (file) => generate(kind, size, file));

export const requestsOf = (spans: number): Promise<string> =>
  made(`${spans}-requests.nettrace`, (file) => generate('requests', spans, file));

/** A snapshot of a real process. */
export const heapOf = (scenario: 'large-heap' | 'long-chain', objects: number): Promise<string> =>
  made(`${objects}-${scenario}.gcdump`, (file) =>
    withWorkload([scenario, '--objects', String(objects)], async ({ pid, untilLine }) => {
      await untilLine((line) => line === 'ready');
      await recordHeap(pid, file);
    }),
  );

export const dumpOf = (objects: number): Promise<string> =>
  made(`${objects}.dmp`, (file) =>
    withWorkload(['large-heap', '--objects', String(objects)], async ({ pid, untilLine }) => {
      await untilLine((line) => line === 'ready');
      await recordDump(pid, file);
    }),
  );

export const convertedTo = (format: 'chromium' | 'collapsed', source: string): Promise<string> =>
  made(`${basename(source, '.speedscope.json')}.${format}`, (file) =>
    dotflame(['export', source, '--format', format, '--raw', '--out', file], { reject: true }),
  );

export const gzipped = (source: string): Promise<string> =>
  made(`${basename(source)}.gz`, (file) =>
    pipeline(createReadStream(source), createGzip({ level: 1 }), createWriteStream(file)),
  );

/** Ten times the bytes, and the same stacks. */
export const repeatedTenTimes = (collapsed: string): Promise<string> =>
  made(`ten-times-${basename(collapsed)}`, async (file) => {
    for (let copy = 0; copy < 10; copy++) appendFileSync(file, readFileSync(collapsed));
  });

/** A folder to serve, with these files alone. */
export function folderOf(...files: string[]): string {
  const folder = tempFolder();
  for (const file of files) linkSync(file, join(folder, basename(file)));
  return folder;
}
