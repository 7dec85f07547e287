import { constants } from 'node:os';
import { getHeapStatistics } from 'node:v8';
import { outOfMemory } from '../contract/errors.ts';
import { documentBytesOf } from '../library/stored-dataset.ts';

/** A generous guess at what a command takes for each byte of an entry's document. Too much costs only a second start. */
const mostHeapPerDocumentByte = 30;
const guardedMark = 'DOTFLAME_HEAP_GUARDED';

export function mayExhaustHeap(entry: string): boolean {
  return (
    !process.env[guardedMark] && mostHeapPerDocumentByte * documentBytesOf(entry) > getHeapStatistics().heap_size_limit
  );
}

/** V8 ends a process whose heap runs out with a report that no code in it can catch, so a child does the command. */
export async function rerunInChild(): Promise<never> {
  const { execa } = await import('execa');
  const { exitCode, signal, stderr } = await execa(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    stdout: 'inherit',
    env: { [guardedMark]: '1' },
    stripFinalNewline: false,
    reject: false,
  });
  // SIGKILL is how the system ends a process that has grown too large.
  if (signal === 'SIGKILL' || stderr.includes('JavaScript heap out of memory')) throw outOfMemory();
  await new Promise((resolve) => process.stderr.write(stderr, resolve));
  process.exit(exitCode ?? 128 + constants.signals[signal ?? 'SIGTERM']);
}
