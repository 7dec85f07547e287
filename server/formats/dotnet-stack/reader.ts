import { stacksFormat, type StacksFile } from '../../contract/schemas/stacks.ts';
import { judgeThreads, type ReadThread } from '../../dotnet/thread-waits.ts';
import type { Dataset } from '../../model/dataset.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { stacksToDataset } from '../stacks/reader.ts';
import { forEachLine } from '../text/lines.ts';
import { truncatedBefore, truncatedFile, unreadable } from '../text/problems.ts';
import { SkippedLines } from '../text/skipped-lines.ts';
import { decodeName, type TextWindow } from '../text/text-window.ts';

/** A code fence, the command itself, or an empty prompt. */
const surrounding = /^(```|~~~)|dotnet[- ]stack(\.exe)? report|^(\S*[$#%]|(PS |[A-Z]:\\).*>)$/;

/** What a log or a quotation puts before a thread's line, it puts before each frame too, with other times. */
const patternOfPrefix = (prefix: string): RegExp =>
  new RegExp(`^${prefix.replace(/[^\w\s]/g, '\\$&').replace(/\d+/g, '\\d+')}`);

/** What `dotnet-stack report` prints: each thread's id, then its frames, innermost first. */
export function readDotnetStack(window: TextWindow): Dataset {
  checkLimit(window.input.sizeBytes, limits.stacksBytes);
  const threads = new Map<number, ReadThread>();
  const message =
    'dotnet-stack gives only stacks, so lock holders, deadlocks and pending async methods are missing; dotflame stacks has them.';
  const warnings = [{ code: 'sampled-stacks', message }];
  const skipped = new SkippedLines(
    'with neither a thread nor a frame of one',
    'if frames are missing, save the output of dotnet-stack report as it is, without wrapping its lines',
  );
  let thread: ReadThread | undefined;
  let prefix: RegExp | undefined;
  let isAfterBlank = false;

  function addThread(id: number, lineNumber: number): void {
    if (threads.has(id))
      throw unreadable(
        `The file holds several reports, the second from line ${lineNumber}; save each in a file of its own.`,
      );
    checkLimit(threads.set(id, (thread = { id, name: '', frames: [], isInManagedCode: true })).size, limits.threads);
  }

  function addFrame(to: ReadThread, line: string): boolean {
    if (line === '[Native Frames]') to.isInManagedCode &&= to.frames.length > 0;
    else if (/^[^!(,]+!\S/.test(line) && /[)?]$/.test(line))
      checkLimit(to.frames.push(line.replace(/\.(il|ni)!/, '!')), limits.depth);
    else if (line !== 'CPU_TIME') return false;
    checkLimit(++skipped.readCount, limits.stackFrames);
    return true;
  }

  forEachLine(window, (bytes, start, end, lineNumber, isLast) => {
    if (end - start > limits.nameChars.most) return skipped.add(lineNumber);
    const whole = start === end ? '' : decodeName(bytes.subarray(start, end)).trim();
    const line = prefix ? whole.replace(prefix, '').trim() : whole;
    const header = whole.endsWith('):') && /^(.{0,200})Thread \(0x([\da-f]{1,12})\):$/i.exec(whole);
    if (header) {
      prefix = header[1] ? patternOfPrefix(header[1].trim()) : undefined;
      addThread(parseInt(header[2], 16), lineNumber);
    } else if (line && !(thread && addFrame(thread, line)) && !surrounding.test(line)) {
      if (isLast) warnings.push(truncatedFile(window.input.sizeBytes, 'its last thread lacks its outer frames'));
      else skipped.add(lineNumber);
      // It may have been a thread's line, whose frames must not go to the thread before.
      if (isAfterBlank) thread = undefined;
    }
    isAfterBlank = !line;
  });
  if (!threads.size) throw truncatedBefore('its first thread');
  const file: StacksFile = {
    format: stacksFormat,
    version: 1,
    source: 'sampler',
    warnings: [...warnings, ...skipped.warnings()],
    ...judgeThreads({ threads: [...threads.values()], awaiting: [], resources: [] }),
  };
  return stacksToDataset(file, 'dotnet-stack');
}
