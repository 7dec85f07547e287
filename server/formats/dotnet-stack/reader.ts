import { stacksFormat, type StacksFile } from '../../contract/schemas/stacks.ts';
import { judgeThreads, type ReadThread } from '../../dotnet/thread-waits.ts';
import type { Dataset } from '../../model/dataset.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { stacksToDataset } from '../stacks/reader.ts';
import { forEachLine } from '../text/lines.ts';
import { truncatedBefore, truncatedFile, unreadable } from '../text/problems.ts';
import { decodeName, type TextWindow } from '../text/text-window.ts';

/** What `dotnet-stack report` prints: each thread's id, then its frames, innermost first. */
export function readDotnetStack(window: TextWindow): Dataset {
  checkLimit(window.input.sizeBytes, limits.stacksBytes);
  const threads = new Map<number, ReadThread>();
  const message =
    'dotnet-stack gives only stacks, so lock holders, deadlocks and pending async methods are missing; dotflame stacks has them.';
  const warnings = [{ code: 'sampled-stacks', message }];
  let thread: ReadThread | undefined;
  forEachLine(window, (bytes, start, end, lineNumber, isLast) => {
    const line = decodeName(bytes.subarray(start, end)).trim();
    const id = parseInt(/^Thread \(0x([\da-f]{1,12})\):$/i.exec(line)?.[1] ?? '', 16);
    if (threads.has(id))
      throw unreadable(
        `The file holds several reports, the second from line ${lineNumber}; save each in a file of its own.`,
      );
    if (id >= 0)
      checkLimit(threads.set(id, (thread = { id, name: '', frames: [], isInManagedCode: true })).size, limits.threads);
    else if (!thread || !line) return;
    else if (line === '[Native Frames]') thread.isInManagedCode &&= thread.frames.length > 0;
    else if (line === 'CPU_TIME') return;
    else if (line.includes('!') && /[)?]$/.test(line)) thread.frames.push(line.replace(/\.(il|ni)!/, '!'));
    else if (isLast) warnings.push(truncatedFile(window.input.sizeBytes, 'its last thread lacks its outer frames'));
    else
      throw unreadable(
        `Line ${lineNumber} is neither a thread nor a frame; save the output of dotnet-stack report as it is, without wrapping its lines.`,
      );
  });
  if (!threads.size) throw truncatedBefore('its first thread');
  const file: StacksFile = {
    format: stacksFormat,
    version: 1,
    source: 'sampler',
    warnings,
    ...judgeThreads({ threads: [...threads.values()], awaiting: [], resources: [] }),
  };
  return stacksToDataset(file, 'dotnet-stack');
}
