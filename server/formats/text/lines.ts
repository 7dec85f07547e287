import { checkLimit, limits } from '../../model/limits.ts';
import type { TextWindow } from './text-window.ts';

const lineFeed = 0x0a;
const carriageReturn = 0x0d;

/** Brings the whole of the next line into the window. */
function findLineEnd(window: TextWindow): number {
  for (let scanned = 0; ;) {
    const { bytes, end } = window;
    let index = window.position + scanned;
    while (index < end && bytes[index] !== lineFeed && bytes[index] !== carriageReturn) index++;
    if (index < end) return index;
    scanned = index - window.position;
    checkLimit(scanned, limits.lineBytes);
    if (!window.refill()) return window.end;
  }
}

/** The last call has `isLast`, and is for what follows the last line break, which may be nothing. */
export function forEachLine(
  window: TextWindow,
  read: (bytes: Buffer, start: number, end: number, lineNumber: number, isLast: boolean) => void,
): void {
  for (let [lineNumber, previousBreak] = [1, 0]; ;) {
    const end = findLineEnd(window);
    const isLast = end === window.end;
    const isHalfOfBreak = previousBreak === carriageReturn && window.bytes[end] === lineFeed && end === window.position;
    if (!isHalfOfBreak) read(window.bytes, window.position, end, lineNumber++, isLast);
    if (isLast) return;
    previousBreak = window.bytes[end];
    window.position = end + 1;
  }
}
