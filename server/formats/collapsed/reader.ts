import type { Problem } from '../../contract/schemas/basics.ts';
import { withRoomFor } from '../../model/builders.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { mostLabels } from '../text/frame-text.ts';
import { forEachLine } from '../text/lines.ts';
import { NameTable } from '../text/name-table.ts';
import { RawStacks, type ParsedFile } from '../text/parsed-file.ts';
import { truncatedFile } from '../text/problems.ts';
import { SkippedLines } from '../text/skipped-lines.ts';
import type { TextWindow } from '../text/text-window.ts';

const semicolon = 0x3b;
const capitalP = 0x50;
const smallC = 0x63;

const isBlank = (byte: number): boolean => byte === 0x20 || byte === 0x09;
const isDigit = (byte: number): boolean => byte >= 0x30 && byte <= 0x39;

export const readCollapsed = (window: TextWindow): ParsedFile => new CollapsedReader(window).read();

/** Lines of `frame;frame;frame count`. */
class CollapsedReader {
  private readonly stacks = new RawStacks();
  private readonly names = new NameTable();
  private weightOfNode = new Float64Array(256);
  private lineNumber = 1;
  private linesWithTwoCounts = 0;
  private readonly skipped = new SkippedLines(
    'without a stack and a count of 0 or more',
    'write each as "frame;frame 12", or start it with # if it is a comment',
  );

  constructor(private readonly window: TextWindow) {}

  read(): ParsedFile {
    const { window, stacks, names } = this;
    const warnings: Problem[] = [];
    forEachLine(window, (bytes, start, end, lineNumber, isLast) => {
      this.lineNumber = lineNumber;
      if (this.readLine(bytes, start, end)) return;
      if (isLast) warnings.push(truncatedFile(window.input.sizeBytes, 'its last line is left out'));
      else this.skipped.add(lineNumber);
    });
    this.weightOfNode.forEach((weight, node) => weight > 0 && stacks.rows.add(0, node, 0, weight));
    return {
      description: { format: 'collapsed', payloadType: 'sampling', timeUnit: 'samples', counts: 'none' },
      stacks,
      tracks: [{ name: 'All threads', scale: 1 }],
      frameText: (frame) => names.textOf(frame),
      warnings: [...warnings, ...this.lineWarnings()],
    };
  }

  private *lineWarnings(): Iterable<Problem> {
    yield* this.skipped.warnings();
    if (this.linesWithTwoCounts > 1 && this.linesWithTwoCounts === this.skipped.readCount) {
      const message =
        'Every line ends in two numbers, and only the last is read as its count; if this is a difference of two profiles, open the two and compare them.';
      yield { code: 'two-counts', message };
    }
  }

  private readLine(bytes: Buffer, start: number, end: number): boolean {
    // Files that were joined keep their byte order marks.
    if (bytes[start] === 0xef && bytes[start + 1] === 0xbb && bytes[start + 2] === 0xbf) start += 3;
    while (start < end && isBlank(bytes[start])) start++;
    while (end > start && isBlank(bytes[end - 1])) end--;
    if (start === end || bytes[start] === 0x23 || (bytes[start] === 0x2f && bytes[start + 1] === 0x2f)) return true;

    let stackEnd = end;
    while (stackEnd > start && !isBlank(bytes[stackEnd - 1])) stackEnd--;
    const count = bytes.toString('latin1', stackEnd, end);
    if (stackEnd === start || !/^-?\d+(\.\d+)?(e[-+]?\d+)?$/i.test(count) || !Number.isFinite(Number(count)))
      return false;
    if (Number(count) < 0) {
      this.skipped.add(this.lineNumber);
      return true;
    }
    while (isBlank(bytes[stackEnd - 1])) stackEnd--;

    let beforeDigits = stackEnd - 1;
    while (beforeDigits > start && isDigit(bytes[beforeDigits])) beforeDigits--;
    if (isBlank(bytes[beforeDigits])) this.linesWithTwoCounts++;
    this.skipped.readCount++;
    const node = this.nodeOf(bytes, start, stackEnd);
    this.weightOfNode = withRoomFor(this.weightOfNode, node);
    this.weightOfNode[node] += Number(count);
    return true;
  }

  private nodeOf(bytes: Buffer, start: number, end: number): number {
    let node = 0;
    for (let depth = 1, index = start; start < end; depth++, start = ++index) {
      checkLimit(depth, limits.depth);
      if (depth <= mostLabels + 1 && bytes[start] === capitalP && bytes[start + 3] === smallC) {
        index += processFrameBytes(bytes.toString('latin1', start, end));
      }
      while (index < end && bytes[index] !== semicolon) index++;
      let frameEnd = index;
      while (start < frameEnd && isBlank(bytes[start])) start++;
      while (frameEnd > start && isBlank(bytes[frameEnd - 1])) frameEnd--;
      node = this.stacks.child(node, this.names.numberOf(bytes, start, frameEnd));
    }
    return node;
  }
}

/** A process frame holds a command line, whose semicolons do not separate frames. */
function processFrameBytes(stack: string): number {
  if (!/^Process(32|64)? /.test(stack)) return 0;
  const length = stack.search(/;(\((Non-)?Activities\)|Threads(_\[\w+\])?;|Thread \(\d)/);
  return length > 0 && stack.lastIndexOf(' Args:', length) > 0 ? length : 0;
}
