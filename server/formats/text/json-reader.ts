import { checkLimit, limits } from '../../model/limits.ts';
import { EndOfFile, JsonScanner, quote } from './json-scanner.ts';
import type { NameTable } from './name-table.ts';
import type { TextWindow } from './text-window.ts';

const comma = 0x2c;
const colon = 0x3a;
const openBracket = 0x5b;
const closeBracket = 0x5d;
const openBrace = 0x7b;
const closeBrace = 0x7d;

const startsNumber = (byte: number): boolean => byte === 0x2d || (byte >= 0x30 && byte <= 0x39);

/** The ASCII strings that a reader looks for, to be matched against bytes. */
export class Words<Word extends string> {
  /** Each word with its closing quote, from `starts[word]` on. */
  private readonly spellings: Uint8Array;
  private readonly starts: Int32Array;
  /** Chains the words that share a first byte; -1 ends a chain. */
  private readonly firstWord = new Int8Array(256).fill(-1);
  private readonly nextWord: Int8Array;

  constructor(readonly all: readonly Word[]) {
    this.spellings = Uint8Array.from(Buffer.from(all.map((word) => `${word}"`).join('')));
    this.starts = new Int32Array(all.length + 1);
    this.nextWord = new Int8Array(all.length);
    all.forEach((text, word) => {
      this.starts[word + 1] = this.starts[word] + text.length + 1;
      this.nextWord[word] = this.firstWord[text.charCodeAt(0)];
      this.firstWord[text.charCodeAt(0)] = word;
    });
  }

  /** Takes the string at the window's position if it is one of the words, plainly spelled and wholly in the window. */
  take(window: TextWindow): Word | undefined {
    const { spellings, starts } = this;
    const { bytes, position } = window;
    for (let word = this.firstWord[bytes[position + 1]]; word >= 0; word = this.nextWord[word]) {
      const end = starts[word + 1];
      let letter = starts[word] + 1;
      let index = position + 2;
      for (; letter < end && spellings[letter] === bytes[index]; letter++) index++;
      if (letter < end) continue;
      window.position = index;
      return this.all[word];
    }
    return undefined;
  }
}

const noWords = new Words([]);

/** A pull parser: `for (let more = json.enterObject(); more; more = json.nextMember())`, and likewise for arrays. */
export class JsonReader extends JsonScanner {
  /** Runs `read` over the whole file, and says whether the file was truncated. */
  readDocument(read: () => void): boolean {
    try {
      read();
    } catch (error) {
      if (error instanceof EndOfFile) return true;
      throw error;
    }
    if (this.peek() !== -1) throw this.invalid('the end of the file');
    return false;
  }

  isAtArray(): boolean {
    return this.peek() === openBracket;
  }

  isAtObject(): boolean {
    return this.peek() === openBrace;
  }

  isAtString(): boolean {
    return this.peek() === quote;
  }

  /** Takes the next value if it is null. */
  skipNull(): boolean {
    if (this.peek() !== 0x6e) return false;
    this.scanLiteral();
    return true;
  }

  /** Takes the next value if it is NaN or Infinity, which JSON does not allow. */
  skipNonFinite(): boolean {
    const byte = this.peek();
    if (byte === 0x2d) while (this.window.end - this.window.position < 2 && this.window.refill());
    const first = byte === 0x2d ? this.window.bytes[this.window.position + 1] : byte;
    if (first !== 0x4e && first !== 0x49) return false;
    this.scanLiteral(['NaN', 'Infinity', '-Infinity']);
    return true;
  }

  enterObject(): boolean {
    if (!this.take(openBrace)) throw this.unexpected('an object');
    return !this.take(closeBrace);
  }

  nextMember(): boolean {
    if (this.take(comma)) return true;
    if (this.take(closeBrace)) return false;
    throw this.unexpected('a comma or }');
  }

  enterArray(): boolean {
    if (!this.take(openBracket)) throw this.unexpected('an array');
    return !this.take(closeBracket);
  }

  /** Streaming writers leave a comma after the last element, which can mean nothing else. */
  nextElement(): boolean {
    if (this.take(comma)) return !this.take(closeBracket);
    if (this.take(closeBracket)) return false;
    throw this.unexpected('a comma or ]');
  }

  /** '' for any other key. */
  key<Word extends string>(words: Words<Word>): Word | '' {
    const word = this.word(words);
    this.takeColon();
    return word;
  }

  keyIn(names: NameTable): number {
    const name = this.nameIn(names);
    this.takeColon();
    return name;
  }

  /** '' for any other string. */
  word<Word extends string>(words: Words<Word>): Word | '' {
    return (this.peek() === quote && words.take(this.window)) || this.unusualWord(words);
  }

  string(): string {
    this.scanString(true);
    return this.scannedText();
  }

  /** Numbers a string, or the digits of a number: ids come as either. */
  nameIn(names: NameTable): number {
    const { window } = this;
    if (startsNumber(this.peek())) {
      this.scanNumber();
      // A program that holds every number as a float writes the id 7 as 7.0.
      const end = window.position;
      const isFloat = end - this.textStart > 2 && window.bytes[end - 2] === 0x2e && window.bytes[end - 1] === 0x30;
      return names.numberOf(window.bytes, this.textStart, isFloat ? end - 2 : end);
    }
    this.scanString(true);
    if (this.hasEscapes) return names.numberOfText(this.scannedText());
    return names.numberOf(window.bytes, this.textStart, this.textEnd);
  }

  /** Some exporters put numbers in quotes. */
  number(): number {
    if (this.peek() !== quote) return this.scanNumber();
    const text = this.string();
    if (/^-?\d+(\.\d+)?(e[-+]?\d+)?$/i.test(text) && Number.isFinite(Number(text))) return Number(text);
    this.window.position = this.textStart - 1;
    throw this.invalid('a number');
  }

  skipValue(): void {
    if (!this.isAtObject() && !this.isAtArray()) return this.skipScalar();
    const isObject: boolean[] = [];
    do {
      if (isObject.at(-1)) this.key(noWords);
      const opensObject = this.isAtObject();
      if (!opensObject && !this.isAtArray()) this.skipScalar();
      else if (opensObject ? this.enterObject() : this.enterArray()) {
        checkLimit(isObject.push(opensObject), limits.nesting);
        continue;
      }
      while (isObject.length > 0 && !(isObject.at(-1) ? this.nextMember() : this.nextElement())) isObject.pop();
    } while (isObject.length > 0);
  }

  private unusualWord<Word extends string>(words: Words<Word>): Word | '' {
    const { window } = this;
    this.scanString(true);
    if (this.hasEscapes) {
      const text = this.scannedText() as Word;
      return words.all.includes(text) ? text : '';
    }
    // It may have reached across the window's end.
    window.position = this.textStart - 1;
    const word = words.take(window) ?? '';
    window.position = this.textEnd + 1;
    return word;
  }

  private skipScalar(): void {
    const byte = this.peek();
    if (byte === quote) this.scanString(false);
    else if (startsNumber(byte)) this.scanNumber();
    else this.scanLiteral();
  }

  private takeColon(): void {
    if (!this.take(colon)) throw this.unexpected('a colon');
  }

  private take(byte: number): boolean {
    const { window } = this;
    if (window.bytes[window.position] !== byte && this.peek() !== byte) return false;
    window.position++;
    return true;
  }
}
