import { closeSync, mkdirSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { DotflameError, exitCodeOf, systemCodeOf, toDotflameError } from '../contract/errors.ts';
import type { Dataset } from '../model/dataset.ts';
import { storedFiles, toStoredForm } from '../model/stored-form.ts';
import type { DecoderMessage } from './decoder-process.ts';

const progressIntervalMs = 100;
let lastProgressAtMs = 0;

function print(message: DecoderMessage): void {
  try {
    writeSync(1, `${JSON.stringify(message)}\n`);
  } catch (error) {
    // A full pipe only loses a line of progress; a closed one means that nobody waits for the result.
    if (systemCodeOf(error) !== 'EAGAIN') process.exit(exitCodeOf('cancelled'));
  }
}

function reportProgress(share: number): void {
  if (performance.now() - lastProgressAtMs < progressIntervalMs) return;
  lastProgressAtMs = performance.now();
  print({ progress: Math.round(share * 1000) / 1000 });
}

/** Decoding never yields to the event loop, so another thread listens, and only a signal stops both. */
function exitWhenStdinEnds(): void {
  const watch = `
    const { fstatSync } = require('node:fs');
    const stop = () => process.kill(process.pid, 'SIGKILL');
    try {
      if (fstatSync(0).isFile()) stop();
      new (require('node:net').Socket)({ fd: 0, writable: false }).on('error', stop).on('end', stop).resume();
    } catch {
      if (!require('node:tty').isatty(0)) stop();
    }`;
  new Worker(watch, { eval: true, execArgv: [] }).unref();
}

function store(dataset: Dataset, folder: string): void {
  const { document, parts } = toStoredForm(dataset);
  mkdirSync(folder, { recursive: true });
  const columnsFile = openSync(join(folder, storedFiles.columns), 'w');
  for (const part of parts) {
    writeFileSync(columnsFile, part);
    reportProgress(1);
  }
  closeSync(columnsFile);
  writeFileSync(join(folder, storedFiles.document), JSON.stringify(document));
}

/** System errors name paths, which a message must not. */
function explain(error: unknown): DotflameError {
  const known = toDotflameError(error);
  if (known.code !== 'internal') return known;
  if (error instanceof RangeError) {
    return new DotflameError('unreadable', 'The snapshot is too large for the memory at hand; record a shorter one.');
  }
  if (!(error instanceof Error && 'syscall' in error)) throw error;
  return new DotflameError(
    'unreadable',
    `The snapshot could not be read or stored (${systemCodeOf(error)}); check that it exists and is readable, and that the cache folder is writable.`,
  );
}

/** Does the work of a decoder's process: stores what `read` gives, and tells its parent of progress and failure. */
export function runAsDecoder(
  read: (onProgress: (share: number) => void) => Dataset,
  outputFolder: string,
  watchesStdin: boolean,
): void {
  if (watchesStdin) exitWhenStdinEnds();
  try {
    store(read(reportProgress), outputFolder);
  } catch (error) {
    const failure = explain(error);
    print({ error: failure.toJSON() });
    process.exitCode = exitCodeOf(failure.code);
  }
}
