import type { DotflameError } from '../../contract/errors.ts';
import { checkLimit, limitExceeded, limits } from '../../model/limits.ts';
import { unreadable } from './problems.ts';
import { decodeName, type TextWindow } from './text-window.ts';

/** The file ended inside a JSON value. */
export class EndOfFile extends Error {}

export const quote = 0x22;
const backslash = 0x5c;
const minus = 0x2d;
const zero = 0x30;
const nine = 0x39;
const longestNumberBytes = 400;
const longestEscapeBytes = 6;
const longestLiteralBytes = '-Infinity'.length;
const powersOfTen = Float64Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));
const escaped = (character: string): string => JSON.stringify(character).slice(1, -1);

/** Reads JSON's strings and numbers from bytes, without making a string unless one is asked for. */
export class JsonScanner {
  /** The last string scanned, or the start of the last number, lies here in the window, until the next read. */
  protected textStart = 0;
  protected textEnd = 0;
  protected hasEscapes = false;

  constructor(protected readonly window: TextWindow) {}

  invalid(expected: string): DotflameError {
    return unreadable(
      `The file is not valid JSON of its format at byte offset ${this.window.byteOffset()}, where ${expected} should be; mend it there, or export it again with a current tool.`,
    );
  }

  /** The next byte that is not white space, without taking it; -1 at the end of the file. */
  peek(): number {
    const { window } = this;
    const { bytes } = window;
    let { position } = window;
    let byte = bytes[position];
    while (byte === 0x20) byte = bytes[++position];
    window.position = position;
    return byte > 0x20 ? byte : this.peekAcrossLines();
  }

  protected unexpected(expected: string): Error {
    return this.peek() === -1 ? new EndOfFile() : this.invalid(expected);
  }

  /** A string that is not `kept` may have any length. */
  protected scanString(kept: boolean): void {
    if (this.peek() !== quote) throw this.unexpected('a string');
    const { window } = this;
    let { bytes } = window;
    let index = window.position + 1;
    this.hasEscapes = false;
    for (;;) {
      let byte = bytes[index];
      while (byte !== quote && byte !== backslash && byte >= 0x20) byte = bytes[++index];
      if (byte === quote) break;
      index = this.passObstacle(index, kept);
      bytes = window.bytes;
    }
    this.textStart = window.position + 1;
    this.textEnd = index;
    window.position = index + 1;
  }

  protected scannedText(): string {
    const raw = decodeName(this.window.bytes.subarray(this.textStart, this.textEnd));
    const text = this.hasEscapes ? (JSON.parse(`"${raw.replace(/[\t\n\r]/g, escaped)}"`) as string) : raw;
    checkLimit(text.length, limits.nameChars);
    return text;
  }

  /** Digits past the 15th may round the last bit differently from Number(), but the same text gives the same value. */
  protected scanNumber(): number {
    const { window } = this;
    while (window.end - window.position < longestNumberBytes && window.refill());
    const { bytes, position: start } = window;
    this.textStart = start;
    const firstDigit = bytes[start] === minus ? start + 1 : start;
    let index = firstDigit;
    let value = 0;
    let byte = bytes[index];
    for (; byte >= zero && byte <= nine; byte = bytes[++index]) value = value * 10 + (byte - zero);
    if (index === firstDigit) return this.scanRareNumber();
    if (byte === 0x2e) {
      const point = index;
      let fraction = 0;
      for (byte = bytes[++index]; byte >= zero && byte <= nine; byte = bytes[++index]) {
        fraction = fraction * 10 + (byte - zero);
      }
      const decimals = index - point - 1;
      if (decimals === 0 || decimals >= powersOfTen.length) return this.scanRareNumber();
      value += fraction / powersOfTen[decimals];
    }
    if ((byte | 0x20) === 0x65 || index === window.end || index - start > 40) return this.scanRareNumber();
    window.position = index;
    return firstDigit === start ? value : -value;
  }

  protected scanLiteral(literals = ['true', 'false', 'null']): void {
    const { window } = this;
    while (window.end - window.position < longestLiteralBytes && window.refill());
    const text = this.textAhead(window.position, longestLiteralBytes);
    const literal = literals.find((word) => word.startsWith(text.slice(0, word.length)));
    if (!literal) throw this.invalid('a value');
    if (text.length < literal.length) throw new EndOfFile();
    window.position += literal.length;
  }

  private scanRareNumber(): number {
    const { window } = this;
    const [text] = /^[-+.\deE]*/.exec(this.textAhead(window.position, longestNumberBytes)) as string[];
    if (text.length < longestNumberBytes && window.position + text.length === window.end) throw new EndOfFile();
    const isNumber = /^-?\d+(\.\d+)?(e[-+]?\d+)?$/i.test(text) && text.length < longestNumberBytes;
    if (!isNumber || !Number.isFinite(Number(text))) throw this.invalid('a number');
    window.position += text.length;
    return Number(text);
  }

  private textAhead(start: number, mostBytes: number): string {
    return this.window.bytes.toString('latin1', start, Math.min(this.window.end, start + mostBytes));
  }

  private peekAcrossLines(): number {
    const { window } = this;
    do {
      const { bytes } = window;
      let { position } = window;
      let byte = bytes[position];
      while (byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09) byte = bytes[++position];
      window.position = position;
      if (position < window.end) return byte;
    } while (window.refill());
    return -1;
  }

  /** Gets a string's scan past an escape or the window's end, and says where it goes on. */
  private passObstacle(index: number, kept: boolean): number {
    const { window } = this;
    if (window.end - index < longestEscapeBytes) {
      if (!kept) window.position = index;
      const scanned = index - window.position;
      if (scanned > limits.nameChars.most * longestEscapeBytes) throw limitExceeded(limits.nameChars);
      if (window.refill()) return scanned;
      index = scanned;
    }
    const ahead = this.textAhead(index, longestEscapeBytes);
    const escape = /^\\(["\\/bfnrt]|u[\da-fA-F]{4})/.exec(ahead);
    if (escape) {
      this.hasEscapes = true;
      return index + escape[0].length;
    }
    if (/^(\\(u[\da-fA-F]{0,3})?|[\r\n]*)$/.test(ahead) && ahead.length < longestEscapeBytes) throw new EndOfFile();
    // TraceEvent before 2.0.75 left these as they are in the text of an event.
    if (/^[\t\n\r]/.test(ahead)) {
      this.hasEscapes = window.found.unescapedBreaks = true;
      return index + 1;
    }
    window.position = index;
    throw this.invalid(ahead.startsWith('\\') ? 'an escape sequence' : 'a closing quote');
  }
}
